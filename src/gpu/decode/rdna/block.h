/* Turning an RDNA stream into blocks of timed tokens. */
#ifndef GPU_DECODE_RDNA_BLOCK_H
#define GPU_DECODE_RDNA_BLOCK_H

#include "gpu/decode/rdna/scout.h"
#include "gpu/decode/source.h"

struct rdna_token {
    uint64_t word; /* its first 64 bits; what follows a shorter token is not masked off */
    int64_t time;
};

enum { RDNA_HELD_TOKENS = 64 };

/* The tokens that do more than pass time, in order of time. */
struct rdna_block {
    struct att_source_status found;
    size_t count;
    struct rdna_token tokens[RDNA_HELD_TOKENS + RDNA_BLOCK_BYTES + 2]; /* none that is kept is below a byte */
};

struct rdna_tokenizer {
    struct att_source *source;
    enum amdgpu_isa isa;
    const struct rdna_shape *shapes;
    const struct rdna_step *steps; /* NULL on the plain path */
    int64_t clock;
    bool odd_nibble; /* the next token starts in the upper half of the window's first byte */
    bool in_extension;
    bool gave_up;
    size_t held_count;
    struct rdna_token held[RDNA_HELD_TOKENS]; /* for the next block */
    uint8_t shifted[RDNA_BLOCK_BYTES + sizeof(uint64_t)];
    struct rdna_trail trails[RDNA_SCOUTS];
};

/* The source stands at the header. */
void rdna_tokenizer_init(struct rdna_tokenizer *tokenizer, struct att_source *source, enum amdgpu_isa isa);
/* As a pipeline's `make`, with an rdna_tokenizer and an rdna_block. */
bool rdna_make_block(void *maker, void *made);

#endif
