#include "att/gfx9_tokens.h"

/* Tokens come in no predictable order, so the tokenizer has no branches: it looks at every halfword, with a small
 * automaton that knows how many are left of the current token. A state is 8 times that number, and a row holds the
 * next state for each, so that a step is one shift. */
#define ROW(halfwords) (8u * ((halfwords)-1) | 0u << 8 | 8u << 16 | 16u << 24)

static const uint32_t rows[16] = {
    [GFX9_MISC] = ROW(1),       [GFX9_TIME] = ROW(4),       [GFX9_REG] = ROW(4),      [GFX9_WAVE_START] = ROW(2),
    [GFX9_WAVE_ALLOC] = ROW(1), [GFX9_REG_CS] = ROW(3),     [GFX9_WAVE_END] = ROW(1), [GFX9_EVENT] = ROW(1),
    [GFX9_EVENT_CS] = ROW(1),   [GFX9_EVENT_GFX1] = ROW(1), [GFX9_INST] = ROW(1),     [GFX9_INST_PC] = ROW(4),
    [GFX9_SHADERDATA] = ROW(3), [GFX9_ISSUE] = ROW(2),      [GFX9_PERF] = ROW(4),     [GFX9_REG_CS_PRIV] = ROW(3),
};

static const uint16_t delta_masks[16] = {0xff0, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16, 16};

enum { TYPE_AND_KIND = 0xe00f };

void gfx9_tokenize(const uint8_t *bytes, size_t size, struct gfx9_block *block)
{
    size_t count = 0;
    uint32_t state = 0, clock = 0;
    for (size_t offset = 0; offset < size; offset += 2) {
        uint32_t half = load16(bytes + offset), type = half & 15;
        uint32_t starts = (state & 31) == 0;
        clock += (half & delta_masks[type] & -starts) << 8;
        block->tokens[count] = clock | (uint32_t)offset;
        count += starts & ((half & TYPE_AND_KIND) != 0);
        state = rows[type] >> (state & 31);
    }
    block->count = count;
    block->bytes = size + (state & 31) / 4;
    block->cycles = gfx9_token_cycles(clock);
}

size_t gfx9_token_bytes(uint64_t word)
{
    return 2 + (rows[word & 15] & 31) / 4;
}

int64_t gfx9_token_delta(uint64_t word)
{
    return (int64_t)(word & delta_masks[word & 15]) / 4;
}
