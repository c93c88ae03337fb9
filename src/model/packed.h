/* A column of up to 256 integers in as few bits as their range needs: one that never changes takes none.
 *
 * Value i is in lane i % 4 of a run of 4-lane words, so that one vector shift packs or unpacks four values. */
#ifndef MODEL_PACKED_H
#define MODEL_PACKED_H

#include "model/vectors.h"

enum { PACKED_MAX_VALUES = 256, PACKED_LANES = 4 };

typedef uint64_t packed_word __attribute__((vector_size(PACKED_LANES * 8), aligned(8), may_alias));

/* A value is `base` plus `width` stored bits, moved left by `shift`. */
struct packed_column {
    int64_t base;
    uint16_t first_word;
    uint8_t width, shift;
};

/* Packs `count` values, a multiple of PACKED_LANES, after the `*word_count` words that are there, and adds to that. It
 * takes at most a word for each PACKED_LANES values. */
void packed_write(const int64_t *values, size_t count, struct packed_column *column, packed_word *words,
                  size_t *word_count);

/* `first` is a multiple of PACKED_LANES, and `count` is rounded up to one. Reads one word past the column. */
static ALWAYS_INLINE void packed_read(struct packed_column column, const packed_word *words, size_t first, size_t count,
                                      int64_t *values)
{
    packed_word *to = (packed_word *)values;
    size_t steps = (count + PACKED_LANES - 1) / PACKED_LANES;
    if (column.width == 0) {
        for (size_t i = 0; i < steps; i++)
            to[i] = (packed_word){0} + (uint64_t)column.base;
        return;
    }
    uint64_t mask = UINT64_MAX >> (64 - column.width);
    words += column.first_word;
    for (size_t i = 0, bit = first / PACKED_LANES * column.width; i < steps; i++, bit += column.width) {
        packed_word stored = words[bit / 64] >> bit % 64 | words[bit / 64 + 1] << 1 << (63 - bit % 64);
        to[i] = ((stored & mask) << column.shift) + (uint64_t)column.base;
    }
}

static inline int64_t packed_value(struct packed_column column, const packed_word *words, size_t index)
{
    int64_t values[PACKED_LANES];
    packed_read(column, words, index - index % PACKED_LANES, 1, values);
    return values[index % PACKED_LANES];
}

/* No value is further above the base than this. */
static inline uint64_t packed_reach(struct packed_column column)
{
    return column.width ? UINT64_MAX >> (64 - column.width) << column.shift : 0;
}

#endif
