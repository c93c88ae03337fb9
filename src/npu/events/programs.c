#include "npu/events/programs.h"

#include "npu/events/problems.h"
#include "os/folder.h"

/* NPU1 puts a design's column 0 at the array's column 1, and other devices at 0. */
enum { MAX_USUAL_SHIFT = 1 };

const struct core_program *program_of_core(const struct event_capture *capture, unsigned column, unsigned row)
{
    for (size_t i = 0; i < capture->programs.count; i++) {
        const struct core_program *program = &capture->programs.items[i];
        if (program->is_for_every_core || (program->column == column && program->row == row))
            return program;
    }
    return NULL;
}

/* The core in event-PC mode that the file is named for; NULL if there is none. */
static const struct event_unit *core_of_name(const struct event_capture *capture, struct input input, int shift)
{
    struct event_place place = {.module = MODULE_CORE};
    if (!program_name_has_place(path_name(input.name), &place.column, &place.row))
        return NULL;
    place.column += (unsigned)shift;
    const struct event_unit *unit = event_capture_unit_at(capture, place);
    return unit && unit->mode == MODE_EVENT_PC ? unit : NULL;
}

/* The names have the design's columns. Without the design, only one of the usual shifts may fit them. */
static bool find_shift(const struct event_capture *capture, const input_list *programs, int *shift)
{
    *shift = capture->column_shift;
    unsigned fitting_shifts = 0;
    for (int tried = 0; !capture->design && tried <= MAX_USUAL_SHIFT; tried++) {
        bool fits = false;
        for (size_t i = 0; !fits && i < programs->count; i++)
            fits = core_of_name(capture, programs->items[i], tried) != NULL;
        if (fits)
            *shift = tried;
        fitting_shifts += fits;
    }
    return fitting_shifts <= 1;
}

/* Without `core` it is for every core. An ELF that was only found is no reason to fail. */
static bool read_program(struct event_capture *capture, struct input input, const struct event_unit *core,
                         bool is_given, tks_error *error)
{
    struct core_program program = {.file = input.name, .is_for_every_core = !core};
    if (core) {
        program.column = core->place.column;
        program.row = core->place.row;
    }
    if (!ARRAY_PUSH(&capture->consulted_programs, input))
        return fail_memory(error);
    tks_error problem = {0};
    if (program_read_functions(&program, input, &capture->arena, &problem)) {
        if (ARRAY_PUSH(&capture->programs, program))
            return true;
        fail_memory(&problem);
    }
    free(program.functions.items);
    if (is_given || problem.status == TKS_ERROR_MEMORY)
        return error_hand_over(&problem, error) == TKS_OK;
    add_problem(capture, PROBLEM_PROGRAM_UNUSABLE, "%s.", problem.message);
    return true;
}

bool read_programs(struct event_capture *capture, const struct event_source *source, tks_error *error)
{
    const input_list *programs = &source->programs;
    int shift;
    bool knows_shift = find_shift(capture, programs, &shift);
    if (source->program_is_given) {
        const struct event_unit *core = knows_shift ? core_of_name(capture, programs->items[0], shift) : NULL;
        return read_program(capture, programs->items[0], core, true, error);
    }
    if (!knows_shift) {
        add_problem(capture, PROBLEM_PROGRAM_UNUSABLE,
                    "Without the design it is not known which core each ELF, such as %s, belongs to.",
                    programs->items[0].name);
        return true;
    }
    for (size_t i = 0; i < programs->count; i++) {
        const struct event_unit *core = core_of_name(capture, programs->items[i], shift);
        if (!core || program_of_core(capture, core->place.column, core->place.row))
            continue;
        if (!read_program(capture, programs->items[i], core, false, error))
            return false;
    }
    return true;
}
