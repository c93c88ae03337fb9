#include "base/array.h"

#include "base/sort.h"

#include <stdint.h>
#include <string.h>

bool array_grow(void *items_field, size_t *capacity, size_t needed, size_t item_size)
{
    if (needed > SIZE_MAX / 2 / item_size)
        return false;
    size_t grown = MAX(needed, MAX(*capacity * 2, 8));
    void *items;
    memcpy(&items, items_field, sizeof items);
    items = realloc(items, grown * item_size);
    if (!items)
        return false;
    memcpy(items_field, &items, sizeof items);
    *capacity = grown;
    return true;
}

bool array_append(void *items_field, size_t *count, size_t *capacity, const void *from, size_t added, size_t item_size)
{
    if (added == 0)
        return true;
    if (*count + added > *capacity && !array_grow(items_field, capacity, *count + added, item_size))
        return false;
    char *items;
    memcpy(&items, items_field, sizeof items);
    memcpy(items + *count * item_size, from, added * item_size);
    *count += added;
    return true;
}

void array_drop_front(void *items, size_t *count, size_t dropped, size_t item_size)
{
    if (dropped == 0)
        return;
    *count -= dropped;
    memmove(items, (char *)items + dropped * item_size, *count * item_size);
}

void array_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *))
{
    if (count < 2)
        return;
#ifdef __wasm__
    if (!sort_by_merging(items, count, item_size, compare))
        sort_in_place(items, count, item_size, compare);
#else
    qsort(items, count, item_size, compare);
#endif
}
