/* The tokens of a gfx9 stream. They are 1 to 4 halfwords; bits 0-3 are the type and fix the length. */
#ifndef GPU_DECODE_GFX9_TOKENS_H
#define GPU_DECODE_GFX9_TOKENS_H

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
/* The bits that tell a MISC token and its kind. */
enum { GFX9_MISC_BITS = 0xe00f, GFX9_MISC_KIND_LOW = 13 };

/* An ISSUE token has one of these, in two bits, for each slot of a SIMD. */
enum gfx9_status { GFX9_NO_STATUS, GFX9_STALLS, GFX9_ISSUES, GFX9_IMMEDIATE };
enum { GFX9_ISSUE_SIMD_LOW = 5, GFX9_ISSUE_STATUS_LOW = 8 };

enum { GFX9_SIMDS = 4, GFX9_SLOTS = 10, GFX9_TICK_CYCLES = 4, GFX9_MAX_TOKEN_BYTES = 8 };

static inline size_t gfx9_token_bytes(uint64_t word)
{
    static const uint8_t bytes[16] = {
        [GFX9_MISC] = 2,       [GFX9_TIME] = 8,       [GFX9_REG] = 8,      [GFX9_WAVE_START] = 4,
        [GFX9_WAVE_ALLOC] = 2, [GFX9_REG_CS] = 6,     [GFX9_WAVE_END] = 2, [GFX9_EVENT] = 2,
        [GFX9_EVENT_CS] = 2,   [GFX9_EVENT_GFX1] = 2, [GFX9_INST] = 2,     [GFX9_INST_PC] = 8,
        [GFX9_SHADERDATA] = 6, [GFX9_ISSUE] = 4,      [GFX9_PERF] = 8,     [GFX9_REG_CS_PRIV] = 6,
    };
    return bytes[word & 15];
}

/* What the token adds to the clock before it happens. */
static inline uint32_t gfx9_token_ticks(uint64_t word)
{
    return bits(word, 4, bits(word, 0, 3) == GFX9_MISC ? 11 : 4);
}

static inline bool gfx9_is_misc(uint64_t word, enum gfx9_misc_kind kind)
{
    return (word & GFX9_MISC_BITS) == kind << GFX9_MISC_KIND_LOW;
}

static inline bool gfx9_sets_clock(uint64_t word)
{
    return bits(word, 0, 3) == GFX9_TIME || gfx9_is_misc(word, GFX9_TIME_RESET);
}

#endif
