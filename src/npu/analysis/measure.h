/* From the counter increases between two samples to time, bandwidth and shares. What is not known is NaN. */
#ifndef NPU_ANALYSIS_MEASURE_H
#define NPU_ANALYSIS_MEASURE_H

#include "npu/results/reader.h"

enum { AIE_DIRECTIONS = 2, AIE_CHANNELS = 2, AIE_ALL_COLUMNS = -1 };

enum aie_port_state {
    AIE_PORT_RUNNING,
    AIE_PORT_STALLED,
    AIE_PORT_LOCK,
    AIE_PORT_STARVED,
    AIE_PORT_PRESSED,
    AIE_PORT_STATES
};

struct aie_cycles {
    double counted, elapsed; /* `elapsed` adds up the ticks of the ports that counted anything */
    bool captured;
};

/* Sums over the intervals of one layer. Zeroed is empty. */
struct aie_tally {
    double ticks; /* of the longest interval */
    struct aie_port_tally {
        struct aie_cycles states[AIE_PORT_STATES];
        double busiest;
        double watched_running; /* of the ports whose stalls are counted too */
    } ports[AIE_DIRECTIONS][AIE_CHANNELS];
    struct aie_cycles core[AIE_EVENT_COUNT - AIE_TOTAL];
    bool has_apart; /* a counter of a known kind that the totals leave out */
    bool too_fast;  /* a counter rose by more than the clock */
};

struct aie_rates {
    double clock_mhz;
    unsigned stream_bits; /* 0 if it is not known */
    bool clock_is_unknown;
};

enum { AIE_DEFAULT_STREAM_BITS = 64 };

/* `stream_bits` is the user's, or 0. */
struct aie_rates aie_rates_of(const struct aie_reading *reading, unsigned stream_bits);
/* Sets what a port moves in so many running cycles of so many ticks. */
void aie_measure_flow(struct aie_rates rates, double running, double ticks, double *bytes, double *gb_per_second);

/* Whether the totals and the verdict leave it out, so that it is shown by itself. */
static inline bool aie_is_apart(const struct aie_counter *counter)
{
    return !aie_is_of_ddr(counter) && !aie_is_of_core(counter);
}

/* From the point to the next; NaN if either reading is missing. */
double aie_counter_increase(const struct aie_reading *reading, const struct aie_point *point, size_t counter);

/* Nothing but doubles, so that medians can treat them alike. */
struct aie_measure {
    double seconds;
    tks_aie_traffic traffic[AIE_DIRECTIONS][AIE_CHANNELS + 1];
    tks_aie_core core;
};

/* Which counters there are, whether or not they have values. */
struct aie_captured {
    bool ports[AIE_DIRECTIONS][AIE_CHANNELS], core, apart;
};

/* The channel, if just one of that direction's two was captured; else -1. */
static inline int aie_only_channel(struct aie_captured captured, enum aie_direction way)
{
    return captured.ports[way][0] == captured.ports[way][1] ? -1 : captured.ports[way][1];
}

/* Adds the interval that starts at the uC's point `index`: all of its counters, or those of one column. */
void aie_tally_add(struct aie_tally *tally, const struct aie_reading *reading, const struct aie_unit *unit,
                   size_t index, int column);
/* A new array with the tally of each layer of a run, or NULL. */
struct aie_tally *aie_tally_layers(const struct aie_reading *reading);
/* A direction's total is set only if both of its channels were captured. Adds to `captured`. */
void aie_measure_tally(const struct aie_tally *tally, struct aie_rates rates, struct aie_measure *measure,
                       struct aie_captured *captured);
/* Fills in the totals that are still unknown from the channels, which may come from different runs. */
void aie_measure_totals(struct aie_measure *measure, const struct aie_captured *captured);

#endif
