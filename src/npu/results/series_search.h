/* Finds a result's script among those that are named for inferences: the one that is due, unless another fits better.
 */
#ifndef NPU_RESULTS_SERIES_SEARCH_H
#define NPU_RESULTS_SERIES_SEARCH_H

#include "npu/results/attempt.h"
#include "npu/results/plans.h"
#include "npu/results/series.h"

/* The run must have a series, and `chosen` no values. On success this moves `progress` on. */
bool aie_search_series(struct aie_plans *plans, struct aie_progress *progress, const struct aie_run *run,
                       const struct aie_result *result, struct aie_match *chosen, tks_error *error);

#endif
