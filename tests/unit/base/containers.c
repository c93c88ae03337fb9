#include "base/map.h"
#include "os/parallel.h"

#include <stdatomic.h>
#include <string.h>

#include "unit.h"

enum { MANY = 5000, LEAD = 3, LAST_WANTED = 700 };

static void a_map_keeps_its_keys_in_place_as_it_grows(void **state)
{
    (void)state;
    static const void *keys[MANY];
    struct map map = {0};
    for (size_t i = 0; i < MANY; i++) {
        struct map_entry *entry = map_put(&map, &i, sizeof i);
        assert_null(entry->value);
        keys[i] = entry->key;
        entry->value = &keys[i];
    }
    for (size_t i = 0; i < MANY; i++) {
        assert_ptr_equal(map_get(&map, &i, sizeof i), &keys[i]);
        assert_ptr_equal(map_put(&map, &i, sizeof i)->key, keys[i]);
        assert_null(map_get(&map, &i, sizeof i - 1));
    }
    assert_int_equal(map.count, MANY);
    map_free(&map);
}

static void an_arena_gives_zeroed_aligned_memory(void **state)
{
    (void)state;
    static const char zeros[40000];
    struct arena arena = {0};
    for (size_t size = 1; size < sizeof zeros; size = 3 * size + 1) {
        void *bytes = arena_alloc(&arena, size);
        assert_int_equal((uintptr_t)bytes % 8, 0);
        assert_memory_equal(bytes, zeros, size);
        memset(bytes, 1, size);
    }
    assert_null(arena_alloc(&arena, SIZE_MAX - 2));
    arena_free(&arena);
}

static void an_array_that_cannot_grow_stays_as_it_was(void **state)
{
    (void)state;
    ARRAY(int) numbers = {0};
    assert_true(ARRAY_APPEND(&numbers, ((int[]){1, 3, 5}), 3));
    assert_false(ARRAY_RESERVE(&numbers, SIZE_MAX / 2));
    ARRAY_DROP_FRONT(&numbers, 1);
    assert_int_equal(numbers.count, 2);
    assert_memory_equal(numbers.items, ((int[]){3, 5}), 2 * sizeof(int));
    free(numbers.items);
}

static void warnings_are_cleaned_and_neither_repeat_nor_pile_up(void **state)
{
    (void)state;
    struct warnings warnings = {0};
    for (int i = 0; i < MANY; i++)
        warn(&warnings, "CUT", "\033%d", i / 2);
    assert_int_equal(warnings.list.count, 1001);
    assert_string_equal(warnings.list.items[999]->message, "?999");
    assert_string_equal(warnings.list.items[1000]->code, "TOO_MANY");
    warnings_free(&warnings);
}

struct counts {
    atomic_size_t begun, collected;
    atomic_bool out_of_order;
};

static void work(void *context, size_t index)
{
    struct counts *counts = context;
    counts->begun++;
    if (index >= counts->collected + LEAD)
        counts->out_of_order = true;
}

static bool collect(void *context, size_t index)
{
    struct counts *counts = context;
    if (index != counts->collected++)
        counts->out_of_order = true;
    return index != LAST_WANTED;
}

static void jobs_are_collected_in_order_and_can_be_stopped(void **state)
{
    (void)state;
    for (unsigned threads = 1; threads <= 8; threads *= 2) {
        struct counts counts = {0};
        assert_true(parallel_run(&(struct parallel_jobs){MANY, threads, LEAD, &counts, work, collect, NULL}));
        assert_false(counts.out_of_order);
        assert_int_equal(counts.begun, counts.collected);
        assert_in_range(counts.begun, LAST_WANTED + 1, LAST_WANTED + LEAD);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_map_keeps_its_keys_in_place_as_it_grows),
        cmocka_unit_test(an_arena_gives_zeroed_aligned_memory),
        cmocka_unit_test(an_array_that_cannot_grow_stays_as_it_was),
        cmocka_unit_test(warnings_are_cleaned_and_neither_repeat_nor_pile_up),
        cmocka_unit_test(jobs_are_collected_in_order_and_can_be_stopped),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
