#include "gpu/decode/gfx9/clock.h"

#include "gpu/decode/gfx9/tokens.h"

/* Finds the first TIME token or reset from `*offset` on. Returns 0 if there is none. */
static uint64_t find_time_or_reset(struct att_source *source, uint64_t *offset)
{
    for (;;) {
        const uint8_t *at;
        size_t left = att_source_look_ahead(source, *offset, GFX9_MAX_TOKEN_BYTES, &at);
        if (left < gfx9_token_bytes(*at))
            return 0;
        for (size_t size; (size = gfx9_token_bytes(*at)) <= left; at += size, left -= size, *offset += size)
            if (gfx9_sets_clock(load16(at)))
                return load64(at);
    }
}

void gfx9_clock_correct(struct gfx9_clock *clock, struct att_source *source, uint64_t word, uint64_t offset)
{
    if (offset == clock->spent_offset) {
        clock->now -= GFX9_TICK_CYCLES * gfx9_token_ticks(word);
        return;
    }
    if (bits(word, 0, 3) == GFX9_TIME)
        return;
    offset += gfx9_token_bytes(word);
    uint64_t found = find_time_or_reset(source, &offset);
    clock->spent_offset = offset;
    if (bits(found, 0, 3) != GFX9_TIME)
        return;
    int64_t counter = (int64_t)(found >> 16);
    if (!clock->has_base)
        clock->base = counter - clock->now + GFX9_TICK_CYCLES;
    clock->has_base = true;
    if (counter > clock->base)
        clock->now = (counter - clock->base) / GFX9_TICK_CYCLES * GFX9_TICK_CYCLES;
}
