#include "npu/results/run.h"

#include <math.h>

/* A step back looks like a step of nearly 2^32. It is one if both points lie within a short run. */
bool aie_runs_backwards(const struct aie_reading *reading, uint32_t from, uint32_t to)
{
    const struct aie_plan *plan = reading->plan;
    uint32_t whole;
    if (to - from <= INT32_MAX || plan->start_time == AIE_NONE || plan->end_time == AIE_NONE)
        return false;
    uint32_t start = reading->values[plan->start_time];
    return aie_increase(start, reading->values[plan->end_time], &whole) && whole <= INT32_MAX &&
           from - start <= whole && to - start <= whole;
}

bool aie_interval_ticks(const struct aie_reading *reading, const struct aie_unit *unit, size_t index, uint32_t *ticks)
{
    uint32_t from = reading->values[unit->points.items[index].time];
    uint32_t to = reading->values[unit->points.items[index + 1].time];
    return aie_increase(from, to, ticks) && !aie_runs_backwards(reading, from, to);
}

void aie_point_times(const struct aie_reading *reading, const struct aie_unit *unit, int64_t *times)
{
    uint32_t last = reading->plan->start_time == AIE_NONE ? AIE_UNFILLED : reading->values[reading->plan->start_time];
    int64_t time = 0;
    for (size_t i = 0, fired = 0; i < unit->points.count; i++) {
        uint32_t now = reading->values[unit->points.items[i].time], step;
        /* Another uC may be on its way before uC 0 has run the begin probe. */
        if (aie_increase(last, now, &step) && (fired > 0 || unit->uc == 0 || step <= INT32_MAX))
            time += aie_runs_backwards(reading, last, now) ? -(int64_t)(last - now) : step;
        times[i] = now == AIE_UNFILLED ? -1 : MAX(time, 0);
        last = now == AIE_UNFILLED ? last : now;
        fired += now != AIE_UNFILLED;
    }
}

/* The end probe follows uC 0's last point, and the points bridge the wraps before it. */
double aie_run_ticks(const struct aie_reading *reading)
{
    const struct aie_plan *plan = reading->plan;
    if (plan->start_time == AIE_NONE || plan->end_time == AIE_NONE)
        return NAN;
    uint32_t whole;
    if (!aie_increase(reading->values[plan->start_time], reading->values[plan->end_time], &whole))
        return NAN;
    uint64_t bridged = 0;
    for (size_t i = 0; plan->units.count > 0 && i + 1 < plan->units.items[0].points.count; i++) {
        uint32_t ticks;
        bridged += aie_interval_ticks(reading, plan->units.items, i, &ticks) ? ticks : 0;
    }
    uint64_t wraps = bridged > whole + (uint64_t)INT32_MAX ? (bridged - whole + INT32_MAX) >> 32 : 0;
    return (double)(whole + (wraps << 32));
}

bool aie_run_span(const struct aie_reading *reading, double *ticks)
{
    *ticks = aie_run_ticks(reading);
    for (size_t u = 0; u < reading->plan->units.count; u++) {
        const struct aie_unit *unit = &reading->plan->units.items[u];
        int64_t *times = calloc(unit->points.count, sizeof *times);
        if (!times)
            return false;
        aie_point_times(reading, unit, times);
        for (size_t i = 0; i < unit->points.count; i++)
            *ticks = times[i] > 0 ? fmax(*ticks, (double)times[i]) : *ticks;
        free(times);
    }
    return true;
}
