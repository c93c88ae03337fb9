/* What a wave may have done before it comes to an instruction: the state of the forward analysis. */
#ifndef GPU_CODE_REGISTERS_HISTORY_H
#define GPU_CODE_REGISTERS_HISTORY_H

#include "gpu/code/registers/effects.h"

/* Zeroed is that of code which no wave can reach. */
struct amdgpu_history {
    bool is_reached;
    struct amdgpu_register_set written; /* on some path, wholly or in part */
    struct amdgpu_register_set lacking; /* scalar registers that may lack a lane which the wave was launched with */
};

struct amdgpu_history amdgpu_history_at_launch(void);
/* For code that is entered from a place that is not known. */
struct amdgpu_history amdgpu_history_unknown(void);

/* Returns whether `history` grew. */
bool amdgpu_history_join(struct amdgpu_history *history, const struct amdgpu_history *added);

/* Turns the history before an instruction into that after it. Returns whether `written` may have grown. */
bool amdgpu_history_step(struct amdgpu_history *history, const struct amdgpu_effects *effects);

/* `lanes` is the size of a wave. */
bool amdgpu_all_lanes_are_on(const struct amdgpu_history *history, unsigned lanes);

#endif
