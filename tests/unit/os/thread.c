#define _GNU_SOURCE /* pthread_setattr_default_np */
#include "os/thread.h"

#include "unit.h"

enum { STACK_OF_MACOS = 512 << 10, DEEP_BYTES = 4 << 20, PAGE_BYTES = 4096 };

/* Goes down page by page, so that a stack which is too small ends in a fault. */
static size_t count_pages_of_deep_frame(void)
{
    volatile char frame[DEEP_BYTES];
    size_t count = 0;
    for (size_t end = DEEP_BYTES; end > 0; end -= PAGE_BYTES) {
        frame[end - 1] = 1;
        count += (size_t)frame[end - 1];
    }
    return count;
}

static void *go_deep(void *count)
{
    *(size_t *)count = count_pages_of_deep_frame();
    return NULL;
}

static void a_thread_has_a_deep_stack_where_the_default_is_small(void **state)
{
    (void)state;
#ifdef __GLIBC__
    pthread_attr_t small;
    assert_int_equal(pthread_attr_init(&small), 0);
    assert_int_equal(pthread_attr_setstacksize(&small, STACK_OF_MACOS), 0);
    assert_int_equal(pthread_setattr_default_np(&small), 0);
    pthread_attr_destroy(&small);
#endif
    pthread_t thread;
    size_t count = 0;
    assert_true(thread_start(&thread, go_deep, &count));
    pthread_join(thread, NULL);
    assert_int_equal(count, DEEP_BYTES / PAGE_BYTES);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_thread_has_a_deep_stack_where_the_default_is_small)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
