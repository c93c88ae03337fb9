#include "os/pipeline.h"
#include "base/array.h"
#include "os/parallel.h"

#include "unit.h"

#include <pthread.h>

enum { BLOCKS = 5000 };

struct stages {
    pthread_t caller;
    size_t last, stop_at;
    size_t made, made_elsewhere; /* the maker's */
    size_t taken, faults;        /* the taker's */
};

static bool make(void *maker, void *block)
{
    struct stages *stages = maker;
    stages->made_elsewhere += !pthread_equal(pthread_self(), stages->caller);
    *(size_t *)block = stages->made;
    return stages->made++ < stages->last;
}

static bool take(void *taker, const void *block)
{
    struct stages *stages = taker;
    stages->faults += *(const size_t *)block != stages->taken || !pthread_equal(pthread_self(), stages->caller);
    return stages->taken++ != stages->stop_at;
}

static struct stages run(size_t last, size_t stop_at, unsigned spare)
{
    struct stages stages = {pthread_self(), last, .stop_at = stop_at};
    atomic_uint spare_threads = spare;
    assert_true(pipeline_run(&(struct pipeline){sizeof(size_t), make, &stages, take, &stages, &spare_threads}));
    assert_int_equal(spare_threads, spare);
    assert_int_equal(stages.faults, 0);
    assert_int_equal(stages.taken, MIN(last, stop_at) + 1);
    return stages;
}

static void only_a_long_run_borrows_a_spare_thread(void **state)
{
    (void)state;
    assert_int_equal(run(BLOCKS, SIZE_MAX, 0).made_elsewhere, 0);
    assert_int_equal(run(3, SIZE_MAX, 1).made_elsewhere, 0);
    assert_in_range(run(BLOCKS, SIZE_MAX, 1).made_elsewhere, BLOCKS - 100, BLOCKS);
}

static void it_can_end_or_be_stopped_at_any_block(void **state)
{
    (void)state;
    for (size_t at = 0; at < 150; at++) {
        assert_int_equal(run(at, SIZE_MAX, 1).made, at + 1);
        assert_in_range(run(BLOCKS, at, 1).made, at + 1, at + 100);
    }
}

static void do_nothing(void *context, size_t index)
{
    (void)context;
    (void)index;
}

static bool go_on(void *context, size_t index)
{
    do_nothing(context, index);
    return true;
}

static void note_spare(void *context, size_t index)
{
    (void)index;
    atomic_uint *counts = context;
    counts[1] = atomic_load(&counts[0]);
}

static void threads_without_a_job_become_spare(void **state)
{
    (void)state;
    atomic_uint counts[2] = {0, 0};
    assert_true(parallel_run(&(struct parallel_jobs){1, 4, 4, counts, note_spare, go_on, &counts[0]}));
    assert_int_equal(counts[1], 3);
    counts[0] = 0;
    assert_true(parallel_run(&(struct parallel_jobs){100, 4, 4, NULL, do_nothing, go_on, &counts[0]}));
    assert_int_equal(counts[0], 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_long_run_borrows_a_spare_thread),
        cmocka_unit_test(it_can_end_or_be_stopped_at_any_block),
        cmocka_unit_test(threads_without_a_job_become_spare),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
