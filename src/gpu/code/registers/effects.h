/* All that one instruction does with registers, also with those that its text does not name. */
#ifndef GPU_CODE_REGISTERS_EFFECTS_H
#define GPU_CODE_REGISTERS_EFFECTS_H

#include "base/arena.h"
#include "gpu/code/chip.h"
#include "gpu/code/registers/set.h"

/* Why an instruction may touch other registers than its operands, or lead to code that does. */
enum amdgpu_doubt {
    AMDGPU_DOUBT_CALL = 1,
    AMDGPU_DOUBT_JUMP = 2,          /* to a computed address or out of its function, as a return does */
    AMDGPU_DOUBT_VECTOR_INDEX = 4,  /* M0 picks a register */
    AMDGPU_DOUBT_SCALAR_INDEX = 8,  /* likewise */
    AMDGPU_DOUBT_UNDECODED = 16,    /* the text is no instruction that could be disassembled */
    AMDGPU_DOUBT_VECTOR_BANKS = 32, /* s_set_vgpr_msb changes what the names of vector registers stand for */
};

struct amdgpu_operand {
    uint16_t first;
    uint8_t count;         /* 0 if no wave has such registers */
    uint8_t read, written; /* halves, of each register */
    bool keeps_some;       /* the write leaves some lanes or bytes as they were, whatever EXEC holds */
    bool ignores_exec;     /* the read can be of a lane that is off */
};

/* A place that can hold a set of lanes: a scalar register (the first of a pair), or one of these. */
enum {
    AMDGPU_NO_LANES = 0,
    AMDGPU_EVERY_LANE,
    AMDGPU_UNKNOWN_LANES,
    AMDGPU_SPILLED_MASKS = 1024, /* plus 64 times a vector register, plus the lane that holds the mask */
};

/* The lanes that `to` gets are among those of `from`. */
struct amdgpu_mask_move {
    uint16_t to; /* AMDGPU_NO_LANES if there is no move */
    uint16_t from[2];
    bool takes_all; /* it gets all the lanes of both */
};

enum { AMDGPU_MAX_OPERANDS = 24, AMDGPU_MAX_MASK_MOVES = 2 };

struct amdgpu_effects {
    /* First one for each name that amdgpu_next_register() finds, then the implicit ones. */
    struct amdgpu_operand *operands;
    uint8_t count, named_count;
    uint8_t doubts;
    struct amdgpu_mask_move moves[AMDGPU_MAX_MASK_MOVES];
};

/* `lanes` is the size of a wave. NULL when memory runs out. */
const struct amdgpu_effects *amdgpu_effects_of(struct arena *arena, unsigned lanes, const char *text);

static inline bool amdgpu_is_vector(const struct amdgpu_operand *operand)
{
    return operand->first < AMDGPU_S0;
}

static inline amdgpu_parts amdgpu_parts_read(const struct amdgpu_operand *operand)
{
    return amdgpu_parts_of(operand->count, operand->read);
}

static inline amdgpu_parts amdgpu_parts_written(const struct amdgpu_operand *operand)
{
    return amdgpu_parts_of(operand->count, operand->written);
}

#endif
