/* Replays waves in executed order, to tell which memory operations each wait was for. The analyses, `dump`, the exports
 * and the viewer all get their answer from here. */
#ifndef GPU_ANALYSIS_WAIT_REPLAY_H
#define GPU_ANALYSIS_WAIT_REPLAY_H

#include "gpu/code/counters.h"
#include "tickscope/gpu.h"

/* Set `isa` and zero the rest. Waves in different lanes may take turns. */
struct wait_replay {
    enum amdgpu_isa isa;
    struct amdgpu_outstanding *lanes[TKS_GPU_LANES];
    struct amdgpu_wait_link *links; /* has room for all that one wait can retire */
    size_t link_count;
};

/* Spares reading an instruction's text each time that it runs. A caller keeps one with each instruction, zeroed. */
struct wait_use_cache {
    bool is_filled;
    struct amdgpu_counter_use use;
};

/* One executed instruction. The caller numbers both as it likes, and finds the numbers again in a link's operation. */
struct wait_step {
    const struct amdgpu_counter_use *use;
    uint64_t record;
    uint32_t instruction;
};

/* By counter, and on each the oldest first. The caller may change them; they last until it asks for the next. */
struct wait_links {
    struct amdgpu_wait_link *items;
    size_t count;
};

/* Must come before a wave's first step, and forgets the lane's wave before it. False when memory runs out. */
bool wait_replay_begin_wave(struct wait_replay *replay, size_t lane);
void wait_replay_free(struct wait_replay *replay);

/* What an instruction does with the counters. One that is not known, and so NULL, does nothing. */
static inline const struct amdgpu_counter_use *
wait_replay_use(const struct wait_replay *replay, const tks_gpu_instruction *instruction, struct wait_use_cache *cache)
{
    if (!cache->is_filled) {
        if (instruction)
            cache->use = amdgpu_counter_use(replay->isa, instruction->text);
        cache->is_filled = true;
    }
    return &cache->use;
}

/* Takes the wave's next step. */
static inline void wait_replay_step(struct wait_replay *replay, size_t lane, struct wait_step step)
{
    if (step.use->raises || step.use->waits)
        amdgpu_outstanding_step(replay->lanes[lane], step.use, step.record, step.instruction, NULL, NULL);
}

/* The part of the next function that is not inline. */
struct wait_links wait_replay_retire(struct wait_replay *replay, size_t lane, const struct wait_step *wait);

/* Takes the wave's next step, and returns what it retires: nothing, unless it is a wait. */
static inline struct wait_links wait_replay_step_with_links(struct wait_replay *replay, size_t lane,
                                                            struct wait_step step)
{
    if (step.use->waits)
        return wait_replay_retire(replay, lane, &step);
    wait_replay_step(replay, lane, step);
    return (struct wait_links){0};
}

/* How many operations are not known to have returned. `counters` has a bit for each that counts. */
unsigned wait_replay_in_flight(const struct wait_replay *replay, size_t lane, unsigned counters);

#endif
