#include "npu/analysis/walk.h"

#include "base/text.h"
#include "npu/analysis/programs.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

/* Runs are drawn apart by a twentieth of their length, and at least by a microsecond. */
enum { GAP_DIVISOR = 20, SHORTEST_GAP = 1000 };

typedef void interval_fn(struct aie_walk *walk, const struct aie_interval *interval);

static int64_t nanoseconds(const struct aie_walk *walk, int64_t ticks)
{
    return llround((double)ticks * 1000 / walk->rates.clock_mhz);
}

/* Also stretches the run to the uC's last point, since the end probe waits for uC 0 alone. */
static bool visit_unit(struct aie_walk *walk, const struct aie_unit *unit, interval_fn *visit)
{
    const struct aie_reading *reading = walk->run.reading;
    int64_t *times = calloc(unit->points.count, sizeof *times);
    if (!times)
        return false;
    aie_point_times(reading, unit, times);
    for (size_t i = 0; i < unit->points.count; i++) {
        int64_t start = nanoseconds(walk, times[i]);
        walk->run.length = MAX(walk->run.length, start);
        uint32_t ticks;
        if (i + 1 == unit->points.count || !aie_interval_ticks(reading, unit, i, &ticks))
            continue;
        int64_t end = nanoseconds(walk, times[i] + ticks);
        visit(walk, &(struct aie_interval){reading, unit, i, unit->points.items[i].layer, start, end});
    }
    free(times);
    return true;
}

/* Visits those whose probes fired. False when memory runs out. */
static bool visit_intervals(struct aie_walk *walk, interval_fn *visit)
{
    const struct aie_plan *plan = walk->run.reading->plan;
    for (size_t i = 0; i < plan->units.count; i++)
        if (!visit_unit(walk, &plan->units.items[i], visit))
            return false;
    return true;
}

static void note_start(struct aie_walk *walk, const struct aie_interval *interval)
{
    struct aie_walked_layer *layer = &walk->run.layers.items[interval->layer];
    layer->start = MIN(layer->start, interval->start);
}

static void give_interval(struct aie_walk *walk, const struct aie_interval *interval)
{
    if (!walk->run.layers.items[interval->layer].is_taken)
        return;
    walk->visitor->interval(walk->user, interval);
    if (walk->visitor->gauge)
        aie_visit_gauges(interval, walk->rates, &walk->own_gauges, walk->visitor->gauge, walk->user);
}

static bool measure_layers(struct aie_walk *walk)
{
    struct aie_walked_run *run = &walk->run;
    const struct aie_plan *plan = run->reading->plan;
    if (!ARRAY_RESERVE(&run->layers, plan->layers.count))
        return false;
    struct aie_tally *tallies = aie_tally_layers(run->reading);
    if (!tallies)
        return false;
    run->layers.count = plan->layers.count;
    for (size_t i = 0; i < run->layers.count; i++) {
        struct aie_walked_layer *layer = &run->layers.items[i];
        *layer = (struct aie_walked_layer){.layer = &plan->layers.items[i], .start = INT64_MAX};
        layer->captured = aie_measure_alone(&tallies[i], walk->rates, &layer->measure);
        layer->verdict = aie_judge(&layer->measure, &layer->captured, layer->reason).verdict;
    }
    aie_check_tallies(walk->reader, run->reading, tallies);
    free(tallies);
    return true;
}

static bool find_layers(struct aie_walk *walk)
{
    const struct aie_plan *plan = walk->run.reading->plan;
    walk->rates = aie_rates_of(walk->run.reading, 0);
    if (walk->run.reading->info.device)
        walk->device = walk->run.reading->info.device;
    walk->synthetic |= plan->script.synthetic;
    walk->guessed |= plan->metadata.guessed;
    if (!measure_layers(walk) || !visit_intervals(walk, note_start))
        return false;
    for (size_t i = 0; i < walk->run.layers.count; i++) {
        struct aie_walked_layer *layer = &walk->run.layers.items[i];
        layer->is_taken = layer->start >= walk->from && layer->start < walk->to;
        walk->found_any |= layer->is_taken;
    }
    return true;
}

/* "" for a run that went well. */
static const char *trouble_of(const struct aie_reading *reading)
{
    if (reading->info.outcome > TKS_AIE_COMPLETED)
        return tks_aie_outcome_name(reading->info.outcome);
    return reading->plan ? "" : "no usable result";
}

static void begin_run(struct aie_walked_run *run, const struct aie_reading *reading, int64_t origin)
{
    const tks_aie_run *info = &reading->info;
    const char *trouble = trouble_of(reading);
    run->reading = reading;
    run->has_failed = trouble[0] != '\0';
    run->origin = origin;
    run->length = isfinite(info->seconds) ? llround(info->seconds * 1e9) : 0;
    run->layers.count = 0;

    char number[32] = "";
    if (info->uid >= 0)
        snprintf(number, sizeof number, " %" PRId64, info->uid);
    snprintf(run->label, sizeof run->label, "run%s%s%s", number, run->has_failed ? ": " : "", trouble);
    snprintf(run->title, sizeof run->title, "%s%s%s", info->kernel, info->kernel[0] ? " " : "", run->label);
    text_clean(run->title, strlen(run->title)); /* it may be cut inside a character */
}

static bool give_run(struct aie_walk *walk)
{
    const struct aie_visitor *visitor = walk->visitor;
    if (!visitor->run(walk->user, &walk->run))
        return false;
    bool has_intervals = visitor->interval && walk->run.reading->plan;
    if (has_intervals && !visit_intervals(walk, give_interval))
        return false;
    if (walk->own_gauges.out_of_memory)
        return false;
    return !visitor->end_run || visitor->end_run(walk->user, &walk->run);
}

struct aie_walk aie_walk_new(struct aie_reader *reader, const struct aie_visitor *visitor, void *user)
{
    return (struct aie_walk){.reader = reader,
                             .visitor = visitor,
                             .user = user,
                             .rates = {.clock_mhz = reader->clock_mhz, .stream_bits = AIE_DEFAULT_STREAM_BITS},
                             .from = INT64_MIN,
                             .to = INT64_MAX};
}

bool aie_walk_take_run(void *user, const struct aie_reading *reading, tks_error *error)
{
    struct aie_walk *walk = user;
    struct aie_walked_run *run = &walk->run;
    begin_run(run, reading, walk->next_origin);
    if (reading->plan && !find_layers(walk))
        return fail_memory(error);
    /* A run without a time gets some room too. */
    int64_t room = isfinite(reading->info.seconds) ? run->length : MAX(run->length, SHORTEST_GAP);
    walk->next_origin = run->origin + room + MAX(run->length / GAP_DIVISOR, SHORTEST_GAP);
    return give_run(walk) || fail_memory(error);
}

void aie_walk_free(struct aie_walk *walk)
{
    free(walk->run.layers.items);
    map_free(&walk->own_gauges.by_name);
}
