/* Runs back to back, each uC's layers, and each column's gauges. */
#include "base/text.h"
#include "family/timeline_sink.h"
#include "npu/export/export.h"
#include "npu/export/job_walk.h"

#include <stdio.h>

enum { RANK_RUNS = 1, RANK_UCS, RANK_COLUMNS = 1 << 20 };

struct unit {
    struct timeline_row row;
    char name[24];
};

struct timeline {
    struct aie_walk walk;
    struct timeline_sink *sink;
    uint64_t process;
    struct timeline_row runs;
    struct map units;                /* by uC */
    uint64_t columns[UINT8_MAX + 1]; /* their tracks */
    struct id_map gauges;            /* by column and the gauge's number: its track */
    struct arena arena;
};

/* Only the last run settles whether any is made up or guessed. */
static void name_process(struct timeline *timeline)
{
    const struct aie_walk *walk = &timeline->walk;
    char name[160];
    char assumed[96];
    if (walk->rates.clock_is_unknown)
        snprintf(assumed, sizeof assumed, "%s device; its clock is not known, so a tick is shown as 1 ns",
                 walk->device);
    else if (walk->rates.stream_bits == 0)
        snprintf(assumed, sizeof assumed, "%s device; assumed %.10g MHz", walk->device, walk->rates.clock_mhz);
    else
        snprintf(assumed, sizeof assumed, "assumed %.10g MHz and %u bits", walk->rates.clock_mhz,
                 walk->rates.stream_bits);
    snprintf(name, sizeof name, "NPU runs (%s%s%s)", walk->synthetic ? "synthetic; " : "", assumed,
             walk->guessed ? "; guessed counters" : "");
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

static uint64_t column_track(struct timeline *timeline, unsigned column)
{
    if (timeline->columns[column])
        return timeline->columns[column];
    char name[64];
    snprintf(name, sizeof name, "Column %u", column);
    struct timeline_track track = {.parent = timeline->process, .name = name, .rank = RANK_COLUMNS + column};
    timeline->columns[column] = timeline_add_track(timeline->sink, track);
    return timeline->columns[column];
}

/* A counter keeps its value until the next, so each interval ends with a 0 that the next one replaces. */
static void add_gauge(void *user, const struct aie_interval *interval, unsigned column, const struct aie_gauge *gauge,
                      double value)
{
    struct timeline *timeline = user;
    struct timeline_sink *sink = timeline->sink;
    uint64_t key = (uint64_t)column << 32 | gauge->number;
    uint64_t *track = id_map_obtain(&timeline->gauges, key, &timeline->arena, sizeof *track);
    if (!export_has_memory(sink->job, track))
        return;
    if (!*track)
        *track = timeline_add_track(sink, (struct timeline_track){.parent = column_track(timeline, column),
                                                                  .name = gauge->name,
                                                                  .rank = gauge->number + 1,
                                                                  .unit = gauge->unit});
    int64_t origin = timeline->walk.run.origin;
    timeline_measure(sink, *track, origin + interval->start, gauge->unit[0] == '%' ? 100 * value : value);
    timeline_measure(sink, *track, origin + interval->end, 0);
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
    id_map_free(&timeline.gauges);
    arena_free(&timeline.arena);
    timeline_row_free(&timeline.runs);
}
