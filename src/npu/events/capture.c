#include "npu/events/capture.h"

#include "base/text.h"
#include "npu/events/design/choose.h"
#include "npu/events/design/readers.h"
#include "npu/events/packets.h"
#include "npu/events/problems.h"
#include "npu/events/programs.h"
#include "npu/events/stretches.h"

#include <stdio.h>

static int compare_places(struct event_place a, struct event_place b)
{
    return COMPARE(event_place_key(a), event_place_key(b));
}

static int by_place(const void *a, const void *b)
{
    const struct event_unit *first = a, *second = b;
    int order = compare_places(first->place, second->place);
    return order != 0 ? order : COMPARE(first->packet_type, second->packet_type);
}

/* Reports print it, so it must not drive a terminal. */
static const char *printable_path(struct arena *arena, const char *path)
{
    char *copy = arena_text(arena, path, strlen(path));
    if (copy)
        text_clean(copy, strlen(copy));
    return copy;
}

static bool fill(struct event_capture *capture, const struct event_source *source, tks_error *error)
{
    capture->name = printable_path(&capture->arena, source->name);
    if (!capture->name)
        return fail_memory(error);
    if (!read_packets(capture, source, error))
        return false;
    if (source->timestamps.name &&
        !xdp_read_timestamps(source->timestamps, &capture->generation, &capture->clock_mhz, error))
        return false;
    if (source->clock_mhz > 0)
        capture->clock_mhz = source->clock_mhz;
    if (!apply_best_design(capture, source, error))
        return false;
    if (capture->design)
        capture->design = printable_path(&capture->arena, capture->design);
    ARRAY_SORT(&capture->units, by_place);
    if (!find_stretches(capture))
        return fail_memory(error);
    judge_completeness(capture);
    if (!read_programs(capture, source, error))
        return false;
    return !capture->arena.failed || fail_memory(error);
}

static bool give_warnings(const struct event_capture *capture, const struct event_source *source)
{
    struct warnings warnings = {0};
    warnings_copy(&warnings, &source->warnings);
    for (size_t i = 0; i < capture->problems.count; i++) {
        const struct event_problem *problem = &capture->problems.items[i];
        warn(&warnings, problem->code, "%s: %s %s", capture->name, problem->text, problem->remedy);
    }
    return warnings_deliver(&warnings, source->options.on_warning, source->options.user);
}

struct event_capture *event_capture_read(const struct event_source *source, bool is_quiet, tks_error *error)
{
    struct event_capture *capture = calloc(1, sizeof *capture);
    if (!capture) {
        fail_memory(error);
        return NULL;
    }
    bool ok = fill(capture, source, error);
    if (ok && !is_quiet && !give_warnings(capture, source))
        ok = fail_memory(error);
    if (ok)
        return capture;
    event_capture_free(capture);
    return NULL;
}

void event_capture_free(struct event_capture *capture)
{
    if (!capture)
        return;
    for (size_t i = 0; i < capture->units.count; i++) {
        free(capture->units.items[i].bytes.items);
        free(capture->units.items[i].stretches.items);
    }
    for (size_t i = 0; i < capture->programs.count; i++)
        free(capture->programs.items[i].functions.items);
    free(capture->units.items);
    free(capture->runs.items);
    free(capture->programs.items);
    free(capture->problems.items);
    free(capture->consulted_designs.items);
    free(capture->consulted_programs.items);
    arena_free(&capture->arena);
    free(capture);
}

bool event_capture_is_complete(const struct event_capture *capture)
{
    for (size_t i = 0; i < capture->problems.count; i++)
        if (capture->problems.items[i].loses_events)
            return false;
    return true;
}

int64_t event_capture_cycles(const struct event_capture *capture)
{
    return capture->runs.count > 0 ? ARRAY_LAST(&capture->runs)->end : 0;
}

const struct event_unit *event_capture_unit_at(const struct event_capture *capture, struct event_place place)
{
    const struct event_unit *units = capture->units.items;
    size_t index;
    PARTITION_POINT(index, capture->units.count, i, compare_places(units[i].place, place) < 0);
    return index < capture->units.count && compare_places(units[index].place, place) == 0 ? &units[index] : NULL;
}

const struct core_function *event_capture_function(const struct event_capture *capture, const struct event_unit *unit,
                                                   uint32_t pc)
{
    const struct core_program *program = program_of_core(capture, unit->place.column, unit->place.row);
    return program ? program_function_at(program, pc) : NULL;
}

struct unit_name event_place_name(struct event_place place)
{
    struct unit_name name;
    snprintf(name.text, sizeof name.text, "%s (%u, %u)", event_module_name(place.module), place.column, place.row);
    return name;
}
