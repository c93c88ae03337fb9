/* Where most of the cycles of a cause are spent. */
#ifndef GPU_ANALYSIS_COSTLIEST_H
#define GPU_ANALYSIS_COSTLIEST_H

#include "gpu/analysis/explanation.h"

struct gpu_costliest {
    uint32_t row;           /* GPU_NONE for the time before a wave's first instruction or after its last */
    struct gpu_place place; /* the longest that the row, or that time, took */
};

struct gpu_costliest gpu_costliest_of_cause(const struct gpu_explanation *explanation, enum gpu_cause cause);

#endif
