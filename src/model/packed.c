#include "model/packed.h"

#include "base/array.h"

static ALWAYS_INLINE struct packed_column plan(const int64_t *values, size_t count)
{
    uint64_t changing = 0;
    for (size_t i = 0; i < count; i++)
        changing |= (uint64_t)(values[i] ^ values[0]);
    if (!changing)
        return (struct packed_column){.base = values[0]};
    int64_t low = values[0], high = values[0];
    for (size_t i = 0; i < count; i++) {
        low = MIN(low, values[i]);
        high = MAX(high, values[i]);
    }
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
