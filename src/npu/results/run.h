/* The values of one run, and the times that they give across the wraps of a 32-bit clock. */
#ifndef NPU_RESULTS_RUN_H
#define NPU_RESULTS_RUN_H

#include "npu/results/plan.h"
#include "tickscope/aie.h"

/* `plan` and `values` are NULL for a run without a usable result. `plan` lasts until the read ends. */
struct aie_reading {
    tks_aie_run info;
    size_t index;
    int64_t time;
    const struct aie_plan *plan;
    const uint32_t *values;
    double clock_mhz;
    bool clock_is_unknown; /* and `clock_mhz` only makes a tick a nanosecond */
};

bool aie_runs_backwards(const struct aie_reading *reading, uint32_t from, uint32_t to);
/* Sets the ticks from a uC's point `index` to the next. False if either is missing, or they fired in the other order.
 */
bool aie_interval_ticks(const struct aie_reading *reading, const struct aie_unit *unit, size_t index, uint32_t *ticks);
/* The ticks from the run's begin to each point of the uC, across wraps; -1 where one did not fire. */
void aie_point_times(const struct aie_reading *reading, const struct aie_unit *unit, int64_t *times);
/* From the begin probe to the end probe; NaN without them. */
double aie_run_ticks(const struct aie_reading *reading);
/* To the last probe that fired on any uC, since the end probe waits for uC 0 alone. False when memory runs out. */
bool aie_run_span(const struct aie_reading *reading, double *ticks);

#endif
