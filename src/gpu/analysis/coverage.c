#include "gpu/analysis/coverage.h"

enum { NEAR = 8 };

bool coverage_clear(coverage *busy)
{
    busy->count = 0;
    return ARRAY_PUSH(busy, (struct stretch){INT64_MIN, 0});
}

static int64_t begin_of(const coverage *busy, size_t index)
{
    const struct stretch *stretch = &busy->items[index];
    return index < busy->count ? stretch->end - (stretch->covered - stretch[-1].covered) : INT64_MAX;
}

bool coverage_unite(coverage *result, const coverage *a, const coverage *b)
{
    if (!coverage_clear(result) || !ARRAY_RESERVE(result, a->count + b->count))
        return false;
    struct stretch *last = result->items;
    for (size_t i = 1, k = 1; i < a->count || k < b->count;) {
        int64_t a_begin = begin_of(a, i), b_begin = begin_of(b, k), begin = MIN(a_begin, b_begin);
        int64_t end = a_begin <= b_begin ? a->items[i++].end : b->items[k++].end;
        struct stretch added = {MAX(end, last->end), last->covered + MAX(end - MAX(begin, last->end), 0)};
        last += begin > last->end;
        *last = added;
    }
    result->count = (size_t)(last + 1 - result->items);
    return true;
}

size_t coverage_seek(const coverage *busy, size_t from, int64_t time)
{
    const struct stretch *rest = busy->items + from + 1;
    size_t left = busy->count - from - 1, found = 0;
    if (left > NEAR && rest[NEAR].end > time) {
        for (size_t i = 0; i < NEAR; i++)
            found += rest[i].end <= time;
        return from + 1 + found;
    }
    size_t reach = NEAR;
    while (reach < left && rest[reach].end <= time)
        reach *= 4;
    PARTITION_POINT(found, MIN(reach, left), i, rest[i].end <= time);
    return from + 1 + found;
}
