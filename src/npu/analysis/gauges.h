/* How a run appears on a timeline, be it the viewer's or an export's. Times are nanoseconds. */
#ifndef NPU_ANALYSIS_GAUGES_H
#define NPU_ANALYSIS_GAUGES_H

#include "npu/analysis/measure.h"

/* One uC's part of a layer. Its times count from the run's begin. */
struct aie_interval {
    const struct aie_reading *reading;
    const struct aie_unit *unit;
    size_t point, layer;
    int64_t start, end;
};

typedef void aie_interval_fn(void *user, const struct aie_interval *interval);

/* Visits those whose probes fired, uC by uC, and sets how long the run is drawn. False when memory runs out. */
bool aie_visit_intervals(const struct aie_reading *reading, double clock_mhz, aie_interval_fn *visit, void *user,
                         int64_t *length);
/* Runs are drawn back to back. */
int64_t aie_next_origin(int64_t origin, int64_t length);

bool aie_run_failed(const struct aie_reading *reading);
/* "conv run 3: failed" */
struct aie_title {
    char text[256];
};
struct aie_title aie_run_title(const struct aie_reading *reading);

/* What is drawn as a counter for each column. */
struct aie_gauge {
    const char *name, *unit, *color;
    size_t offset; /* in struct aie_measure */
};

enum { AIE_GAUGE_COUNT = 15 };
extern const struct aie_gauge aie_gauges[AIE_GAUGE_COUNT];

/* A gauge in "%" has a share from 0 to 1. */
typedef void aie_gauge_fn(void *user, const struct aie_interval *interval, unsigned column,
                          const struct aie_gauge *gauge, double value);

/* Visits the gauges that the interval's counters give. */
void aie_visit_gauges(const struct aie_interval *interval, struct aie_rates rates, aie_gauge_fn *visit, void *user);

/* For a tally that is not joined with those of other runs. */
struct aie_captured aie_measure_alone(const struct aie_tally *tally, struct aie_rates rates,
                                      struct aie_measure *measure);

#endif
