/* Following a register's value through the instructions that one wave executed. The caller holds the model's lock. */
#ifndef GPU_VIEW_REGISTERS_VALUE_WALK_H
#define GPU_VIEW_REGISTERS_VALUE_WALK_H

#include "gpu/code/registers/value.h"
#include "gpu/view/code_view.h"

/* One execution of an instruction. */
struct execution {
    const struct model_track *lane;
    size_t wave, index;
};

/* A link's `row` is a label, and its `record` the index of its execution that is nearest to the origin. */
struct value_walk {
    struct amdgpu_value_search search;
    struct link_runs {
        size_t count;      /* executions, while the registers held the value; 0 if they leave no record */
        size_t first, end; /* those lie from one index to before the other */
    } runs[AMDGPU_MAX_LINKS];
};

/* It skips from one instruction that matters to the next by the lane's checkpoints, and stops at each only once, so
 * its cost depends on the listing and hardly on the wave's length. False when memory runs out. */
bool value_walk_wave(struct value_walk *walk, struct amdgpu_value_path path, struct execution origin);

#endif
