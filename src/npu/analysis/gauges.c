#include "npu/analysis/gauges.h"

#include <inttypes.h>
#include <math.h>
#include <stddef.h>
#include <stdio.h>

enum { GAP_DIVISOR = 20, SHORTEST_GAP = 1000 };

#define PORT(way, field) offsetof(struct aie_measure, traffic[way][TKS_AIE_BOTH_CHANNELS].field)
#define CORE(field) offsetof(struct aie_measure, core.field)

const struct aie_gauge aie_gauges[AIE_GAUGE_COUNT] = {
    {"read", "GB/s", "#4e79a7", PORT(AIE_READ, gb_per_second)},
    {"read stalled", "%", "#b07aa1", PORT(AIE_READ, stalled)},
    {"read lock", "%", "#9c755f", PORT(AIE_READ, lock)},
    {"read starvation", "%", "#e15759", PORT(AIE_READ, starvation)},
    {"read backpressure", "%", "#f28e2b", PORT(AIE_READ, backpressure)},
    {"write", "GB/s", "#76b7b2", PORT(AIE_WRITE, gb_per_second)},
    {"write stalled", "%", "#b07aa1", PORT(AIE_WRITE, stalled)},
    {"write lock", "%", "#9c755f", PORT(AIE_WRITE, lock)},
    {"write starvation", "%", "#f28e2b", PORT(AIE_WRITE, starvation)},
    {"write backpressure", "%", "#e15759", PORT(AIE_WRITE, backpressure)},
    {"core compute", "%", "#59a14f", CORE(compute)},
    {"core memory stall", "%", "#f28e2b", CORE(memory_stall)},
    {"core stream stall", "%", "#b07aa1", CORE(stream_stall)},
    {"core cascade stall", "%", "#edc948", CORE(cascade_stall)},
    {"core lock stall", "%", "#9c755f", CORE(lock_stall)},
};

static int64_t nanoseconds(int64_t ticks, double clock_mhz)
{
    return llround((double)ticks * 1000 / clock_mhz);
}

bool aie_visit_intervals(const struct aie_reading *reading, double clock_mhz, aie_interval_fn *visit, void *user,
                         int64_t *length)
{
    *length = isfinite(reading->info.seconds) ? llround(reading->info.seconds * 1e9) : SHORTEST_GAP;
    for (size_t u = 0; reading->plan && u < reading->plan->units.count; u++) {
        const struct aie_unit *unit = &reading->plan->units.items[u];
        int64_t *times = calloc(unit->points.count, sizeof *times);
        if (!times)
            return false;
        aie_point_times(reading, unit, times);
        for (size_t i = 0; i < unit->points.count; i++) {
            uint32_t ticks;
            int64_t start = nanoseconds(times[i], clock_mhz);
            *length = MAX(*length, start);
            if (i + 1 < unit->points.count && aie_interval_ticks(reading, unit, i, &ticks))
                visit(user, &(struct aie_interval){reading, unit, i, unit->points.items[i].layer, start,
                                                   nanoseconds(times[i] + ticks, clock_mhz)});
        }
        free(times);
    }
    return true;
}

int64_t aie_next_origin(int64_t origin, int64_t length)
{
    return origin + length + MAX(length / GAP_DIVISOR, SHORTEST_GAP);
}

bool aie_run_failed(const struct aie_reading *reading)
{
    return reading->info.outcome > TKS_AIE_COMPLETED || !reading->plan;
}

struct aie_title aie_run_title(const struct aie_reading *reading)
{
    const tks_aie_run *run = &reading->info;
    const char *trouble = run->outcome > TKS_AIE_COMPLETED ? tks_aie_outcome_name(run->outcome)
                          : !reading->plan                 ? "no usable result"
                                                           : "";
    char number[32] = "";
    if (run->uid >= 0)
        snprintf(number, sizeof number, " %" PRId64, run->uid);
    struct aie_title title;
    snprintf(title.text, sizeof title.text, "%s%srun%s%s%s", run->kernel, run->kernel[0] ? " " : "", number,
             trouble[0] ? ": " : "", trouble);
    return title;
}

/* NaN if it was not measured. */
static double gauge_value(const struct aie_gauge *gauge, const struct aie_measure *measure)
{
    double value;
    memcpy(&value, (const char *)measure + gauge->offset, sizeof value);
    return value;
}

struct aie_captured aie_measure_alone(const struct aie_tally *tally, struct aie_rates rates,
                                      struct aie_measure *measure)
{
    struct aie_captured captured = {0};
    aie_measure_tally(tally, rates, measure, &captured);
    aie_measure_totals(measure, &captured);
    return captured;
}

void aie_visit_gauges(const struct aie_interval *interval, struct aie_rates rates, aie_gauge_fn *visit, void *user)
{
    bool seen[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < interval->unit->counters.count; i++) {
        uint8_t column = interval->unit->counters.items[i].column;
        if (seen[column])
            continue;
        seen[column] = true;
        struct aie_tally tally = {0};
        struct aie_measure measure;
        aie_tally_add(&tally, interval->reading, interval->unit, interval->point, column);
        aie_measure_alone(&tally, rates, &measure);
        for (const struct aie_gauge *gauge = aie_gauges; gauge < aie_gauges + AIE_GAUGE_COUNT; gauge++)
            if (isfinite(gauge_value(gauge, &measure)))
                visit(user, interval, column, gauge, gauge_value(gauge, &measure));
    }
}
