/* Collects findings with their evidence, and ranks them. */
#ifndef GPU_ANALYSIS_FINDINGS_FINDINGS_H
#define GPU_ANALYSIS_FINDINGS_FINDINGS_H

#include "gpu/analysis/run.h"

/* Adds its cost to the finding's. Returns where it is kept, if it is among the most exposed. */
struct gpu_evidence *gpu_add_evidence(struct gpu_finding *finding, struct gpu_evidence evidence);

/* Sets the weight of a finding that has no ceiling. A finding without a `whole` is a share of wave time. */
void gpu_weigh_by_exposure(const struct gpu_explanation *explanation, struct gpu_finding *finding);
/* Takes a finding that has its weight. False when memory runs out. */
bool gpu_add_finding(struct gpu_explanation *explanation, struct gpu_finding finding);
void gpu_rank_findings(struct gpu_explanation *explanation);

/* Whether several waves of a SIMD share a pipe that is full. The oldest goes first there, so they end one after the
 * other though the SIMD never rests. */
static inline bool gpu_waves_take_turns(const struct gpu_explanation *explanation)
{
    const struct gpu_bound *bound = gpu_main_bound(explanation);
    return bound->how == BOUND_BUSY && bound->waves_per_simd > 1;
}

/* From ceiling.c. What is timed is the main loop, or without one the whole waves. These give its share of wave time,
 * and the share of it that could go before a pipe or the bandwidth is the limit. */
double gpu_timed_share(const struct gpu_explanation *explanation);
double gpu_headroom(const struct gpu_explanation *explanation);

/* From claims.c and shape.c, in the order in which they must run. False when memory runs out. */
bool gpu_add_rule_findings(struct gpu_run *run);
bool gpu_add_shape_findings(struct gpu_explanation *explanation);

#endif
