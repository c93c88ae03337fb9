/* A function's control-flow graph, with what each instruction does to registers. */
#ifndef GPU_CODE_REGISTERS_GRAPH_H
#define GPU_CODE_REGISTERS_GRAPH_H

#include "gpu/code/program.h"
#include "gpu/code/registers/effects.h"

#define AMDGPU_NO_BLOCK UINT32_MAX

enum amdgpu_edge { AMDGPU_FALLS_THROUGH, AMDGPU_BRANCHES, AMDGPU_EDGE_COUNT };

struct amdgpu_block {
    uint32_t first, end; /* its instructions, as indexes in the function */
    uint32_t successors[AMDGPU_EDGE_COUNT];
    bool has_no_lanes[AMDGPU_EDGE_COUNT]; /* a wave takes this edge only when EXEC is 0 */
    bool leaves;                          /* a wave can go on from here to a place that is not known */
    uint32_t first_predecessor, predecessor_count;
};

struct amdgpu_graph {
    const struct amdgpu_function *function;
    unsigned lanes;                        /* of a wave */
    const struct amdgpu_effects **effects; /* of each instruction */
    struct amdgpu_block *blocks;           /* by address */
    uint32_t block_count;
    uint32_t *predecessors;
};

/* All of it lies in the arena. False when memory runs out. */
bool amdgpu_graph_build(struct amdgpu_graph *graph, struct arena *arena, const struct amdgpu_function *function,
                        unsigned lanes);

uint32_t amdgpu_block_of(const struct amdgpu_graph *graph, uint32_t instruction);

/* The first instruction of its block from which on EXEC stays the same up to this one. */
uint32_t amdgpu_same_exec_since(const struct amdgpu_graph *graph, uint32_t instruction);

/* The size of wave that a function was made for, from the masks that it names. 0 if it names none. */
unsigned amdgpu_lanes_by_code(enum amdgpu_isa isa, const struct amdgpu_function *function);

#endif
