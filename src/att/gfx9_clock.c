#include "att/gfx9_clock.h"

#include "att/gfx9_tokens.h"

/* Finds the first TIME token or reset from `*offset` on. Returns 0 if there is none. */
static uint64_t find_time_or_reset(const struct window *window, uint64_t *offset)
{
    uint8_t beyond[1024 + GFX9_MAX_TOKEN_BYTES] = {0};
    const uint8_t *at = window->buffer + (*offset - window->buffer_offset), *end = window->end;
    for (;;) {
        for (size_t size; at + (size = gfx9_token_bytes(*at)) <= end; at += size, *offset += size)
            if (bits(*at, 0, 3) == GFX9_TIME || gfx9_is_misc(load16(at), GFX9_TIME_RESET))
                return load64(at);
        at = beyond;
        end = at + file_read_at(window->descriptor, beyond, sizeof beyond - GFX9_MAX_TOKEN_BYTES, *offset);
        if (at + gfx9_token_bytes(*at) > end)
            return 0;
    }
}

int64_t gfx9_clock_correction(struct gfx9_clock *clock, const struct window *window, uint64_t word, uint64_t offset,
                              int64_t now)
{
    if (offset == clock->spent_offset)
        return -gfx9_token_delta(word);
    if (bits(word, 0, 3) == GFX9_TIME)
        return 0;
    offset += gfx9_token_bytes(word);
    uint64_t found = find_time_or_reset(window, &offset);
    clock->spent_offset = offset;
    if (bits(found, 0, 3) != GFX9_TIME)
        return 0;
    int64_t counter = (int64_t)(found >> 16);
    if (!clock->has_base)
        clock->base = counter - now + 4;
    clock->has_base = true;
    return counter > clock->base ? ((counter - clock->base) & ~INT64_C(3)) - now : 0;
}
