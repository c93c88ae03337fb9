#include "npu/events/problems.h"

#include "base/out.h"
#include "base/text.h"
#include "text/layout.h"

#define GIVE_A_DESIGN                                                                                                  \
    "Give --design FILE: the design's .mlir (such as build/*.prj/input_with_addresses.mlir), its insts.bin or "        \
    "insts.txt, or XDP's aie_event_runtime_config.json."
#define CAPTURE_AGAIN "Capture again, into a buffer that is zeroed first and that nothing else writes to."

static const struct event_problem kinds[] = {
    [PROBLEM_BUFFER_FULL] = {"BUFFER_FULL", "the buffer is full", NULL,
                             "Raise the trace size in both the design and the host (trace_size in mlir-aie, "
                             "buffer_size in XDP), or trace fewer tiles or events.",
                             true},
    [PROBLEM_TAIL_LOST] = {"TAIL_LOST", "its tail is lost", NULL,
                           "Raise the stop event at the end of the run (broadcast 14 in mlir-aie), which sends the "
                           "last packet.",
                           true},
    [PROBLEM_NO_START] = {"NO_START", "its start is missing", NULL,
                          "Such packets are usually left over from an earlier run. Stop the trace at the end of each "
                          "run, or trace only the first run after the design is loaded.",
                          true},
    [PROBLEM_OVERRUN] = {"OVERRUN", "an overrun dropped events", NULL,
                         "Trace fewer tiles on one route, or leave out events that change in most cycles, such as "
                         "INSTR_VECTOR.",
                         true},
    [PROBLEM_SILENT_UNIT] = {"SILENT_UNIT", "a unit sent nothing", NULL,
                             "A unit sends a packet only when that is full or the stop event comes. Check that the "
                             "unit has a route to the buffer, and gets the start and stop events.",
                             true},
    [PROBLEM_FOREIGN_TEXT] = {"FOREIGN_TEXT", "lines were skipped", NULL,
                              "A trace has one 32-bit word in hexadecimal on each line.", false},
    [PROBLEM_BAD_HEADER] = {"BAD_HEADER", "packets are damaged", NULL, CAPTURE_AGAIN, true},
    [PROBLEM_UNKNOWN_FRAME] = {"UNKNOWN_FRAME", "frames are damaged", NULL, CAPTURE_AGAIN, true},
    [PROBLEM_FRAMES_SKIPPED] = {"FRAMES_SKIPPED", "frames were skipped", NULL, CAPTURE_AGAIN, true},
    [PROBLEM_EXECUTION_MODE] = {"EXECUTION_MODE", "execution mode is skipped", NULL,
                                "Trace the core in event-time or event-PC mode.", true},
    [PROBLEM_NO_DESIGN] = {"NO_DESIGN", "the slots have no names", NULL, GIVE_A_DESIGN, false},
    [PROBLEM_DESIGN_MISMATCH] = {"DESIGN_MISMATCH", "the design does not fit", NULL,
                                 "Give the design that ran with --design FILE.", false},
    [PROBLEM_DESIGN_GUESSED] = {"DESIGN_GUESSED", "the design is a guess", NULL,
                                "Give the design that ran with --design FILE.", false},
    [PROBLEM_GENERATION_GUESSED] = {"GENERATION_GUESSED", "the generation is a guess", NULL,
                                    "Keep XDP's aie_event_timestamps.bin beside the trace, or give a .mlir.", false},
    [PROBLEM_PROGRAM_UNUSABLE] = {"ELF_UNUSABLE", "an ELF cannot be used", NULL,
                                  "Give the core's ELF, with its symbols, with --elf FILE.", false},
};

void add_problem(struct event_capture *capture, enum problem_kind kind, const char *format, ...)
{
    char text[2048];
    va_list arguments;
    va_start(arguments, format);
    text_format_clean(text, sizeof text, format, arguments);
    va_end(arguments);
    struct event_problem problem = kinds[kind];
    problem.text = arena_string(&capture->arena, text);
    if (!problem.text || !ARRAY_PUSH(&capture->problems, problem))
        capture->arena.failed = true;
}

void place_list_add(struct place_list *list, struct event_place place)
{
    if (list->count < COUNT_OF(list->first))
        list->first[list->count] = place;
    list->count++;
}

const char *place_list_text(struct event_capture *capture, const struct place_list *list)
{
    struct out out = {0};
    size_t named = MIN(list->count, COUNT_OF(list->first));
    for (size_t i = 0; i < named; i++) {
        if (i > 0)
            out_text(&out, i + 1 == list->count ? " and " : ", ");
        out_text(&out, event_place_name(list->first[i]).text);
    }
    if (list->count > named)
        out_format(&out, " and %zu more", list->count - named);
    const char *text = out_string(&out);
    const char *kept = text ? arena_string(&capture->arena, text) : NULL;
    out_free(&out);
    capture->arena.failed |= !kept;
    return kept ? kept : "";
}

static void judge_ending(struct event_capture *capture, const struct place_list *unstopped)
{
    const char *units = place_list_text(capture, unstopped);
    if (capture->is_full)
        add_problem(capture, PROBLEM_BUFFER_FULL,
                    "The buffer is full: all %s bytes are used, and no Stop came from %s. The rest of the run is "
                    "missing.",
                    grouped_count(capture->bytes).text, units);
    else if (capture->unused_bytes > 0)
        add_problem(capture, PROBLEM_TAIL_LOST,
                    "The tail is lost: no Stop came from %s, so the newest events, up to 27 bytes of each unit, never "
                    "left the array.",
                    units);
    else
        add_problem(capture, PROBLEM_TAIL_LOST,
                    "The tail is lost: no Stop came from %s, so the newest events, up to 27 bytes of each unit, never "
                    "left the array. No zeros follow, which is normal where the host strips them; if the buffer has "
                    "only %s bytes, it is full.",
                    units, grouped_count(capture->bytes).text);
}

void judge_completeness(struct event_capture *capture)
{
    struct place_list unstopped = {0}, unstarted = {0}, overrun = {0}, executing = {0};
    uint64_t overruns = 0;
    for (size_t i = 0; i < capture->units.count; i++) {
        const struct event_unit *unit = &capture->units.items[i];
        if (unit->mode == MODE_EXECUTION) {
            place_list_add(&executing, unit->place);
            continue;
        }
        if (!unit->has_stopped)
            place_list_add(&unstopped, unit->place);
        if (unit->lacks_start)
            place_list_add(&unstarted, unit->place);
        if (unit->overruns > 0)
            place_list_add(&overrun, unit->place);
        overruns += unit->overruns;
    }
    if (unstopped.count > 0)
        judge_ending(capture, &unstopped);
    if (unstarted.count > 0)
        add_problem(capture, PROBLEM_NO_START,
                    "The start is missing: events of %s follow no Start. Their cycles count from the first event, "
                    "and cannot be aligned with other units.",
                    place_list_text(capture, &unstarted));
    if (overrun.count > 0)
        add_problem(capture, PROBLEM_OVERRUN,
                    "%s overrun%s: events of %s came faster than they could be sent, and some were dropped.",
                    grouped_count(overruns).text, overruns == 1 ? "" : "s", place_list_text(capture, &overrun));
    if (executing.count > 0)
        add_problem(capture, PROBLEM_EXECUTION_MODE,
                    "Execution mode is skipped, for %s: AMD does not publish its frames. All other units are read.",
                    place_list_text(capture, &executing));
}
