#include "npu/analysis/measure.h"

#include <math.h>

/* Counters are read one after another, a little after the timestamp. */
static const double READ_SKEW_TICKS = 2000, READ_SKEW_SHARE = 0.05;

static enum aie_port_state state_of(const struct aie_counter *counter)
{
    if (!aie_is_of_ddr(counter))
        return AIE_PORT_STATES;
    switch (counter->event) {
    case AIE_RUNNING:
        return AIE_PORT_RUNNING;
    case AIE_STALLED:
        return AIE_PORT_STALLED;
    case AIE_LOCK:
        return AIE_PORT_LOCK;
    case AIE_MEMORY_STARVATION:
    case AIE_STREAM_STARVATION:
        return AIE_PORT_STARVED;
    case AIE_MEMORY_BACKPRESSURE:
    case AIE_STREAM_BACKPRESSURE:
        return AIE_PORT_PRESSED;
    default:
        return AIE_PORT_STATES;
    }
}

double aie_counter_increase(const struct aie_reading *reading, const struct aie_point *point, size_t counter)
{
    uint32_t increase;
    bool known = aie_increase(aie_count_at(point, reading->values, counter),
                              aie_count_at(point + 1, reading->values, counter), &increase);
    return known ? (double)increase : NAN;
}

static void add_cycles(struct aie_cycles *cycles, double counted, double elapsed)
{
    *cycles = (struct aie_cycles){cycles->counted + counted, cycles->elapsed + elapsed, true};
}

/* Unlike fmax(), this keeps a NaN. */
static double larger(double a, double b)
{
    return isnan(a) || a > b ? a : b;
}

static uint8_t port_bit(const struct aie_counter *counter)
{
    return (uint8_t)(1 << (counter->direction * AIE_CHANNELS + counter->channel));
}

void aie_tally_add(struct aie_tally *tally, const struct aie_reading *reading, const struct aie_unit *unit,
                   size_t index, int column)
{
    const struct aie_point *point = &unit->points.items[index];
    uint32_t whole_ticks;
    double ticks = aie_interval_ticks(reading, unit, index, &whole_ticks) ? (double)whole_ticks : NAN;
    tally->ticks = larger(tally->ticks, ticks);
    uint8_t active[UINT8_MAX + 1] = {0}, watched[UINT8_MAX + 1] = {0}; /* each column's ports */
    for (size_t i = 0; i < unit->counters.count; i++) {
        const struct aie_counter *counter = &unit->counters.items[i];
        if (state_of(counter) < AIE_PORT_STATES && aie_counter_increase(reading, point, i) > 0)
            active[counter->column] |= port_bit(counter);
        if (state_of(counter) == AIE_PORT_STALLED)
            watched[counter->column] |= port_bit(counter);
    }
    for (size_t i = 0; i < unit->counters.count; i++) {
        const struct aie_counter *counter = &unit->counters.items[i];
        if ((column != AIE_ALL_COLUMNS && counter->column != column) || counter->event == AIE_UNKNOWN_EVENT)
            continue;
        enum aie_port_state state = state_of(counter);
        double increase = isnan(ticks) ? NAN : aie_counter_increase(reading, point, i);
        tally->too_fast |= increase > ticks * (1 + READ_SKEW_SHARE) + READ_SKEW_TICKS;
        tally->has_apart |= aie_is_apart(counter);
        if (aie_is_of_core(counter))
            add_cycles(&tally->core[counter->event - AIE_TOTAL], increase, ticks);
        if (state == AIE_PORT_STATES)
            continue;
        struct aie_port_tally *port = &tally->ports[counter->direction][counter->channel];
        add_cycles(&port->states[state], increase, active[counter->column] & port_bit(counter) ? ticks : 0);
        if (state == AIE_PORT_RUNNING) {
            port->busiest = larger(port->busiest, ticks == 0 ? 0 : increase / ticks);
            port->watched_running += watched[counter->column] & port_bit(counter) ? increase : 0;
        }
    }
}

struct aie_tally *aie_tally_layers(const struct aie_reading *reading)
{
    const struct aie_plan *plan = reading->plan;
    struct aie_tally *tallies = calloc(plan->layers.count + 1, sizeof *tallies);
    for (size_t u = 0; tallies && u < plan->units.count; u++) {
        const struct aie_unit *unit = &plan->units.items[u];
        for (size_t i = 0; i + 1 < unit->points.count; i++)
            aie_tally_add(&tallies[unit->points.items[i].layer], reading, unit, i, AIE_ALL_COLUMNS);
    }
    return tallies;
}

static double share_of(const struct aie_cycles *cycles)
{
    if (!cycles->captured || isnan(cycles->counted))
        return NAN;
    return cycles->elapsed == 0 ? 0 : cycles->counted / cycles->elapsed;
}

struct aie_rates aie_rates_of(const struct aie_reading *reading, unsigned stream_bits)
{
    if (stream_bits == 0 && (!reading->plan || aie_is_like_ve2(reading->plan->device)))
        stream_bits = AIE_DEFAULT_STREAM_BITS;
    return (struct aie_rates){reading->clock_mhz, stream_bits, reading->clock_is_unknown};
}

void aie_measure_flow(struct aie_rates rates, double running, double ticks, double *bytes, double *gb_per_second)
{
    double seconds = ticks / (rates.clock_mhz * 1e6);
    *bytes = rates.stream_bits ? running * rates.stream_bits / 8 : NAN;
    *gb_per_second = seconds > 0 && !rates.clock_is_unknown ? *bytes / seconds / 1e9 : NAN;
}

