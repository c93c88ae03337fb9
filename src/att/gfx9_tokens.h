/* Splitting a gfx9 stream into tokens. They are 1 to 4 halfwords; bits 0-3 are the type and fix the length. */
#ifndef ATT_GFX9_TOKENS_H
#define ATT_GFX9_TOKENS_H

#include "base/bytes.h"

#include <stdbool.h>
#include <stddef.h>

enum gfx9_type {
    GFX9_MISC,
    GFX9_TIME,
    GFX9_REG,
    GFX9_WAVE_START,
    GFX9_WAVE_ALLOC,
    GFX9_REG_CS,
    GFX9_WAVE_END,
    GFX9_EVENT,
    GFX9_EVENT_CS,
    GFX9_EVENT_GFX1,
    GFX9_INST,
    GFX9_INST_PC,
    GFX9_SHADERDATA,
    GFX9_ISSUE,
    GFX9_PERF,
    GFX9_REG_CS_PRIV,
};

enum gfx9_misc_kind { GFX9_TIME_PASSES, GFX9_TIME_RESET, GFX9_PACKETS_LOST, GFX9_CONTEXT_SAVE = 6 };

enum { GFX9_MAX_TOKEN_BYTES = 8, GFX9_BLOCK_BYTES = 4096 };

/* A token's place in its block and the cycles since the block began, packed so that one addition moves both. */
typedef uint32_t gfx9_token;

static inline size_t gfx9_token_offset(gfx9_token token)
{
    return token & 0xfff;
}

static inline int64_t gfx9_token_cycles(gfx9_token token)
{
    return (int64_t)(token >> 12) * 4;
}

struct gfx9_block {
    gfx9_token tokens[GFX9_BLOCK_BYTES / 2 + 1]; /* all but those that only pass time */
    size_t count;
    size_t bytes; /* to the end of its last token */
    int64_t cycles;
};

/* Takes the tokens that start in the first `size` bytes, an even number up to GFX9_BLOCK_BYTES. */
void gfx9_tokenize(const uint8_t *bytes, size_t size, struct gfx9_block *block);

size_t gfx9_token_bytes(uint64_t word);
/* What the token adds to the clock before it happens. */
int64_t gfx9_token_delta(uint64_t word);

static inline bool gfx9_is_misc(uint64_t word, enum gfx9_misc_kind kind)
{
    return bits(word, 0, 3) == GFX9_MISC && bits(word, 13, 15) == kind;
}

#endif
