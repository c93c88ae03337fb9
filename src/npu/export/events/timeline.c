/* A group for each trace unit, with a track for its core's calls and one for each slot. */
#include "family/timeline_sink.h"
#include "npu/export/events/export.h"
#include "npu/export/events/job.h"

#include <math.h>
#include <stdio.h>

enum { RANK_RUNS = 1, RANK_UNITS };
enum { RANK_CALLS = 1, RANK_SLOTS };

struct timeline {
    struct event_job events;
    struct timeline_sink *sink;
    uint64_t process;
    double nanoseconds_per_cycle;

    /* Of one unit: */
    struct timeline_row rows[EVENT_SLOTS];
    uint32_t names[EVENT_SLOTS], category;
};

/* Above 1 GHz a short span may round to no time at all, but spans stay in order and apart. */
static void add_slice(struct timeline *timeline, struct timeline_row *row, int64_t begin, int64_t end,
                      const struct timeline_event *event)
{
    double scale = timeline->nanoseconds_per_cycle;
    timeline_slice(timeline->sink, row, llround((double)begin * scale), llround((double)end * scale), event);
}

static void add_span(void *user, unsigned slot, int64_t begin, int64_t end)
{
    struct timeline *timeline = user;
    const struct timeline_event event = {.name = timeline->names[slot], .category = timeline->category};
    add_slice(timeline, &timeline->rows[slot], begin, end, &event);
}

static void add_calls(struct timeline *timeline, const struct core_summary *core, uint64_t group)
{
    struct timeline_sink *sink = timeline->sink;
    struct timeline_row row = {.track = {.parent = group, .name = "Calls", .rank = RANK_CALLS}};
    for (size_t i = 0; i < core->list.calls.count && export_ok(sink->job); i++) {
        const struct event_call *call = &core->list.calls.items[i];
        if (!event_job_takes(&timeline->events, call->begin, call->end))
            continue;
        const struct timeline_argument cycles = {timeline_key(sink, "cycles"), call->end - call->begin, NULL};
        const struct timeline_event event = {.name = timeline_name(sink, group_name(&core->list, call->group).text),
                                             .category = timeline_category(sink, "call"),
                                             .arguments = &cycles,
                                             .argument_count = 1};
        add_slice(timeline, &row, call->begin, call->end, &event);
    }
    timeline_row_free(&row);
}

static void add_unit(struct timeline *timeline, const struct unit_summary *summary)
{
    struct timeline_sink *sink = timeline->sink;
    const struct event_unit *unit = summary->unit;
    struct unit_name name = event_place_name(unit->place);
    struct timeline_track track = {
        .parent = timeline->process, .name = name.text, .rank = RANK_UNITS + event_place_rank(unit->place)};
    uint64_t group = timeline_add_track(sink, track);
    if (summary->core && summary->core->unit == unit)
        add_calls(timeline, summary->core, group);
    for (unsigned slot = 0; slot < EVENT_SLOTS; slot++) {
        const struct event_slot *watched = &unit->slots[slot];
        timeline->names[slot] = timeline_name(sink, watched->event);
        timeline->rows[slot] = (struct timeline_row){
            .track = {
                .parent = group, .name = watched->event, .description = watched->port, .rank = RANK_SLOTS + slot}};
    }
    event_job_walk_spans(&timeline->events, unit, add_span, timeline);
    for (unsigned slot = 0; slot < EVENT_SLOTS; slot++)
        timeline_row_free(&timeline->rows[slot]);
}

static void add_runs(struct timeline *timeline, const struct event_capture *capture)
{
    struct timeline_row row = {.track = {.parent = timeline->process,
                                         .name = "Runs",
                                         .description = "Back to back, without the time between them.",
                                         .rank = RANK_RUNS}};
    for (size_t i = 0; capture->runs.count > 1 && i < capture->runs.count; i++) {
        const struct event_run *run = &capture->runs.items[i];
        char name[32];
        snprintf(name, sizeof name, "Run %zu", i + 1);
        const struct timeline_event event = {.own_name = name, .category = timeline_category(timeline->sink, "run")};
        if (event_job_takes(&timeline->events, run->begin, run->end))
            add_slice(timeline, &row, run->begin, run->end, &event);
    }
    timeline_row_free(&row);
}

static uint64_t add_process(struct timeline_sink *sink, const struct event_capture *capture)
{
    char clock[48] = "1 ns = 1 cycle", name[128];
    if (capture->clock_mhz > 0)
        snprintf(clock, sizeof clock, "at %.10g MHz", capture->clock_mhz);
    snprintf(name, sizeof name, "NPU event trace (%s%s%s)", capture->is_synthetic ? "synthetic; " : "",
             event_capture_is_complete(capture) ? "" : "incomplete; ", clock);
    return timeline_add_track(sink, (struct timeline_track){.name = name, .pid = 1});
}

void event_walk_timeline(struct timeline_sink *sink)
{
    struct timeline timeline = {.sink = sink};
    if (!event_job_begin(&timeline.events, sink->job))
        return;
    const struct event_summary *summary = timeline.events.summary;
    const struct event_capture *capture = summary->capture;
    timeline.nanoseconds_per_cycle = capture->clock_mhz > 0 ? 1000 / capture->clock_mhz : 1;
    timeline.process = add_process(sink, capture);
    timeline.category = timeline_category(sink, "event");
    add_runs(&timeline, capture);
    for (size_t i = 0; i < capture->units.count; i++) {
        const struct event_unit *unit = &capture->units.items[i];
        if (unit->mode == MODE_EVENT_TIME)
            add_unit(&timeline, &summary->units[i]);
        else if (unit->mode == MODE_EVENT_PC)
            export_warn(sink->job, "NO_TIMES", "%s is in event-PC mode, which has no times, so it is left out",
                        event_place_name(unit->place).text);
    }
    event_job_end(&timeline.events);
}
