/* A wave's registers as small numbers, and sets of their 16-bit halves. */
#ifndef GPU_CODE_REGISTERS_SET_H
#define GPU_CODE_REGISTERS_SET_H

#include "base/out.h"

enum {
    AMDGPU_V0 = 0,
    AMDGPU_A0 = 256,
    AMDGPU_S0 = 512, /* from here on a register has one value for the whole wave */
    AMDGPU_VCC = AMDGPU_S0 + 106,
    AMDGPU_TTMP0 = AMDGPU_VCC + 2,
    AMDGPU_M0 = AMDGPU_TTMP0 + 16,
    AMDGPU_SCC,
    AMDGPU_EXEC,
    AMDGPU_REGISTER_COUNT = AMDGPU_EXEC + 2,
};

enum { AMDGPU_LOW_HALF = 1, AMDGPU_HIGH_HALF = 2, AMDGPU_BOTH_HALVES = 3 };

/* The widest operand. Its halves fit in one word, with the low half of its first register as bit 0. */
enum { AMDGPU_MAX_RUN = 32 };
typedef uint64_t amdgpu_parts;

/* These halves of each of `count` registers. */
amdgpu_parts amdgpu_parts_of(unsigned count, unsigned halves);

/* Zeroed is empty. */
struct amdgpu_register_set {
    uint64_t words[AMDGPU_REGISTER_COUNT / AMDGPU_MAX_RUN];
};

/* The parts count from the register `first`, and must not pass the last register. */
void amdgpu_set_add(struct amdgpu_register_set *set, unsigned first, amdgpu_parts parts);
void amdgpu_set_remove(struct amdgpu_register_set *set, unsigned first, amdgpu_parts parts);
bool amdgpu_set_has_any(const struct amdgpu_register_set *set, unsigned first, amdgpu_parts parts);

/* Returns whether `set` grew. */
bool amdgpu_set_join(struct amdgpu_register_set *set, const struct amdgpu_register_set *added);
void amdgpu_set_intersect(struct amdgpu_register_set *set, const struct amdgpu_register_set *kept);
void amdgpu_set_fill(struct amdgpu_register_set *set);

/* These two are about the registers from `first`, a multiple of AMDGPU_MAX_RUN for a count, to before `end`. */
unsigned amdgpu_set_count(const struct amdgpu_register_set *set, unsigned first, unsigned end);
/* Appends text such as "v[0:3], v7.h". */
void amdgpu_set_write(struct out *text, const struct amdgpu_register_set *set, unsigned first, unsigned end);

void amdgpu_parts_write(struct out *text, unsigned first, amdgpu_parts parts);

#endif
