#include "npu/analysis/gauges.h"

#include <math.h>
#include <stddef.h>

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
