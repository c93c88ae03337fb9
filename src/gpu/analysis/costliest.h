/* Where most of the cycles of a cause are spent. */
#ifndef GPU_ANALYSIS_COSTLIEST_H
#define GPU_ANALYSIS_COSTLIEST_H

#include "gpu/analysis/explanation.h"

struct gpu_costliest {
    uint32_t row;           /* GPU_NONE for the time before a wave's first instruction or after its last */
    struct gpu_place place; /* the longest that the row, or that time, took */
};

struct gpu_costliest gpu_costliest_of_cause(const struct gpu_explanation *explanation, enum gpu_cause cause);

/* A part of the code: a loop; without one a phase; and with PHASE_COUNT all. */
struct gpu_within {
    uint32_t loop;
    enum gpu_phase phase;
    bool is_innermost; /* the loops that the loop holds do not count */
};

struct gpu_costliest gpu_costliest_within(const struct gpu_explanation *explanation, enum gpu_cause cause,
                                          struct gpu_within within);

#endif
