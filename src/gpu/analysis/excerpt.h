/* What one SIMD did during a loop's typical iteration. It outlives the steps, so that the viewer can draw it. */
#ifndef GPU_ANALYSIS_EXCERPT_H
#define GPU_ANALYSIS_EXCERPT_H

#include "gpu/analysis/explanation.h"

/* An excerpt with more steps than this is sampled, and then has at most so many. */
enum { GPU_EXCERPT_STEPS = 16000 };

/* One executed instruction. It may begin before the excerpt, or end after it. */
struct gpu_excerpt_step {
    int64_t tried;
    uint32_t stall, issue;
    uint32_t row;
    uint32_t producer; /* the row that a wait blocked on, or GPU_NONE */
    uint8_t cause;     /* of the stall */
    uint8_t category;
};

/* A wave slot. Its waves follow each other. */
struct gpu_excerpt_slot {
    uint32_t wave; /* the first */
    const struct gpu_place *lives;
    size_t life_count;
    const struct gpu_excerpt_step *steps;
    size_t step_count;
};

/* A stretch in which a matrix instruction holds the pipe, or in which the pipe is idle between two. */
struct gpu_excerpt_pipe {
    struct gpu_place place; /* its wave feeds the pipe, or will be the next to */
    int64_t issued;         /* that wave's matrix instruction */
    bool is_idle;
    uint8_t cause; /* of an idle one, the main cause */
    uint32_t row;  /* the matrix instruction, or where that cause lies; may be GPU_NONE */
};

struct gpu_excerpt {
    /* Above 1, the iteration was cut into stretches of so many cycles, and only what runs at their middles is kept. */
    int64_t grain;
    /* These count all, also what was not kept. */
    int64_t instructions; /* of the typical iteration's own wave */
    int64_t matrix_busy;
    bool has_guessed_matrix; /* an opcode that is not in the table holds the pipe */

    const struct gpu_excerpt_slot *slots;
    size_t slot_count;
    const struct gpu_excerpt_pipe *pipe;
    size_t pipe_count;
};

#endif
