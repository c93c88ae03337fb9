#include "npu/analysis/gauges.h"

#include <math.h>
#include <stddef.h>

#define PORT(way, field) offsetof(struct aie_measure, traffic[way][TKS_AIE_BOTH_CHANNELS].field)
#define CORE(field) offsetof(struct aie_measure, core.field)

static const struct measured_gauge {
    const char *name, *unit, *color;
    size_t offset;        /* in struct aie_measure */
    bool stands_for_rate; /* it is drawn only where GB/s are not known */
} measured_gauges[] = {
    {"read", "GB/s", "#4e79a7", .offset = PORT(AIE_READ, gb_per_second)},
    {"read running", "%", "#4e79a7", PORT(AIE_READ, running), true},
    {"read stalled", "%", "#b07aa1", .offset = PORT(AIE_READ, stalled)},
    {"read lock", "%", "#9c755f", .offset = PORT(AIE_READ, lock)},
    {"read starvation", "%", "#e15759", .offset = PORT(AIE_READ, starvation)},
    {"read backpressure", "%", "#f28e2b", .offset = PORT(AIE_READ, backpressure)},
    {"write", "GB/s", "#76b7b2", .offset = PORT(AIE_WRITE, gb_per_second)},
    {"write running", "%", "#76b7b2", PORT(AIE_WRITE, running), true},
    {"write stalled", "%", "#b07aa1", .offset = PORT(AIE_WRITE, stalled)},
    {"write lock", "%", "#9c755f", .offset = PORT(AIE_WRITE, lock)},
    {"write starvation", "%", "#f28e2b", .offset = PORT(AIE_WRITE, starvation)},
    {"write backpressure", "%", "#e15759", .offset = PORT(AIE_WRITE, backpressure)},
    {"core compute", "%", "#59a14f", .offset = CORE(compute)},
    {"core memory stall", "%", "#f28e2b", .offset = CORE(memory_stall)},
    {"core stream stall", "%", "#b07aa1", .offset = CORE(stream_stall)},
    {"core cascade stall", "%", "#edc948", .offset = CORE(cascade_stall)},
    {"core lock stall", "%", "#9c755f", .offset = CORE(lock_stall)},
    {"core lock for input 0", "%", "#9c755f", .offset = CORE(lock_input[0])},
    {"core lock for input 1", "%", "#9c755f", .offset = CORE(lock_input[1])},
    {"core lock for output 0", "%", "#9c755f", .offset = CORE(lock_output[0])},
    {"core lock for output 1", "%", "#9c755f", .offset = CORE(lock_output[1])},
};

/* NaN if it was not measured. */
static double gauge_value(const struct measured_gauge *gauge, const struct aie_measure *measure)
{
    double value;
    memcpy(&value, (const char *)measure + gauge->offset, sizeof value);
    return value;
}

static int only_channel_of(const struct measured_gauge *gauge, struct aie_captured captured)
{
    if (gauge->offset >= offsetof(struct aie_measure, core))
        return -1;
    bool is_of_writes = gauge->offset >= offsetof(struct aie_measure, traffic[AIE_WRITE]);
    return aie_only_channel(captured, is_of_writes ? AIE_WRITE : AIE_READ);
}

struct aie_captured aie_measure_alone(const struct aie_tally *tally, struct aie_rates rates,
                                      struct aie_measure *measure)
{
    struct aie_captured captured = {0};
    aie_measure_tally(tally, rates, measure, &captured);
    aie_measure_totals(measure, &captured);
    return captured;
}

static void visit_column(const struct aie_interval *interval, struct aie_rates rates, uint8_t column,
                         aie_gauge_fn *visit, void *user)
{
    struct aie_tally tally = {0};
    struct aie_measure measure;
    aie_tally_add(&tally, interval->reading, interval->unit, interval->point, column);
    struct aie_captured captured = aie_measure_alone(&tally, rates, &measure);
    bool has_rates = rates.stream_bits != 0 && !rates.clock_is_unknown;
    for (uint32_t i = 0; i < COUNT_OF(measured_gauges); i++) {
        const struct measured_gauge *measured = &measured_gauges[i];
        double value = gauge_value(measured, &measure);
        if (!isfinite(value) || (measured->stands_for_rate && has_rates))
            continue;
        struct aie_gauge gauge = {measured->name,  measured->unit, measured->name,
                                  measured->color, .number = i,    .only_channel = only_channel_of(measured, captured)};
        visit(user, interval, column, &gauge, value);
    }
}

/* What an unknown event counts need not be cycles, so its gauge has the increase itself. NULL when memory runs out. */
static const struct aie_gauge *own_gauge(struct aie_own_gauges *own, const struct aie_counter *counter)
{
    struct aie_counter_name name = aie_name_counter(counter);
    struct map_entry *entry = map_put(&own->by_name, name.text, strlen(name.text));
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    struct aie_gauge gauge = {.name = entry->key,
                              .unit = counter->event == AIE_UNKNOWN_EVENT ? "counts" : "%",
                              .kind = "other counter",
                              .color = "#86bcb6",
                              .is_own = true,
                              .number = (uint32_t)(COUNT_OF(measured_gauges) + own->by_name.count),
                              .only_channel = -1};
    entry->value = arena_copy(&own->by_name.keys, &gauge, sizeof gauge);
    return entry->value;
}

static void visit_counter(const struct aie_interval *interval, size_t index, struct aie_own_gauges *own,
                          aie_gauge_fn *visit, void *user)
{
    const struct aie_unit *unit = interval->unit;
    const struct aie_counter *counter = &unit->counters.items[index];
    double value = aie_counter_increase(interval->reading, &unit->points.items[interval->point], index);
    uint32_t ticks;
    if (isnan(value) || !aie_interval_ticks(interval->reading, unit, interval->point, &ticks))
        return;
    if (counter->event != AIE_UNKNOWN_EVENT)
        value = ticks ? value / ticks : 0;
    const struct aie_gauge *gauge = own_gauge(own, counter);
    if (gauge)
        visit(user, interval, counter->column, gauge, value);
    own->out_of_memory |= !gauge;
}

void aie_visit_gauges(const struct aie_interval *interval, struct aie_rates rates, struct aie_own_gauges *own,
                      aie_gauge_fn *visit, void *user)
{
    bool seen[UINT8_MAX + 1] = {0};
    for (size_t i = 0; i < interval->unit->counters.count; i++) {
        const struct aie_counter *counter = &interval->unit->counters.items[i];
        if (aie_is_apart(counter)) {
            visit_counter(interval, i, own, visit, user);
        } else if (!seen[counter->column]) {
            seen[counter->column] = true;
            visit_column(interval, rates, counter->column, visit, user);
        }
    }
}
