/* Runs back to back, each uC's layers, and each column's gauges. */
#include "base/text.h"
#include "family/timeline_sink.h"
#include "npu/export/export.h"
#include "npu/export/job_walk.h"

#include <stdio.h>

enum { RANK_RUNS = 1, RANK_UCS, RANK_COLUMNS = 1 << 20 };

struct column {
    uint64_t track, gauges[AIE_GAUGE_COUNT];
};

struct unit {
    struct timeline_row row;
    char name[24];
};

struct timeline {
    struct aie_walk walk;
    struct timeline_sink *sink;
    uint64_t process;
    struct timeline_row runs;
    struct map units; /* by uC */
    struct column columns[UINT8_MAX + 1];
};

/* Only the last run settles whether any is made up or guessed. */
static void name_process(struct timeline *timeline)
{
    const struct aie_walk *walk = &timeline->walk;
    char name[160];
    snprintf(name, sizeof name, "NPU runs (%sassumed %.10g MHz and %u bits%s)", walk->synthetic ? "synthetic; " : "",
             walk->rates.clock_mhz, walk->rates.stream_bits, walk->guessed ? "; guessed counters" : "");
    timeline_add_track(timeline->sink, (struct timeline_track){.id = timeline->process, .name = name, .pid = 1});
}

static bool add_run(void *user, const struct aie_walked_run *walked)
{
    struct timeline *timeline = user;
    struct timeline_sink *sink = timeline->sink;
    const tks_aie_run *run = &walked->reading->info;
    char name[256];
    snprintf(name, sizeof name, "%s", run->name);
    text_clean(name, strlen(name));
    const struct timeline_argument arguments[] = {
        {timeline_key(sink, "name"), 0, name},
        {timeline_key(sink, "outcome"), 0, tks_aie_outcome_name(run->outcome)},
        {timeline_key(sink, "silent_probes"), (int64_t)run->silent_probes, NULL}};
    timeline_slice(sink, &timeline->runs, walked->origin, walked->origin + walked->length,
                   &(struct timeline_event){.own_name = walked->title,
                                            .category = timeline_category(sink, "run"),
                                            .arguments = arguments,
                                            .argument_count = COUNT_OF(arguments)});
    return true;
}

/* A counter keeps its value until the next, so each interval ends with a 0 that the next one replaces. */
static void add_gauge(void *user, const struct aie_interval *interval, unsigned number, const struct aie_gauge *gauge,
                      double value)
{
    struct timeline *timeline = user;
    struct timeline_sink *sink = timeline->sink;
    struct column *column = &timeline->columns[number];
    size_t index = (size_t)(gauge - aie_gauges);
    if (!column->gauges[index]) {
        char name[64];
        snprintf(name, sizeof name, "Column %u", number);
        if (!column->track)
            column->track = timeline_add_track(
                sink,
                (struct timeline_track){.parent = timeline->process, .name = name, .rank = RANK_COLUMNS + number});
        column->gauges[index] = timeline_add_track(
            sink, (struct timeline_track){
                      .parent = column->track, .name = gauge->name, .rank = (uint32_t)index + 1, .unit = gauge->unit});
    }
    int64_t origin = timeline->walk.run.origin;
    timeline_measure(sink, column->gauges[index], origin + interval->start,
                     gauge->unit[0] == '%' ? 100 * value : value);
    timeline_measure(sink, column->gauges[index], origin + interval->end, 0);
}

/* NULL when memory runs out. */
static struct unit *unit_of(struct timeline *timeline, uint32_t uc)
{
    struct map_entry *entry = map_put(&timeline->units, &uc, sizeof uc);
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    struct unit *unit = entry->value = arena_alloc(&timeline->units.keys, sizeof *unit);
    if (unit) {
        snprintf(unit->name, sizeof unit->name, "uC %u", uc);
        unit->row.track = (struct timeline_track){
            .parent = timeline->process, .name = unit->name, .rank = RANK_UCS + uc % RANK_COLUMNS};
    }
    return unit;
}

static void add_interval(void *user, const struct aie_interval *interval)
{
    struct timeline *timeline = user;
    struct timeline_sink *sink = timeline->sink;
    const struct aie_walked_run *run = &timeline->walk.run;
    const struct aie_walked_layer *layer = &run->layers.items[interval->layer];
    struct unit *unit = unit_of(timeline, interval->unit->uc);
    if (!export_has_memory(sink->job, unit))
        return;
    const struct timeline_argument arguments[] = {
        {timeline_key(sink, "bound_by"), 0, tks_aie_verdict_name(layer->verdict)},
        {timeline_key(sink, "reason"), 0, layer->reason}};
    timeline_slice(sink, &unit->row, run->origin + interval->start, run->origin + interval->end,
                   &(struct timeline_event){.name = timeline_name(sink, layer->layer->name),
                                            .category = timeline_category(sink, "layer"),
                                            .arguments = arguments,
                                            .argument_count = COUNT_OF(arguments)});
}

void npu_walk_timeline(struct timeline_sink *sink)
{
    static const struct aie_visitor visitor = {.run = add_run, .interval = add_interval, .gauge = add_gauge};
    struct timeline timeline = {.sink = sink};
    timeline.process = timeline_add_track(sink, (struct timeline_track){.pid = 1});
    timeline.runs.track = (struct timeline_track){.parent = timeline.process,
                                                  .name = "Runs",
                                                  .description = "Back to back, without the time between them.",
                                                  .rank = RANK_RUNS};
    if (aie_job_walk(sink->job, &timeline.walk, &visitor, &timeline))
        name_process(&timeline);
    for (size_t i = 0; i < timeline.units.capacity; i++)
        if (timeline.units.entries[i].key && timeline.units.entries[i].value)
            timeline_row_free(&((struct unit *)timeline.units.entries[i].value)->row);
    map_free(&timeline.units);
    timeline_row_free(&timeline.runs);
}
