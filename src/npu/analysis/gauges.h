/* The rates and shares of each column that a timeline draws as counters. */
#ifndef NPU_ANALYSIS_GAUGES_H
#define NPU_ANALYSIS_GAUGES_H

#include "npu/analysis/measure.h"

/* One uC's part of a layer. Its times are nanoseconds after the run's begin. */
struct aie_interval {
    const struct aie_reading *reading;
    const struct aie_unit *unit;
    size_t point, layer;
    int64_t start, end;
};

/* What is drawn as a counter for each column. */
struct aie_gauge {
    const char *name, *unit;
    const char *kind, *color; /* literals, which the gauges of one kind share */
    bool is_own;              /* it shows one counter, which totals leave out */
    uint32_t number;          /* tells it from the other gauges, and orders them */
    int only_channel;         /* of a gauge of DDR ports: the channel, if just one was captured; else -1 */
};

/* The gauges of the counters that totals leave out. Zeroed is empty. */
struct aie_own_gauges {
    struct map by_name;
    bool out_of_memory;
};

/* A gauge in "%" has a share from 0 to 1. Its name is a literal unless it `is_own`. */
typedef void aie_gauge_fn(void *user, const struct aie_interval *interval, unsigned column,
                          const struct aie_gauge *gauge, double value);

/* Visits the gauges that the interval's counters give. */
void aie_visit_gauges(const struct aie_interval *interval, struct aie_rates rates, struct aie_own_gauges *own,
                      aie_gauge_fn *visit, void *user);

/* For a tally that is not joined with those of other runs. */
struct aie_captured aie_measure_alone(const struct aie_tally *tally, struct aie_rates rates,
                                      struct aie_measure *measure);

#endif
