/* Splitting an RDNA stream into timed tokens. It is a stream of nibbles, and a token's low 3 to 8 bits are a prefix
 * code for its kind and length. */
#ifndef ATT_RDNA_TOKENS_H
#define ATT_RDNA_TOKENS_H

#include "att/stream.h"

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
    uint8_t padding_bits : 7; /* a NOP nibble in front, which `bits` and `delta_shift` include */
    bool is_awkward : 1;      /* it needs more than the tokenizer's common case */
    bool is_kept;
};

struct rdna_token {
    uint64_t word; /* its first 64 bits; what follows a shorter token is not masked off */
    int64_t time;
};

enum { RDNA_BLOCK_BYTES = 1024, RDNA_HELD_TOKENS = 64 };

struct rdna_tokenizer {
    struct att_stream *stream;
    struct rdna_shape shapes[256];
    int64_t clock;
    bool odd_nibble; /* the next token starts in the upper half of the window's first byte */
    bool in_extension;
    bool ended;
    size_t count, handed_out;
    struct rdna_token tokens[RDNA_HELD_TOKENS + RDNA_BLOCK_BYTES + 1]; /* none that is kept is below a byte */
};

void rdna_tokenizer_init(struct rdna_tokenizer *tokenizer, struct att_stream *stream);

/* Puts the next tokens that do more than pass time at the front of `tokens`, in order of time, and their number,
 * which may be 0, in `handed_out`. False at the end. */
bool rdna_tokenize(struct rdna_tokenizer *tokenizer);

struct rdna_stamp {
    uint64_t cycles, realtime; /* 0 where it has none */
    bool packets_lost;
};

struct rdna_stamp rdna_read_stamp(enum amdgpu_isa isa, uint64_t word);

#endif
