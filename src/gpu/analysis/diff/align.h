/* Pairs the executed instructions of two builds of a kernel, whatever their addresses and registers. */
#ifndef GPU_ANALYSIS_DIFF_ALIGN_H
#define GPU_ANALYSIS_DIFF_ALIGN_H

#include "gpu/analysis/explanation.h"

enum gpu_side { BEFORE, AFTER, SIDES };

struct gpu_pair {
    uint32_t rows[SIDES]; /* GPU_NONE on the side that lacks it */
    bool moved;           /* it is listed where it stands after */
};

typedef ARRAY(struct gpu_pair) gpu_pairs;

/* Lists every row that has an instruction once, in the order of the code. False when memory runs out. */
bool gpu_align(const struct gpu_explanation *const sides[SIDES], gpu_pairs *pairs);

#endif
