/* The hand-written JSON cursor against YAJL. */
#include "text/json_cursor.h"
#include "base/text.h"
#include "text/json_read.h"

#include "unit.h"

static const char document[] =
    "{\"a\": [1, -2.5e+3, true, null, {}, []], \"text\": \"q\\\"\\\\ \\/ \\u00e9 \\ud83d\\ude00\\tend\",\n"
    " \"\": {\"deep\": [[\"]\", \"}\"]]}, \"number\": 18446744073709551615}";

struct found {
    char text[64];
    uint64_t number;
};

static enum json_verdict collect(void *user, const struct json_item *item, tks_error *error)
{
    (void)error;
    struct found *found = user;
    if (json_at(item, "text") && item->kind == JSON_IS_STRING)
        text_clean(memcpy(found->text, item->text, strlen(item->text)), strlen(item->text));
    if (json_at(item, "number"))
        found->number = (uint64_t)item->integer;
    return JSON_GO_ON;
}

static bool read_with_yajl(const char *text, struct found *found)
{
    struct unit_file file = unit_write_file(text, strlen(text));
    bool ok = json_read(input_of_file(file.path), 0, collect, found, NULL);
    unlink(file.path);
    return ok;
}

static bool read_with_cursor(const char *text, struct found *found)
{
    struct json_cursor json = {.at = text, .end = text + strlen(text)};
    JC_EACH(&json, "{}")
    {
        struct json_span key = jc_key(&json);
        if (span_is(key, "text"))
            span_decode(jc_string(&json), found->text);
        else if (span_is(key, "number"))
            found->number = jc_number(&json, UINT64_MAX);
        else
            jc_skip(&json);
    }
    return jc_finish(&json);
}

static void both_read_the_same_values(void **state)
{
    (void)state;
    struct found ours = {0}, theirs = {0};
    assert_true(read_with_cursor(document, &ours) && read_with_yajl(document, &theirs));
    assert_string_equal(ours.text, theirs.text);
    assert_true(ours.number == UINT64_MAX && theirs.number == UINT64_MAX);
}

static void both_refuse_every_cut_and_every_lost_mark(void **state)
{
    (void)state;
    for (size_t at = 1; at < sizeof document - 1; at++) {
        char text[sizeof document] = {0};
        struct found ignored = {0};
        memcpy(text, document, at);
        assert_false(read_with_cursor(text, &ignored));
        if (!strchr("{}[],:", document[at]))
            continue;
        memcpy(text, document, sizeof document);
        text[at] = ' ';
        assert_int_equal(read_with_cursor(text, &ignored), read_with_yajl(text, &ignored));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(both_read_the_same_values),
        cmocka_unit_test(both_refuse_every_cut_and_every_lost_mark),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
