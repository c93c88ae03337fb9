#include "os/atomic_file.h"
#include "os/folder.h"
#include "os/text_input.h"

#include <signal.h>
#include <sys/resource.h>

#include "unit.h"

enum { LARGE = 300000 };

static void a_window_slides_seeks_and_survives_a_shrinking_file(void **state)
{
    (void)state;
    static uint8_t bytes[LARGE];
    uint64_t seed = 1;
    for (size_t i = 0; i < LARGE; i++)
        bytes[i] = (uint8_t)(unit_random(&seed) | 1);
    struct unit_file file = unit_write_file(bytes, LARGE);
    struct window window;
    assert_true(window_open(&window, input_of_file(file.path), NULL));
    for (size_t at = 0; at < LARGE; at += 1000, window.at += 1000) {
        assert_true(window_fill(&window, 1000) >= 1000);
        assert_int_equal(window_offset(&window), at);
        assert_memory_equal(window.at, bytes + at, 1000);
    }
    assert_int_equal(window_fill(&window, 1), 0);
    assert_memory_equal(window.end, (uint8_t[WINDOW_PADDING]){0}, WINDOW_PADDING);
    assert_int_equal(truncate(file.path, 20), 0);
    window_seek(&window, 15);
    assert_int_equal(window_fill(&window, 1000), 5);
    assert_int_equal(window.at[0], bytes[15]);
    window_close(&window);
    unlink(file.path);
}

static void assert_holds(const char *path, const char *expected)
{
    size_t length;
    char *text = input_read_text(input_of_file(path), LARGE, &length, NULL);
    assert_string_equal(text, expected);
    free(text);
}

static void text_loses_its_mark_and_has_a_limit(void **state)
{
    (void)state;
    struct unit_file file = unit_write_file("\xef\xbb\xbfone", 6);
    size_t length;
    assert_holds(file.path, "one");
    assert_null(input_read_text(input_of_file(file.path), 2, &length, NULL));
    assert_null(input_read_text(input_of_file("/dev/zero"), LARGE, &length, NULL));
    unlink(file.path);
}

static void a_file_is_replaced_whole_or_not_at_all(void **state)
{
    (void)state;
    struct unit_file old = unit_write_file("old", 3);
    struct atomic_file file;
    assert_true(atomic_file_open(&file, old.path, NULL));
    out_repeat(&file.out, 'x', LARGE);
    atomic_file_abandon(&file);
    assert_holds(old.path, "old");

    struct rlimit usual;
    getrlimit(RLIMIT_FSIZE, &usual);
    signal(SIGXFSZ, SIG_IGN);
    assert_true(atomic_file_open(&file, old.path, NULL));
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){1000, usual.rlim_max});
    out_repeat(&file.out, 'x', LARGE);
    bool committed = atomic_file_commit(&file, false, NULL);
    setrlimit(RLIMIT_FSIZE, &usual);
    assert_false(committed);
    assert_holds(old.path, "old");

    assert_true(atomic_file_open(&file, old.path, NULL));
    out_text(&file.out, "new");
    assert_true(atomic_file_commit(&file, false, NULL));
    assert_holds(old.path, "new");
    unlink(old.path);
}

static void parents_of_paths(void **state)
{
    (void)state;
    static const char *const cases[][2] = {{"a/b", "a"}, {"a", "."}, {"/a", "/"}, {".", "./.."}, {"a/..", "a/../.."}};
    struct arena arena = {0};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(path_parent(&arena, cases[i][0]), cases[i][1]);
    assert_string_equal(path_join(&arena, "/", "a"), "/a");
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_window_slides_seeks_and_survives_a_shrinking_file),
        cmocka_unit_test(text_loses_its_mark_and_has_a_limit),
        cmocka_unit_test(a_file_is_replaced_whole_or_not_at_all),
        cmocka_unit_test(parents_of_paths),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
