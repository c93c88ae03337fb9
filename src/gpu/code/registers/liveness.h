/* The registers that are live before each instruction of a function: those that hold a value which that instruction,
 * or one that can follow it, may read. needs.h says how writes under EXEC count. */
#ifndef GPU_CODE_REGISTERS_LIVENESS_H
#define GPU_CODE_REGISTERS_LIVENESS_H

#include "gpu/code/registers/graph.h"

struct amdgpu_live_row {
    uint16_t vector, accumulator, scalar; /* `scalar` counts the numbered ones, without VCC and the like */
    uint8_t doubts;                       /* why those may be wrong */
    bool is_known;                        /* false where no wave can come, and in a function that is not solved */
    bool all_lanes_are_on;
    bool spares_lanes; /* lanes that are off may still need what was in a vector register that it writes */
};

struct amdgpu_liveness {
    const struct amdgpu_graph *graph;
    struct amdgpu_live_row *rows; /* of each instruction */
    bool is_kernel;
    bool is_solved;                     /* false if the graph is so tangled that it would take too long */
    struct amdgpu_register_set initial; /* live at the entry */
    struct amdgpu_register_set unset;   /* needed at the entry, but a launch gives them no value */
    struct amdgpu_history *histories;   /* these two are at the start of each block */
    struct amdgpu_needs **needs;
};

/* `is_kernel` says that a compute dispatch starts waves there. All of the result lies in the arena. False when memory
 * runs out. */
bool amdgpu_liveness_solve(struct amdgpu_liveness *liveness, struct arena *arena, const struct amdgpu_graph *graph,
                           bool is_kernel);

/* The row must be known. It takes a pass over the instruction's block. */
struct amdgpu_register_set amdgpu_live_before(const struct amdgpu_liveness *liveness, uint32_t instruction);

#endif
