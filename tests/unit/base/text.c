#include "base/text.h"
#include "text/csv_read.h"
#include "text/json_write.h"

#include "unit.h"

static void cleaning_keeps_only_printable_utf8(void **state)
{
    (void)state;
    char text[] = "a\tb\033\x7f|\xc3\xa9\xf0\x9f\x99\x82|\xc2\x9b|\xc0\xaf|\xed\xa0\x80|\xe2\x82";
    text_clean(text, strlen(text));
    assert_string_equal(text, "a b??"
                              "|\xc3\xa9\xf0\x9f\x99\x82|??"
                              "|??"
                              "|???"
                              "|??");
}

static void numbers_are_taken_whole_or_not_at_all(void **state)
{
    (void)state;
    uint64_t value;
    assert_true(text_to_u64("18446744073709551615", &value) && value == UINT64_MAX);
    assert_true(text_to_u64("0XfF", &value) && value == 255);
    assert_true(text_to_u64("010", &value) && value == 10);
    static const char *const bad[] = {"", "0x", "-1", " 1", "1 ", "1f", "18446744073709551616"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(text_to_u64(bad[i], &value));
}

static void numbers_as_spreadsheets_show_them(void **state)
{
    (void)state;
    uint64_t value;
    static const char *const good[] = {"1234000",   "+1234000.0", "1,234,000",    "1.234.000,00",
                                       "1 234 000", "1'234'000",  "1,234,000.00", "1\u00a0234\u00a0000"};
    for (size_t i = 0; i < COUNT_OF(good); i++)
        assert_true(csv_whole_number(good[i], &value) && value == 1234000);
    assert_true(csv_whole_number("-1,000", &value) && (int64_t)value == -1000);
    static const char *const bad[] = {
        "",        "1.5",     "0.000",     "1234.000", "1,23",
        "1,234,0", "1.2E+06", "1,234.567", "1.",       "1,000,000,000,000,000,000,000,000"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_false(csv_whole_number(bad[i], &value));
}

static void csv_lines_and_fields(void **state)
{
    (void)state;
    char text[] = "1, \"a, \"\"b\"\"\" ,\"c \"d\" e\",\r\n\"cut\rlast", *rest = text, *fields[4];
    bool cut;
    assert_int_equal(csv_split(csv_next_line(&rest), ',', fields, COUNT_OF(fields), &cut), 4);
    assert_string_equal(fields[1], "a, \"b\"");
    assert_string_equal(fields[2], "c \"d\" e");
    assert_string_equal(fields[3], "");
    assert_false(cut);
    csv_split(csv_next_line(&rest), ',', fields, COUNT_OF(fields), &cut);
    assert_true(cut);
    assert_string_equal(csv_next_line(&rest), "last");
    assert_null(csv_next_line(&rest));
}

static void output_of_extremes_and_formulas(void **state)
{
    (void)state;
    struct out out = {0};
    out_i64(&out, INT64_MIN);
    out_csv_text(&out, " =a\"");
    out_u64(&out, UINT64_MAX);
    assert_string_equal(out_string(&out), "-9223372036854775808\"' =a\"\"\"18446744073709551615");
    out_free(&out);
}

static bool refuse(void *calls, const char *bytes, size_t length)
{
    (void)bytes;
    *(size_t *)calls += length > 0;
    return false;
}

static void a_failed_write_is_the_last(void **state)
{
    (void)state;
    size_t calls = 0;
    struct out out = {.write = refuse, .user = &calls};
    out_repeat(&out, 'x', 1 << 20);
    assert_false(out_flush(&out));
    assert_int_equal(calls, 1);
    out_free(&out);
}

static void json_escapes_and_commas(void **state)
{
    (void)state;
    struct out out = {0};
    struct json_writer json = {.out = &out};
    jw_object(&json, NULL);
    jw_strings(&json, "a", (const char *[]){"\"\\\n\1\xff", NULL}, 2);
    jw_i64(&json, "b", -1);
    jw_end_object(&json);
    assert_string_equal(out_string(&out), "{\"a\":[\"\\\"\\\\\\n\\u0001\\ufffd\",null],\"b\":-1}");
    out_free(&out);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(cleaning_keeps_only_printable_utf8),
        cmocka_unit_test(numbers_are_taken_whole_or_not_at_all),
        cmocka_unit_test(numbers_as_spreadsheets_show_them),
        cmocka_unit_test(csv_lines_and_fields),
        cmocka_unit_test(output_of_extremes_and_formulas),
        cmocka_unit_test(a_failed_write_is_the_last),
        cmocka_unit_test(json_escapes_and_commas),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
