/* What a new row in families.def or formats.def must keep to. */
#include "api/families.h"
#include "api/formats.h"
#include "family/viewer.h"

#include "unit.h"

static void each_family_is_whole_and_has_its_own_kind_and_name(void **state)
{
    (void)state;
    for (size_t i = 0; i < family_count(); i++) {
        const struct trace_family *family = family_at(i);
        assert_true(family->title && family->expected && family->inputs_help && family->tables_help);
        assert_true(family->recognises && family->open && family->close && family->list_files);
        assert_true(family->dump && family->viewer && family->viewer->load);
        for (size_t earlier = 0; earlier < i; earlier++) {
            assert_int_not_equal(family_at(earlier)->kind, family->kind);
            assert_string_not_equal(family_at(earlier)->name, family->name);
        }
    }
}

/* Of two with one number or one name, only the first could be found. */
static void assert_can_be_found(const struct export_format *format)
{
    assert_ptr_equal(format_numbered(format->number), format);
    assert_int_equal(tks_export_format_named(format->name, NULL), format->number);
}

static void each_format_has_its_own_number_and_name(void **state)
{
    (void)state;
#define FORMAT(name)                                                                                                   \
    extern const struct export_format name;                                                                            \
    assert_can_be_found(&(name));
#include "api/formats.def"
    for (size_t i = 0; i < family_count(); i++)
        for (const struct export_format *const *own = family_at(i)->formats; own && *own; own++)
            assert_can_be_found(*own);
}

static void a_format_is_named_in_any_case(void **state)
{
    (void)state;
    tks_error error;
    assert_int_equal(tks_export_format_named("SQLite", &error), TKS_EXPORT_SQLITE);
    assert_int_equal(tks_export_format_named("pdf", &error), 0);
    assert_int_equal(error.status, TKS_ERROR_ARGUMENT);
    assert_non_null(strstr(error.message, "format must be perfetto, sqlite"));
    assert_int_equal(tks_export_format_named("HTML", &error), 0);
    assert_non_null(strstr(error.message, "Run `tickscope export PATH --format html"));
    assert_int_equal(tks_export_format_named(NULL, NULL), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_family_is_whole_and_has_its_own_kind_and_name),
        cmocka_unit_test(each_format_has_its_own_number_and_name),
        cmocka_unit_test(a_format_is_named_in_any_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
