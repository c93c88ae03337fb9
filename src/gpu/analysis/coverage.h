/* When a pipe was busy: separate stretches in order of time, which say quickly how much of any window they cover. */
#ifndef GPU_ANALYSIS_COVERAGE_H
#define GPU_ANALYSIS_COVERAGE_H

#include "base/array.h"

#include <stdint.h>

struct stretch {
    int64_t end;
    int64_t covered; /* by it and all before it */
};

typedef ARRAY(struct stretch) coverage;

/* These three return false when memory runs out. Clearing leaves an empty first stretch, which the rest rely on. */
bool coverage_clear(coverage *busy);
bool coverage_unite(coverage *result, const coverage *a, const coverage *b);

/* Adds work that arrives at `time`, and waits for its turn if the pipe is still busy then. */
static inline bool coverage_queue(coverage *busy, int64_t time, int64_t cycles)
{
    struct stretch *last = ARRAY_LAST(busy), added = {MAX(time, last->end) + cycles, last->covered + cycles};
    if (time > last->end)
        return cycles == 0 || ARRAY_PUSH(busy, added);
    *last = added;
    return true;
}

/* The index of the first stretch after `from` that ends after `time`, or the count. */
size_t coverage_seek(const coverage *busy, size_t from, int64_t time);

/* The busy cycles before `time`. `*cursor` starts as 1, and serves times that do not fall. */
static inline int64_t coverage_before(const coverage *busy, size_t *cursor, int64_t time)
{
    const struct stretch *items = busy->items;
    if (*cursor < busy->count && items[*cursor].end <= time)
        *cursor = coverage_seek(busy, *cursor, time);
    int64_t whole = items[*cursor - 1].covered;
    return *cursor < busy->count ? MAX(items[*cursor].covered - (items[*cursor].end - time), whole) : whole;
}

#endif
