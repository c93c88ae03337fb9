/* Runs recorded waves again after an edit. Each instruction keeps its own cycles and each load its latency, and the
 * waits and barriers are worked out anew. Without an edit that gives the recorded times. */
#ifndef GPU_ANALYSIS_FINDINGS_REPLAY_H
#define GPU_ANALYSIS_FINDINGS_REPLAY_H

#include "gpu/analysis/run.h"

/* What a wait can be for. */
enum gpu_awaited { AWAITS_MEMORY, AWAITS_OTHER, AWAITED_KINDS };

enum gpu_wait_edit {
    WAIT_KEPT,
    WAIT_EASED, /* where it did not block in the trace, it does not now either */
    WAIT_DROPPED,
    WAIT_PREFETCHED /* its load is issued one iteration earlier, or outside a loop at the wave's start */
};

enum gpu_barrier_edit {
    BARRIER_KEPT,
    BARRIER_ON_TIME, /* all waves come as early as the first */
    BARRIER_BALANCED /* all come at the mean of their times */
};

/* For one row. Zeroed changes nothing. */
struct gpu_edit {
    double saved[PART_COUNT]; /* the share of each part that goes */
    double latency_saved;     /* of a memory instruction */
    uint8_t waits[AWAITED_KINDS];
    uint8_t barrier;
};

/* The operation of one kind that decides when a wait ends. */
struct gpu_sampled_operation {
    uint32_t step; /* counted in its sampled wave; GPU_NONE if there is none */
    uint32_t latency;
    bool blocked;
};

struct gpu_sampled_step {
    struct gpu_sampled_operation awaited[AWAITED_KINDS]; /* of a wait */
    uint32_t pass_before;  /* the step at which its wave last ran the same instruction, or GPU_NONE */
    uint32_t burst_before; /* of a memory instruction that stalled: the one before it in its burst, or GPU_NONE */
    bool is_timed;         /* it is in the main loop, if there is one */
};

struct gpu_sampled_wave {
    const struct gpu_wave *wave;
    const struct gpu_step *steps;
    size_t count;
    size_t offset; /* of its first among the sample's steps */
};

/* Whole groups of waves, one after the other, and of a long trace only so many that a replay takes milliseconds. */
struct gpu_sample {
    const struct gpu_run *run;
    ARRAY(struct gpu_sampled_wave) waves;
    ARRAY(struct gpu_sampled_step) steps;
    int64_t timed_cycles; /* as recorded */
};

/* False when memory runs out. It must be freed either way. */
bool gpu_take_sample(const struct gpu_run *run, struct gpu_sample *sample);
void gpu_sample_free(struct gpu_sample *sample);

/* Sets `*cycles` to those of the timed steps after the edits, of which each row has one. False when memory runs out. */
bool gpu_replay(const struct gpu_sample *sample, const struct gpu_edit *edits, double *cycles);

#endif
