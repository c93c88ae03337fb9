/* Runs back to back, each uC's layers, and each column's gauges. */
#include "base/text.h"
#include "formats/perfetto.h"
#include "npu/export/walk.h"

#include <stdio.h>

enum { RANK_RUNS = 1, RANK_UCS, RANK_COLUMNS = 1 << 20 };

struct column {
    uint64_t track, gauges[AIE_GAUGE_COUNT];
};

struct unit {
    struct perfetto_row row;
    char name[24];
};

struct timeline {
    struct aie_walk walk;
    struct perfetto perfetto;
    uint64_t process;
    struct perfetto_row runs;
    struct map units; /* by uC */
    struct column columns[UINT8_MAX + 1];
    int64_t origin, next_origin;
};

/* Only the last run settles whether any is made up or guessed. */
static void name_process(struct timeline *timeline)
{
    const struct aie_walk *walk = &timeline->walk;
    char name[160];
    snprintf(name, sizeof name, "NPU runs (%sassumed %.10g MHz and %u bits%s)", walk->synthetic ? "synthetic; " : "",
             walk->rates.clock_mhz, walk->rates.stream_bits, walk->guessed ? "; guessed counters" : "");
    perfetto_add_track(&timeline->perfetto, (struct perfetto_track){.id = timeline->process, .name = name, .pid = 1});
}

static void add_run(void *user, const struct aie_reading *reading)
{
    struct timeline *timeline = user;
    struct perfetto *perfetto = &timeline->perfetto;
    const tks_aie_run *run = &reading->info;
    timeline->origin = timeline->next_origin;
    timeline->next_origin = aie_next_origin(timeline->origin, timeline->walk.length);
    struct aie_title title = aie_run_title(reading), name;
    snprintf(name.text, sizeof name.text, "%s", run->name);
    text_clean(title.text, strlen(title.text));
    text_clean(name.text, strlen(name.text));
    const struct perfetto_argument arguments[] = {
        {perfetto_key(perfetto, "name"), 0, name.text},
        {perfetto_key(perfetto, "outcome"), 0, tks_aie_outcome_name(run->outcome)},
        {perfetto_key(perfetto, "silent_probes"), (int64_t)run->silent_probes, NULL}};
    perfetto_slice(perfetto, &timeline->runs, timeline->origin, timeline->origin + timeline->walk.length,
                   &(struct perfetto_event){.own_name = title.text,
                                            .category = perfetto_category(perfetto, "run"),
                                            .arguments = arguments,
                                            .argument_count = COUNT_OF(arguments)});
}

/* A counter keeps its value until the next, so each interval ends with a 0 that the next one replaces. */
static void add_gauge(void *user, const struct aie_interval *interval, unsigned number, const struct aie_gauge *gauge,
                      double value)
{
    struct timeline *timeline = user;
    struct perfetto *perfetto = &timeline->perfetto;
    struct column *column = &timeline->columns[number];
    size_t index = (size_t)(gauge - aie_gauges);
    if (!column->gauges[index]) {
        char name[64];
        snprintf(name, sizeof name, "Column %u", number);
        if (!column->track)
            column->track = perfetto_add_track(
                perfetto,
                (struct perfetto_track){.parent = timeline->process, .name = name, .rank = RANK_COLUMNS + number});
        column->gauges[index] = perfetto_add_track(perfetto, (struct perfetto_track){.parent = column->track,
                                                                                     .name = gauge->name,
                                                                                     .rank = (uint32_t)index + 1,
                                                                                     .unit = gauge->unit});
    }
    perfetto_measure(perfetto, column->gauges[index], timeline->origin + interval->start,
                     gauge->unit[0] == '%' ? 100 * value : value);
    perfetto_measure(perfetto, column->gauges[index], timeline->origin + interval->end, 0);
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
        unit->row.track = (struct perfetto_track){
            .parent = timeline->process, .name = unit->name, .rank = RANK_UCS + uc % RANK_COLUMNS};
    }
    return unit;
}

static void add_interval(void *user, const struct aie_interval *interval)
{
    struct timeline *timeline = user;
    struct perfetto *perfetto = &timeline->perfetto;
    const struct aie_walked_layer *layer = &timeline->walk.layers.items[interval->layer];
    struct unit *unit = unit_of(timeline, interval->unit->uc);
    if (!export_has_memory(timeline->walk.job, unit))
        return;
    const struct perfetto_argument arguments[] = {
        {perfetto_key(perfetto, "bound_by"), 0, tks_aie_verdict_name(layer->verdict)},
        {perfetto_key(perfetto, "reason"), 0, layer->reason}};
    perfetto_slice(perfetto, &unit->row, timeline->origin + interval->start, timeline->origin + interval->end,
                   &(struct perfetto_event){.name = perfetto_name(perfetto, layer->layer->name),
                                            .category = perfetto_category(perfetto, "layer"),
                                            .arguments = arguments,
                                            .argument_count = COUNT_OF(arguments)});
    aie_visit_gauges(interval, timeline->walk.rates, add_gauge, timeline);
}

bool aie_perfetto(struct export_job *job)
{
    static const struct aie_writer writer = {add_run, add_interval};
    struct timeline timeline = {.walk = {.job = job, .writer = &writer, .user = &timeline}, .perfetto.job = job};
    timeline.process = perfetto_add_track(&timeline.perfetto, (struct perfetto_track){.pid = 1});
    timeline.runs.track = (struct perfetto_track){.parent = timeline.process,
                                                  .name = "Runs",
                                                  .description = "Back to back, without the time between them.",
                                                  .rank = RANK_RUNS};
    if (aie_walk_run(&timeline.walk))
        name_process(&timeline);
    for (size_t i = 0; i < timeline.units.capacity; i++)
        if (timeline.units.entries[i].key && timeline.units.entries[i].value)
            perfetto_row_free(&((struct unit *)timeline.units.entries[i].value)->row);
    map_free(&timeline.units);
    perfetto_row_free(&timeline.runs);
    perfetto_free(&timeline.perfetto);
    return export_ok(job);
}
