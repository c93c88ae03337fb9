#include "base/sort.h"

#include <stdlib.h>
#include <string.h>

struct order {
    size_t item_size;
    sort_compare_fn *compare;
};

/* `spare` has room for half of the items. */
static void merge_sort(struct order order, char *items, size_t count, char *spare)
{
    if (count < 2)
        return;
    size_t size = order.item_size, left_count = count / 2;
    char *right = items + left_count * size;
    merge_sort(order, items, left_count, spare);
    merge_sort(order, right, count - left_count, spare);
    /* Most of what we sort is nearly in order already. */
    if (order.compare(right - size, right) <= 0)
        return;
    memcpy(spare, items, left_count * size);
    const char *left = spare, *left_end = spare + left_count * size, *right_end = items + count * size;
    for (char *to = items; left < left_end; to += size) {
        if (right < right_end && order.compare(left, right) > 0) {
            memcpy(to, right, size);
            right += size;
        } else {
            memcpy(to, left, size);
            left += size;
        }
    }
}

bool sort_by_merging(void *items, size_t count, size_t item_size, sort_compare_fn *compare)
{
    char *spare = malloc((count / 2 + 1) * item_size);
    if (!spare)
        return false;
    merge_sort((struct order){item_size, compare}, items, count, spare);
    free(spare);
    return true;
}

static void swap(char *a, char *b, size_t size)
{
    for (size_t i = 0; i < size; i++) {
        char kept = a[i];
        a[i] = b[i];
        b[i] = kept;
    }
}

/* Lets an item sink in a heap of `count` items, whose largest is the first. */
static void sink(struct order order, char *heap, size_t count, size_t place)
{
    size_t size = order.item_size;
    while (place < count / 2) {
        size_t child = 2 * place + 1;
        if (child + 1 < count && order.compare(heap + child * size, heap + (child + 1) * size) < 0)
            child++;
        if (order.compare(heap + place * size, heap + child * size) >= 0)
            return;
        swap(heap + place * size, heap + child * size, size);
        place = child;
    }
}

void sort_in_place(void *items, size_t count, size_t item_size, sort_compare_fn *compare)
{
    struct order order = {item_size, compare};
    char *heap = items;
    for (size_t place = count / 2; place > 0; place--)
        sink(order, heap, count, place - 1);
    for (size_t left = count; left > 1; left--) {
        swap(heap, heap + (left - 1) * item_size, item_size);
        sink(order, heap, left - 1, 0);
    }
}
