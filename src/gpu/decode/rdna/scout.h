/* Guessing where the tokens of an RDNA block are.
 *
 * Each token's place depends on the one before, and following that chain leaves the processor idle. So several scouts
 * start at different places of a block, and take a step each in turn. A scout that starts inside a token reads
 * nonsense, but soon falls into step. Once the tokenizer meets one of its marks, all that follow are right. */
#ifndef GPU_DECODE_RDNA_SCOUT_H
#define GPU_DECODE_RDNA_SCOUT_H

#include "gpu/decode/rdna/tokens.h"

#include <stddef.h>

enum { RDNA_BLOCK_BYTES = 4096, RDNA_SCOUTS = 4, RDNA_MAX_TOKEN_BYTES = 10 };

/* A token that is kept or awkward. From the top: cycles since the scout's start, with the token's own unless it is
 * awkward; whether it is; and its nibble in the block. */
typedef uint32_t rdna_mark;
enum { RDNA_MARK_AWKWARD = 1 << 15, RDNA_MARK_CYCLES_LOW = 16 };

static inline size_t rdna_mark_nibble(rdna_mark mark)
{
    return mark & (RDNA_MARK_AWKWARD - 1);
}

static inline int64_t rdna_mark_cycles(rdna_mark mark)
{
    return mark >> RDNA_MARK_CYCLES_LOW;
}

struct rdna_trail {
    size_t end; /* the nibble at which the scout stopped; its last mark is there, and awkward */
    rdna_mark marks[2 * RDNA_BLOCK_BYTES / RDNA_SCOUTS + 2];
};

/* The table that scouts go by. */
const struct rdna_step *rdna_steps(enum amdgpu_isa isa);

/* Scouts the tokens that start from nibble `from`, which is 0 or 1, to about nibble `to`. Needs cpu_has_vectors(). */
void rdna_scout(const struct rdna_step *steps, const uint8_t *bytes, size_t from, size_t to,
                struct rdna_trail trails[RDNA_SCOUTS]);

#endif
