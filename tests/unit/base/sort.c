#include "base/sort.h"

#include "base/array.h"

#include <string.h>

#include "unit.h"

enum { MOST_ITEMS = 300 };

struct item {
    uint32_t key, first_place;
    uint32_t unused; /* so that its size is no power of two */
};

static int by_key(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    return COMPARE(a->key, b->key);
}

static int by_key_then_first_place(const void *left, const void *right)
{
    const struct item *a = left, *b = right;
    return a->key != b->key ? by_key(a, b) : COMPARE(a->first_place, b->first_place);
}

static void both_sorts_give_the_order_of_qsort_and_merging_keeps_equal_items_in_theirs(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (uint32_t count = 0; count <= MOST_ITEMS; count++) {
        struct item expected[MOST_ITEMS] = {0}, merged[MOST_ITEMS], in_place[MOST_ITEMS];
        uint32_t distinct_keys = 1 + unit_random(&seed) % (2 * count + 1);
        for (uint32_t i = 0; i < count; i++)
            expected[i] = (struct item){.key = unit_random(&seed) % distinct_keys, .first_place = i};
        memcpy(merged, expected, sizeof expected);
        memcpy(in_place, expected, sizeof expected);

        qsort(expected, count, sizeof *expected, by_key_then_first_place);
        assert_true(sort_by_merging(merged, count, sizeof *merged, by_key));
        sort_in_place(in_place, count, sizeof *in_place, by_key_then_first_place);
        assert_memory_equal(merged, expected, sizeof expected);
        assert_memory_equal(in_place, expected, sizeof expected);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_sorts_give_the_order_of_qsort_and_merging_keeps_equal_items_in_theirs),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
