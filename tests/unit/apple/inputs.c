/* A pass gives the same from a file, a part of one, memory and an archive's member. The trace is synthetic. */
#include "apple/cpu_trace/files.h"
#include "base/text.h"

#include "input_forms.h"

/* The records fill several reads. The codes in the trace follow them, so that only looking ahead finds those. */
enum { RECORDS = 5000, NAMED_IN_TRACE = 0x21000000, NAMED_BY_USER = 0x21000004, CPU_FILE_GAP = 16324 };

static const char manifest[] = "{\"Synthetic\": true}";

static void add_chunk(struct out *trace, uint64_t tag, const void *payload, size_t size)
{
    out_bytes(trace, (uint64_t[]){tag, size}, 16);
    out_bytes(trace, payload, size);
    out_repeat(trace, 0, -size % 8);
}

static int write_trace(void **state)
{
    static const char codes[] = "0x21000000 IN_TRACE\n";
    static struct out trace;
    struct out records = {0}, cpu_file = {0};
    out_repeat(&records, 0, 8);
    for (uint64_t i = 0; i < RECORDS; i++) {
        tks_kdebug_record record = {.timestamp = 0x100 + i, .tid = 7, .debugid = NAMED_IN_TRACE};
        out_bytes(&records, &record, sizeof record);
    }
    out_text(&cpu_file, "{\"Key\": \"manifest.json\"}");
    out_repeat(&cpu_file, 0, CPU_FILE_GAP);
    out_text(&cpu_file, manifest);

    add_chunk(&trace, 0x55aa0300, (uint32_t[]){125, 3, 0x100, 0, 1753350000, 0, 0, 0, 0, 1}, 40);
    add_chunk(&trace, 0x1e00, records.text.items, records.text.count);
    add_chunk(&trace, TAG_CPU_TRACE_FILE, cpu_file.text.items, cpu_file.text.count);
    add_chunk(&trace, TAG_CODES, codes, strlen(codes));
    out_free(&records);
    out_free(&cpu_file);
    *state = &trace;
    return trace.failed;
}

static int free_trace(void **state)
{
    out_free(*state);
    return 0;
}

/* Reads the rest, which must be in order. */
static size_t count_records(tks_kdebug *pass)
{
    size_t count = 0;
    while (kdebug_next_batch(pass)) {
        assert_string_equal(tks_kdebug_event_name(pass, NAMED_IN_TRACE), "IN_TRACE");
        for (size_t i = 0; i < pass->count; i++, count++)
            assert_int_equal(pass->records[i].timestamp, 0x100 + count);
    }
    assert_true(kdebug_ok(&pass->source));
    return count;
}

static void records_codes_and_cpu_trace_files(void **state)
{
    const struct out *bytes = *state;
    for (enum input_form form = 0; form < INPUT_FORMS; form++) {
        struct held_input trace, codes;
        hold_input(&trace, form, "renamed", bytes->text.items, bytes->text.count);
        hold_text(&codes, form, "trace.codes", "0x21000004 BY_USER");
        assert_true(kdebug_is_trace(trace.input, NULL));
        assert_false(kdebug_is_trace(codes.input, NULL));
        struct kdebug_location location = {.input = &trace.input, .codes = &codes.input};
        tks_kdebug *pass = kdebug_pass_open(location, &(tks_kdebug_options){0}, NULL);
        assert_non_null(pass);
        struct cpu_files files = {0};
        pass->on_chunk = cpu_files_take_chunk;
        pass->hook_user = &files;
        assert_int_equal(count_records(pass), RECORDS);
        assert_string_equal(tks_kdebug_event_name(pass, NAMED_BY_USER), "BY_USER");

        cpu_files_finish(&files, pass);
        assert_int_equal(files.list.count, 1);
        assert_int_equal(files.list.items[0].size, strlen(manifest));
        char content[sizeof manifest] = {0};
        assert_true(cpu_file_read(&files, files.list.items, 0, content, strlen(manifest), &pass->source));
        assert_string_equal(content, manifest);
        cpu_files_free(&files);
        tks_kdebug_close(pass);
        release_input(&trace);
        release_input(&codes);
    }
}

static void note_warning(void *user, const tks_warning *warning)
{
    out_format(user, "%s\n", warning->message);
}

static void a_cut_trace_ends_where_its_input_does(void **state)
{
    enum { FIRST_RECORD_AT = 80, WHOLE_RECORDS = 10, CUT_AT = FIRST_RECORD_AT + WHOLE_RECORDS * 64 + 63 };
    const struct out *bytes = *state;
    for (enum input_form form = 0; form < INPUT_FORMS; form++) {
        struct held_input trace;
        struct out warnings = {0};
        hold_input(&trace, form, "cut.ktrace", bytes->text.items, CUT_AT);
        tks_kdebug_options options = {.on_warning = note_warning, .user = &warnings};
        tks_kdebug *pass = kdebug_pass_open((struct kdebug_location){.input = &trace.input}, &options, NULL);
        assert_non_null(pass);
        size_t count = 0;
        while (kdebug_next_batch(pass))
            count += pass->count;
        assert_int_equal(count, WHOLE_RECORDS);
        assert_true(text_starts(out_string(&warnings), "cut.ktrace: the file is cut off at offset 783,"));
        tks_kdebug_close(pass);
        out_free(&warnings);
        release_input(&trace);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(records_codes_and_cpu_trace_files),
        cmocka_unit_test(a_cut_trace_ends_where_its_input_does),
    };
    return cmocka_run_group_tests(tests, write_trace, free_trace);
}
