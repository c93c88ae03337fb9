#include "os/text_input.h"

#include <string.h>

#include "unit.h"

struct bytes {
    const char *data;
    size_t size;
};

#define BYTES(literal)                                                                                                 \
    {                                                                                                                  \
        literal, sizeof(literal) - 1                                                                                   \
    }

static char *read_text(struct bytes bytes, tks_error *error)
{
    size_t length;
    return input_read_text(input_of_memory("saved", bytes.data, bytes.size), 100, &length, error);
}

static void a_mark_names_the_encoding(void **state)
{
    (void)state;
    /* A letter each of one, two and four bytes in UTF-8. */
    static const struct bytes forms[] = {
        BYTES("z\xc3\xa9\xf0\x9f\x99\x82"),
        BYTES("\xef\xbb\xbfz\xc3\xa9\xf0\x9f\x99\x82"),
        BYTES("\xff\xfez\0\xe9\0\x3d\xd8\x42\xde"),
        BYTES("\xfe\xff\0z\0\xe9\xd8\x3d\xde\x42"),
        BYTES("\xff\xfe\0\0z\0\0\0\xe9\0\0\0\x42\xf6\x01\0"),
        BYTES("\0\0\xfe\xff\0\0\0z\0\0\0\xe9\0\x01\xf6\x42"),
    };
    for (size_t i = 0; i < COUNT_OF(forms); i++) {
        char *text = read_text(forms[i], NULL);
        assert_string_equal(text, forms[0].data);
        free(text);
    }
}

static void a_mark_alone_is_empty_and_a_stray_byte_is_passed_on(void **state)
{
    (void)state;
    char *empty = read_text((struct bytes)BYTES("\xff\xfe"), NULL);
    char *latin = read_text((struct bytes)BYTES("Gr\xf6\xdf"), NULL);
    assert_string_equal(empty, "");
    assert_string_equal(latin, "Gr\xf6\xdf");
    free(empty);
    free(latin);
}

static void other_text_gets_a_message_that_says_why(void **state)
{
    (void)state;
    static const struct {
        struct bytes bytes;
        const char *message;
    } cases[] = {
        {BYTES("z\0y\0"), "saved is not text: it has a zero byte at offset 1. Save it as UTF-8"},
        {BYTES("\0z\0y"), "at offset 0. Save it as UTF-8; UTF-16 needs a byte-order mark"},
        {BYTES("\xff\xfez\0y"), "UTF-16LE by its byte-order mark, but is cut short in a character at offset 4"},
        {BYTES("\xff\xfez\0\x42\xdey\0"), "UTF-16LE by its byte-order mark, but has an invalid character at offset 4"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        tks_error error;
        assert_null(read_text(cases[i].bytes, &error));
        assert_int_equal(error.status, TKS_ERROR_INPUT);
        assert_non_null(strstr(error.message, cases[i].message));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mark_names_the_encoding),
        cmocka_unit_test(a_mark_alone_is_empty_and_a_stray_byte_is_passed_on),
        cmocka_unit_test(other_text_gets_a_message_that_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
