/* The hand-written scan of rows must give what YAJL gives. */
#include "text/json_read.h"
#include "base/out.h"

#include "unit.h"

struct reading {
    bool wants_rows;
    struct out numbers; /* "1 2 ;3 ;" */
};

static enum json_verdict visit(void *user, const struct json_item *item, tks_error *error)
{
    (void)error;
    struct reading *reading = user;
    if (item->kind == JSON_IS_ARRAY && json_at(item, "rows") && reading->wants_rows)
        return JSON_ROWS;
    for (size_t i = 0; item->kind == JSON_IS_ROW && i < item->row_length; i++)
        out_format(&reading->numbers, "%lld ", (long long)item->row[i]);
    if (item->kind == JSON_IS_INTEGER && !(item->depth == 3 && item->path[2].index >= JSON_MAX_ROW))
        out_format(&reading->numbers, "%lld ", (long long)item->integer);
    if (item->depth == 2 && (item->kind == JSON_IS_ROW || item->kind == JSON_IS_END))
        out_format(&reading->numbers, "#%zu;", item->path[1].index);
    return JSON_GO_ON;
}

static bool read_text(const char *text, size_t length, struct reading *reading, tks_error *error)
{
    struct unit_file file = unit_write_file(text, length);
    bool ok = json_read(input_of_file(file.path), 0, visit, reading, error);
    unlink(file.path);
    return ok;
}

static bool both_ways_agree(const char *text, size_t length)
{
    struct reading scanned = {.wants_rows = true}, parsed = {0};
    bool ok = read_text(text, length, &parsed, NULL);
    assert_int_equal(read_text(text, length, &scanned, NULL), ok);
    /* Of a row that is cut, only YAJL's way gives the first numbers. */
    if (ok)
        assert_string_equal(out_string(&scanned.numbers), out_string(&parsed.numbers));
    else
        assert_memory_equal(out_string(&scanned.numbers), out_string(&parsed.numbers), scanned.numbers.text.count);
    out_free(&scanned.numbers);
    out_free(&parsed.numbers);
    return ok;
}

/* One time in `odd_one_in`, something that the scan leaves to YAJL. */
static void write_rows(struct out *out, uint64_t seed, unsigned count, unsigned odd_one_in)
{
    static const char *const oddities[] = {"-5", "9223372036854775807", "7 ", "1,2,3,4,5,6,7,8,9,1,2,3,4,5,6,7,8"};
    static const char *const spaces[] = {"", "", "", " ", "\r\n\t"};
    out_text(out, "{\"name\": \"[[0],\", \"rows\": [");
    for (unsigned row = 0; row < count; row++) {
        out_format(out, "%s%s[", row ? "," : "", spaces[unit_random(&seed) % COUNT_OF(spaces)]);
        for (unsigned left = 1 + unit_random(&seed) % 6; left-- > 0;) {
            uint32_t choice = unit_random(&seed);
            out_text(out, spaces[choice % COUNT_OF(spaces)]);
            if (unit_random(&seed) % odd_one_in == 0)
                out_text(out, oddities[choice % COUNT_OF(oddities)]);
            else
                out_u64(out, seed >> (5 + choice % 59));
            out_char(out, left ? ',' : ']');
        }
    }
    out_text(out, "], \"after\": 1}");
}

static void rows_across_several_windows(void **state)
{
    (void)state;
    for (unsigned odd_one_in = 10; odd_one_in <= 1000000; odd_one_in *= 10) {
        struct out text = {0};
        write_rows(&text, odd_one_in, 8000, odd_one_in);
        assert_true(both_ways_agree(text.text.items, text.text.count));
        out_free(&text);
    }
}

static void a_cut_at_any_byte_is_an_error(void **state)
{
    (void)state;
    struct out text = {0};
    write_rows(&text, 1, 5, 1000);
    for (size_t length = 0; length < text.text.count; length++)
        assert_false(both_ways_agree(text.text.items, length));
    out_free(&text);
}

static void what_is_no_row_of_whole_numbers_is_refused(void **state)
{
    (void)state;
    static const char *const rows[] = {"[01]",  "[1.5]", "[1e3]", "[null]",
                                       "[[1]]", "7",     "[1,]",  "[99999999999999999999]"};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct out text = {0};
        struct reading reading = {.wants_rows = true};
        out_format(&text, "{\"rows\": [[4],%s,[5]]}", rows[i]);
        assert_false(read_text(text.text.items, text.text.count, &reading, NULL));
        assert_string_equal(out_string(&reading.numbers), "4 #0;");
        out_free(&reading.numbers);
        out_free(&text);
    }
}

static enum json_verdict skip_rows(void *user, const struct json_item *item, tks_error *error)
{
    (void)error;
    struct reading *reading = user;
    if (item->kind == JSON_IS_INTEGER && item->depth == 1)
        out_format(&reading->numbers, "%s=%lld ", item->path[0].key, (long long)item->integer);
    return reading->wants_rows && json_at(item, "rows") ? JSON_SKIP : JSON_GO_ON;
}

/* Any one byte of a valid text is changed to any other that means something. */
static void skipping_accepts_what_yajl_accepts(void **state)
{
    (void)state;
    static const char valid[] = "{\"rows\":[[107,[[10,0],[3,0]]], [ 1 ,[ [20] ] ],5,[[[[[6]]]]],[7]],\"after\":1}";
    size_t accepted = 0, refused = 0;
    for (size_t at = 0; at + 1 < sizeof valid; at++) {
        for (const char *letter = "[],01 -.\"}"; *letter; letter++) {
            char text[sizeof valid];
            ((char *)memcpy(text, valid, sizeof valid))[at] = *letter;
            struct unit_file file = unit_write_file(text, sizeof text - 1);
            struct reading skipped = {.wants_rows = true}, parsed = {0};
            bool ok = json_read(input_of_file(file.path), 0, skip_rows, &parsed, NULL);
            assert_int_equal(json_read(input_of_file(file.path), 0, skip_rows, &skipped, NULL), ok);
            assert_string_equal(out_string(&skipped.numbers), out_string(&parsed.numbers));
            ++*(ok ? &accepted : &refused);
            unlink(file.path);
            out_free(&skipped.numbers);
            out_free(&parsed.numbers);
        }
    }
    assert_true(accepted > 100 && refused > 100);
}

static void deep_nesting_is_refused(void **state)
{
    (void)state;
    static char text[100000];
    tks_error error;
    assert_false(read_text(memset(text, '[', sizeof text), sizeof text, &(struct reading){0}, &error));
    assert_non_null(strstr(error.message, "nested too deeply"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(rows_across_several_windows),
        cmocka_unit_test(a_cut_at_any_byte_is_an_error),
        cmocka_unit_test(what_is_no_row_of_whole_numbers_is_refused),
        cmocka_unit_test(skipping_accepts_what_yajl_accepts),
        cmocka_unit_test(deep_nesting_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
