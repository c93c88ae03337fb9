/* Following the value in an operand's registers to where it was written, read and overwritten. */
#ifndef GPU_CODE_REGISTERS_VALUE_H
#define GPU_CODE_REGISTERS_VALUE_H

#include "gpu/code/registers/liveness.h"

/* In each direction. Past the first limit a search looks only for writes. */
enum { AMDGPU_MAX_READ_LINKS = 200, AMDGPU_MAX_LINKS = 300 };

/* An instruction that reads or writes some parts of the operand. */
struct amdgpu_value_link {
    size_t row; /* the caller's number for the instruction */
    bool writes;
    bool is_partial; /* a write that may leave some lanes or bytes as they were */
    bool is_certain; /* nothing between it and the origin may have written those parts */
    amdgpu_parts parts;
    uint32_t operands; /* a bit for each of its operands that does so */
    size_t record;     /* the caller's */
};

/* Why a search found no write of some parts. */
enum amdgpu_value_end {
    AMDGPU_END_OF_WAVE,     /* its launch, or its s_endpgm */
    AMDGPU_END_OF_TRACE,    /* the wave ran on, or had run before, untraced */
    AMDGPU_END_OF_CODE,     /* the wave ran code that is not known, or the graph leads out of the function */
    AMDGPU_END_OF_PATIENCE, /* there are too many links */
    AMDGPU_END_COUNT,
};

/* A search in one direction from an origin. Set its members up to `doubts`, and zero the rest. */
struct amdgpu_value_search {
    unsigned first; /* the register from which parts count */
    bool backwards;
    /* These rows run just before the origin with its EXEC, so what they write covers each lane that it reads. */
    size_t same_lanes_first, same_lanes_end;
    unsigned doubts; /* of the instructions that it passed */
    bool omits_reads;
    amdgpu_parts ends[AMDGPU_END_COUNT];
    size_t link_count;
    struct amdgpu_value_link links[AMDGPU_MAX_LINKS]; /* each row at most once as a reader and once as a writer */
};

/* What is still being followed along one path. */
struct amdgpu_value_path {
    amdgpu_parts open;
    amdgpu_parts unsure; /* something that was passed may have written these */
};

/* An instruction that a search comes to. */
struct amdgpu_value_step {
    const struct amdgpu_liveness *liveness;
    uint32_t instruction;
    size_t row, record;
    bool follows_calls; /* the search will also see the instructions of what it calls */
};

/* Whether passing the instruction would tell the search anything, if it has not passed it yet. */
bool amdgpu_value_is_touched(const struct amdgpu_value_search *search, struct amdgpu_value_path path,
                             struct amdgpu_value_step step);
void amdgpu_value_pass(struct amdgpu_value_search *search, struct amdgpu_value_path *path,
                       struct amdgpu_value_step step);
/* The first step of a forward search from a read: its own instruction may overwrite what it read. */
void amdgpu_value_pass_writes(struct amdgpu_value_search *search, struct amdgpu_value_path *path,
                              struct amdgpu_value_step step);

/* Follows every path of the graph from an instruction. Rows count from `first_row`. False when memory runs out. */
bool amdgpu_value_follow_graph(struct amdgpu_value_search *search, struct amdgpu_value_path path,
                               const struct amdgpu_liveness *liveness, uint32_t origin, size_t first_row);

#endif
