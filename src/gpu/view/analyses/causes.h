/* Draws what each cycle of a wave went to, in the same parts that the budget adds up. */
#ifndef GPU_VIEW_ANALYSES_CAUSES_H
#define GPU_VIEW_ANALYSES_CAUSES_H

#include "gpu/view/analyses/analysis.h"

/* Adds the wave to the lane's level LANE_CAUSES. An item's label is its instruction, and the detail of a wait is the
 * label of what it waited for. It needs the wave's steps, which last only while the analyses run. */
void analysis_draw_causes(struct analysis *analysis, const struct gpu_explanation *explanation,
                          const struct gpu_wave *wave, const struct model_track *lane);

#endif
