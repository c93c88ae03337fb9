/* Follows a wave into the functions that it calls and back. */
#ifndef GPU_ANALYSIS_CALLS_H
#define GPU_ANALYSIS_CALLS_H

#include "gpu/analysis/explanation.h"

enum { GPU_MAX_CALL_DEPTH = 32 };

struct gpu_call {
    const tks_gpu_function *function;
    uint32_t latest_row; /* for the user of the stack; GPU_NONE on entry */
};

/* Zeroed is outside all functions. */
struct gpu_calls {
    struct gpu_call frames[GPU_MAX_CALL_DEPTH];
    unsigned depth;
};

/* Goes on in `function`. If that is on the stack, the wave has returned to it. */
static inline struct gpu_call *gpu_calls_enter(struct gpu_calls *calls, const tks_gpu_function *function)
{
    for (unsigned depth = calls->depth; depth > 0; depth--) {
        if (calls->frames[depth - 1].function == function) {
            calls->depth = depth;
            return &calls->frames[depth - 1];
        }
    }
    calls->depth += calls->depth < GPU_MAX_CALL_DEPTH;
    calls->frames[calls->depth - 1] = (struct gpu_call){function, GPU_NONE};
    return &calls->frames[calls->depth - 1];
}

/* A trap leaves the wave where it was. After any other record without an instruction, its place is lost. */
static inline bool gpu_loses_place(const struct gpu_row *row)
{
    return !row->instruction && row->category != TKS_GPU_CONTEXT;
}

#endif
