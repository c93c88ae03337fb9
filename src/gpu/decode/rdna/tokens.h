/* The tokens of an RDNA stream. It is a stream of nibbles, and a token's low 3 to 8 bits are a prefix
 * code for its kind and length. */
#ifndef GPU_DECODE_RDNA_TOKENS_H
#define GPU_DECODE_RDNA_TOKENS_H

#include "base/bytes.h"
#include "gpu/code/chip.h"

#include <stdbool.h>

enum rdna_kind {
    RDNA_INVALID,
    RDNA_NOP,
    RDNA_IGNORED, /* it only passes time */
    RDNA_VALU,
    RDNA_VALU_RECENT, /* gfx1250: names its wave by how recently that ran */
    RDNA_INST,
    RDNA_IMMED_ONE,
    RDNA_IMMED_MASK,
    RDNA_READY,
    RDNA_NEW_PC,
    RDNA_WAVE_START,
    RDNA_WAVE_END,
    RDNA_SHADERDATA,
    RDNA_SHADERDATA_WIDE, /* the layout from RDNA4 on */
    RDNA_MISC,
    RDNA_REG,
    RDNA_STAMP,
    RDNA_SPARE, /* it only passes time, but AMD's decoder takes it as the moment to announce packet loss */
};

/* The bit of each ISA in the tables of tokens and ops; the numbers are those of the stream's header. */
enum { V2 = 1 << AMDGPU_GFX10, V3 = 1 << AMDGPU_GFX11, V4 = 1 << AMDGPU_GFX12, V5 = 1 << AMDGPU_GFX1250 };

/* What a token's low byte says. */
struct rdna_shape {
    uint8_t bits;
    uint8_t kind;
    uint8_t delta_shift;
    uint8_t delta_bias;
    uint16_t delta_mask;
    bool is_kept;    /* it does more than pass time */
    bool is_awkward; /* the tokenizer has more to do for it than add a delta from its first 12 bits */
};

/* By low byte. */
const struct rdna_shape *rdna_shapes(enum amdgpu_isa isa);

static inline uint32_t rdna_token_cycles(const struct rdna_shape *shape, uint64_t word)
{
    return (uint32_t)(word >> shape->delta_shift & shape->delta_mask) + shape->delta_bias;
}

/* Before RDNA4, READY happened a cycle before its place in the stream, so before the other tokens of its cycle. */
static inline bool rdna_is_early(const struct rdna_shape *shape, enum amdgpu_isa isa)
{
    return shape->kind == RDNA_READY && isa <= AMDGPU_GFX11;
}

/* Whether extension bytes can follow it. */
static inline bool rdna_has_extension(const struct rdna_shape *shape)
{
    return shape->kind == RDNA_WAVE_START && shape->bits == 40;
}

struct rdna_stamp {
    uint64_t cycles, realtime; /* 0 where it has none */
    bool packets_lost;
};

static inline struct rdna_stamp rdna_read_stamp(enum amdgpu_isa isa, uint64_t word)
{
    if (isa == AMDGPU_GFX10) {
        unsigned kind = bits(word, 14, 15);
        return (struct rdna_stamp){.cycles = kind == 1 ? word >> 16 : 0, .realtime = kind == 2 ? word >> 16 : 0};
    }
    bool lost = bits(word, 8, 8), is_realtime = isa == AMDGPU_GFX11 ? bits(word, 9, 9) : bits(word, 7, 7);
    uint64_t value = (isa == AMDGPU_GFX11 ? word << 16 >> 16 : word) >> 12;
    if (is_realtime)
        return (struct rdna_stamp){.realtime = lost ? 0 : value};
    return (struct rdna_stamp){.cycles = value, .packets_lost = lost};
}

#endif
