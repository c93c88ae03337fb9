#include "model/packed.h"

#include "base/array.h"

/* Vectors compare 32-bit numbers much faster than 64-bit ones, and most values lie that near the first. */
static ALWAYS_INLINE void find_bounds(const int64_t *values, size_t count, int64_t *low, int64_t *high)
{
    const uint64_t origin = (uint64_t)values[0] - (UINT64_C(1) << 31);
    uint64_t all = 0;
    uint32_t least = UINT32_MAX, most = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t offset = (uint64_t)values[i] - origin;
        all |= offset;
        least = MIN(least, (uint32_t)offset);
        most = MAX(most, (uint32_t)offset);
    }
    *low = (int64_t)(origin + least);
    *high = (int64_t)(origin + most);
    if (all <= UINT32_MAX)
        return;
    *low = *high = values[0];
    for (size_t i = 0; i < count; i++) {
        *low = MIN(*low, values[i]);
        *high = MAX(*high, values[i]);
    }
}

static ALWAYS_INLINE struct packed_column plan(const int64_t *values, size_t count)
{
    packed_word lanes = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < count / PACKED_LANES; i++)
        lanes |= ((const packed_word *)values)[i] ^ (uint64_t)values[0];
    uint64_t changing = lanes[0] | lanes[1] | lanes[2] | lanes[3];
    if (!changing)
        return (struct packed_column){.base = values[0]};
    int64_t low, high;
    find_bounds(values, count, &low, &high);
    int shift = __builtin_ctzll(changing), width = 64 - __builtin_clzll((uint64_t)high - (uint64_t)low) - shift;
    return (struct packed_column){.base = low, .width = (uint8_t)width, .shift = (uint8_t)shift};
}

static ALWAYS_INLINE void packed_write_loop(const int64_t *values, size_t count, struct packed_column *result,
                                            packed_word *words, size_t *word_count)
{
    struct packed_column column = plan(values, count);
    column.first_word = (uint16_t)*word_count;
    *result = column;
    if (column.width == 0)
        return;
    packed_word *to = words + *word_count, word = {0};
    unsigned filled = 0;
    for (size_t i = 0; i < count / PACKED_LANES; i++) {
        packed_word stored = (((const packed_word *)values)[i] - (uint64_t)column.base) >> column.shift;
        word |= stored << filled;
        filled += column.width;
        if (filled >= 64) {
            *to++ = word;
            filled -= 64;
            word = stored >> 1 >> (column.width - filled - 1);
        }
    }
    if (filled > 0)
        *to++ = word;
    *word_count = (size_t)(to - words);
}

DEFINE_WITH_VECTORS(packed_write,
                    (const int64_t *values, size_t count, struct packed_column *column, packed_word *words,
                     size_t *word_count),
                    (values, count, column, words, word_count));
