/* What array_sort() uses in WebAssembly. There the C library's qsort() is slow, and from about 11 million items on it
 * never ends. */
#ifndef BASE_SORT_H
#define BASE_SORT_H

#include <stdbool.h>
#include <stddef.h>

typedef int sort_compare_fn(const void *left, const void *right);

/* Equal items keep their order. False, with nothing changed, if there is no memory for half of the items. */
bool sort_by_merging(void *items, size_t count, size_t item_size, sort_compare_fn *compare);
/* Slower, but it needs no memory. */
void sort_in_place(void *items, size_t count, size_t item_size, sort_compare_fn *compare);

#endif