static tks_aie_traffic traffic_of(const struct aie_port_tally *port, double ticks, struct aie_rates rates)
{
    const struct aie_cycles *running = &port->states[AIE_PORT_RUNNING], *stalled = &port->states[AIE_PORT_STALLED];
    double bytes, gb_per_second;
    aie_measure_flow(rates, running->captured ? running->counted : NAN, ticks, &bytes, &gb_per_second);
    double tried = port->watched_running + stalled->counted;
    return (tks_aie_traffic){.bytes = bytes,
                             .gb_per_second = gb_per_second,
                             .utilisation = stalled->captured && tried > 0 ? port->watched_running / tried : NAN,
                             .running = share_of(running),
                             .stalled = share_of(stalled),
                             .lock = share_of(&port->states[AIE_PORT_LOCK]),
                             .starvation = share_of(&port->states[AIE_PORT_STARVED]),
                             .backpressure = share_of(&port->states[AIE_PORT_PRESSED]),
                             .busiest = running->captured ? port->busiest : NAN};
}

static struct aie_port_tally both_channels(const struct aie_port_tally ports[AIE_CHANNELS])
{
    struct aie_port_tally sum = {.busiest = larger(ports[0].busiest, ports[1].busiest),
                                 .watched_running = ports[0].watched_running + ports[1].watched_running};
    for (size_t i = 0; i < AIE_PORT_STATES; i++) {
        const struct aie_cycles *a = &ports[0].states[i], *b = &ports[1].states[i];
        sum.states[i] =
            (struct aie_cycles){a->counted + b->counted, a->elapsed + b->elapsed, a->captured && b->captured};
    }
    return sum;
}

static double core_share(const struct aie_tally *tally, enum aie_event event)
{
    return share_of(&tally->core[event - AIE_TOTAL]);
}

static tks_aie_core core_of(const struct aie_tally *tally)
{
    tks_aie_core core = {.memory_stall = core_share(tally, AIE_MEMORY_STALL),
                         .stream_stall = core_share(tally, AIE_STREAM_STALL),
                         .cascade_stall = core_share(tally, AIE_CASCADE_STALL),
                         .lock_stall = core_share(tally, AIE_LOCK_STALL),
                         .active = core_share(tally, AIE_TOTAL),
                         .any_stall = core_share(tally, AIE_GROUP_STALL),
                         .lock_input = {core_share(tally, AIE_LOCK_INPUT_0), core_share(tally, AIE_LOCK_INPUT_1)},
                         .lock_output = {core_share(tally, AIE_LOCK_OUTPUT_0), core_share(tally, AIE_LOCK_OUTPUT_1)}};
    double compute = core.active - core.memory_stall - core.stream_stall - core.cascade_stall - core.lock_stall;
    /* Two stalls can hold in one cycle, so their sum can pass the total. */
    core.compute = larger(isnan(compute) ? core.active - core.any_stall : compute, 0);
    return core;
}

void aie_measure_tally(const struct aie_tally *tally, struct aie_rates rates, struct aie_measure *measure,
                       struct aie_captured *captured)
{
    measure->seconds = tally->ticks / (rates.clock_mhz * 1e6);
    for (size_t way = 0; way < AIE_DIRECTIONS; way++) {
        struct aie_port_tally both = both_channels(tally->ports[way]);
        measure->traffic[way][TKS_AIE_BOTH_CHANNELS] = traffic_of(&both, tally->ticks, rates);
        for (size_t channel = 0; channel < AIE_CHANNELS; channel++) {
            const struct aie_port_tally *port = &tally->ports[way][channel];
            measure->traffic[way][channel] = traffic_of(port, tally->ticks, rates);
            for (size_t i = 0; i < AIE_PORT_STATES; i++)
                captured->ports[way][channel] |= port->states[i].captured;
        }
    }
    measure->core = core_of(tally);
    captured->apart |= tally->has_apart;
    for (size_t i = 0; i < COUNT_OF(tally->core); i++)
        captured->core |= tally->core[i].captured;
}

static void fill(double *total, double value)
{
    *total = isnan(*total) ? value : *total;
}

static double mean_of_known(double a, double b)
{
    return isnan(a) ? b : isnan(b) ? a : (a + b) / 2;
}

void aie_measure_totals(struct aie_measure *measure, const struct aie_captured *captured)
{
    for (size_t way = 0; way < AIE_DIRECTIONS; way++) {
        const tks_aie_traffic *a = &measure->traffic[way][0], *b = &measure->traffic[way][1];
        tks_aie_traffic *total = &measure->traffic[way][TKS_AIE_BOTH_CHANNELS];
        if (!captured->ports[way][0] || !captured->ports[way][1]) {
            *total = captured->ports[way][0] ? *a : *b;
            continue;
        }
        fill(&total->bytes, a->bytes + b->bytes);
        fill(&total->gb_per_second, a->gb_per_second + b->gb_per_second);
        fill(&total->busiest, larger(a->busiest, b->busiest));
        if (isnan(total->busiest))
            continue;
        fill(&total->utilisation, mean_of_known(a->utilisation, b->utilisation));
        fill(&total->running, mean_of_known(a->running, b->running));
        fill(&total->stalled, mean_of_known(a->stalled, b->stalled));
        fill(&total->lock, mean_of_known(a->lock, b->lock));
        fill(&total->starvation, mean_of_known(a->starvation, b->starvation));
        fill(&total->backpressure, mean_of_known(a->backpressure, b->backpressure));
    }
}
