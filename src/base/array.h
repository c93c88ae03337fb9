/* Growable arrays. Zeroed is empty; free(array.items) ends one. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define COUNT_OF(fixed) (sizeof(fixed) / sizeof((fixed)[0]))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
/* -1, 0 or 1, for sorting. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

#define ARRAY(type)                                                                                                    \
    struct {                                                                                                           \
        type *items;                                                                                                   \
        size_t count, capacity;                                                                                        \
    }

/* These return false when memory runs out, and leave the array as it was. */
#define ARRAY_RESERVE(array, needed)                                                                                   \
    ((needed) <= (array)->capacity || array_grow(&(array)->items, &(array)->capacity, (needed), sizeof *(array)->items))
#define ARRAY_PUSH(array, ...)                                                                                         \
    (ARRAY_RESERVE(array, (array)->count + 1) && ((array)->items[(array)->count] = (__VA_ARGS__), ++(array)->count))
#define ARRAY_APPEND(array, from, added)                                                                               \
    array_append(&(array)->items, &(array)->count, &(array)->capacity, (from), (added), sizeof *(array)->items)

#define ARRAY_LAST(array) (&(array)->items[(array)->count - 1])
#define ARRAY_DROP_FRONT(array, dropped)                                                                               \
    array_drop_front((array)->items, &(array)->count, (dropped), sizeof *(array)->items)
#define ARRAY_SORT(array, compare) array_sort((array)->items, (array)->count, sizeof *(array)->items, compare)

bool array_grow(void *items_field, size_t *capacity, size_t needed, size_t item_size);
bool array_append(void *items_field, size_t *count, size_t *capacity, const void *from, size_t added, size_t item_size);
void array_drop_front(void *items, size_t *count, size_t dropped, size_t item_size);
void array_sort(void *items, size_t count, size_t item_size, int (*compare)(const void *, const void *));

/* Sets `result` to the first index below `count` at which `is_before`, an expression of `i`, is false. */
#define PARTITION_POINT(result, count, i, is_before)                                                                   \
    do {                                                                                                               \
        size_t low_ = 0, high_ = (count);                                                                              \
        while (low_ < high_) {                                                                                         \
            size_t i = low_ + (high_ - low_) / 2;                                                                      \
            if (is_before)                                                                                             \
                low_ = (i) + 1;                                                                                        \
            else                                                                                                       \
                high_ = (i);                                                                                           \
        }                                                                                                              \
        (result) = low_;                                                                                               \
    } while (0)

#endif
