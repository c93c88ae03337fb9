/* Collects findings with their evidence, and ranks them. */
#ifndef GPU_ANALYSIS_FINDINGS_FINDINGS_H
#define GPU_ANALYSIS_FINDINGS_FINDINGS_H

#include "gpu/analysis/run.h"

/* Adds its cost to the finding's. Returns where it is kept, if it is among the most exposed. */
struct gpu_evidence *gpu_add_evidence(struct gpu_finding *finding, struct gpu_evidence evidence);

/* False when memory runs out. A finding without a `whole` is a share of wave time. */
bool gpu_add_finding(struct gpu_explanation *explanation, struct gpu_finding finding);
void gpu_rank_findings(struct gpu_explanation *explanation);

/* From shape.c and rules.c. False when memory runs out. */
bool gpu_add_shape_findings(struct gpu_explanation *explanation);
bool gpu_add_rule_findings(struct gpu_explanation *explanation);

#endif
