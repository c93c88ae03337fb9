/* Which registers the rest of a wave's run may read, and in which lanes: the state of the backward analysis.
 *
 * A vector instruction writes only the lanes that are on, so it ends a value only for those. A lane that is off waits
 * in a saved mask, and needs what is live where that mask turns it on again. Needs are therefore kept for each place
 * that holds lanes, and move between those places against the direction in which the code moves the masks. */
#ifndef GPU_CODE_REGISTERS_NEEDS_H
#define GPU_CODE_REGISTERS_NEEDS_H

#include "gpu/code/registers/effects.h"

/* The needs of further masks count for every lane. */
enum { AMDGPU_MAX_MASKS = 32 };

struct amdgpu_lane_needs {
    uint16_t lanes; /* the place that holds them, as in a mask move */
    struct amdgpu_register_set registers;
};

/* Only the first `count` masks are set, so a copy may end after those. */
struct amdgpu_needs {
    unsigned doubts;
    struct amdgpu_register_set of_wave; /* scalar registers, and vector ones that are read whatever EXEC holds */
    size_t count;
    struct amdgpu_lane_needs masks[AMDGPU_MAX_MASKS];
};

void amdgpu_needs_clear(struct amdgpu_needs *needs);
/* The bytes that are in use. */
size_t amdgpu_needs_size(const struct amdgpu_needs *needs);

/* Returns whether `needs` grew. `has_no_lanes` leaves out what the lanes in EXEC need. */
bool amdgpu_needs_join(struct amdgpu_needs *needs, const struct amdgpu_needs *added, bool has_no_lanes);

/* Turns the needs after an instruction into those before it. */
void amdgpu_needs_step_back(struct amdgpu_needs *needs, const struct amdgpu_effects *effects, bool all_lanes_are_on);

/* What any lane needs; with `only_waiting`, any lane outside EXEC. */
struct amdgpu_register_set amdgpu_needed(const struct amdgpu_needs *needs, bool only_waiting);

#endif
