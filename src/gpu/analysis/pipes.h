/* When each pipe of one SIMD was busy. */
#ifndef GPU_ANALYSIS_PIPES_H
#define GPU_ANALYSIS_PIPES_H

#include "gpu/analysis/coverage.h"
#include "gpu/analysis/run.h"

enum gpu_pipe {
    PIPE_MATRIX,
    PIPE_VECTOR,
    PIPE_MEMORY,
    PIPE_SCALAR,
    /* Each of these is the union of the pipes up to the one that it names. */
    PIPES_TO_VECTOR,
    PIPES_TO_MEMORY,
    PIPES_TO_SCALAR,
    PIPE_COUNT,
};

/* Adds one wave's cycles to the budget, the rows and the links, and tells the hidden ones from the exposed. */
void gpu_tally_wave(struct gpu_explanation *explanation, const struct gpu_wave *wave, const coverage pipes[PIPE_COUNT]);

#endif
