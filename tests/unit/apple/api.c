/* What the iterators of kdebug.h promise, on a small synthetic trace that arrives a few bytes at a time. */
#include "base/out.h"
#include "base/text.h"
#include "tickscope/tickscope.h"

#include "unit.h"

enum { RECORDS = 4, CLOSE = 0x040c0018, EXIT = 0x040c0004 };

static const tks_kdebug_record written[RECORDS] = {
    {.timestamp = 0x100, .tid = 7, .debugid = CLOSE | TKS_KDEBUG_START, .arguments = {3}},
    {.timestamp = 0x103, .tid = 7, .debugid = CLOSE | TKS_KDEBUG_END, .arguments = {9}, .cpu = 1},
    {.timestamp = 0x104, .tid = 8, .debugid = 0x21000000},
    {.timestamp = 0x105, .tid = 7, .debugid = EXIT | TKS_KDEBUG_START, .arguments = {1}},
};

struct stream {
    struct out bytes;
    size_t record_ends[RECORDS], chunk_ends[8], chunk_count;
    size_t at, end, step, cut_warnings;
    bool fails_at_end;
};

static void add_chunk(struct stream *stream, uint64_t tag, const void *payload, size_t size)
{
    out_bytes(&stream->bytes, (uint64_t[]){tag, size}, 16);
    out_bytes(&stream->bytes, payload, size);
    stream->chunk_ends[stream->chunk_count++] = stream->bytes.text.count;
    out_repeat(&stream->bytes, 0, -size % 8);
    stream->end = stream->bytes.text.count;
}

static void add_records(struct stream *stream, size_t first)
{
    uint8_t payload[8 + 2 * sizeof *written] = {0};
    memcpy(payload + 8, &written[first], 2 * sizeof *written);
    add_chunk(stream, 0x1e00, payload, sizeof payload);
    stream->record_ends[first] = stream->end - sizeof *written;
    stream->record_ends[first + 1] = stream->end;
}

static int write_stream(void **state)
{
    static struct stream stream;
    static const char events[] = "{\"Events\": [{\"cm\": 0, \"pid\": 70}]}", texts[] = "{\"StringIndex\": {\"hi\": 0}}";
    stream = (struct stream){.step = 1};
    add_chunk(&stream, 0x55aa0300, (uint32_t[]){125, 3, 0x100, 0, 1753350000, 0, 0, 0, 0, 1}, 40);
    add_chunk(&stream, 0x1d00, "\7\0\0\0\0\0\0\0F\0\0\0demo\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0", 32);
    add_records(&stream, 0);
    add_chunk(&stream, 0x8011, events, strlen(events));
    add_records(&stream, 2);
    add_chunk(&stream, 0x8012, texts, strlen(texts));
    *state = &stream;
    return stream.bytes.failed;
}

static int free_stream(void **state)
{
    out_free(&((struct stream *)*state)->bytes);
    return 0;
}

static ptrdiff_t read_some(void *user, void *bytes, size_t capacity)
{
    struct stream *stream = user;
    size_t size = MIN(MIN(capacity, stream->step), stream->end - stream->at);
    memcpy(bytes, stream->bytes.text.items + stream->at, size);
    stream->at += size;
    return size == 0 && stream->fails_at_end ? -1 : (ptrdiff_t)size;
}

static void count_cuts(void *user, const tks_warning *warning)
{
    ((struct stream *)user)->cut_warnings += text_equal(warning->code, "TRUNCATED");
}

static tks_kdebug *open_stream(struct stream *stream, tks_kdebug_options options)
{
    options.size = sizeof options;
    options.user = stream;
    options.on_warning = count_cuts;
    stream->at = stream->cut_warnings = 0;
    tks_kdebug *pass = tks_kdebug_open_stream(read_some, stream, &options, NULL);
    assert_non_null(pass);
    return pass;
}

static void a_record_comes_as_soon_as_it_is_whole(void **state)
{
    struct stream *stream = *state;
    tks_kdebug *pass = open_stream(stream, (tks_kdebug_options){0});
    const tks_kdebug_record *records;
    size_t count;
    for (size_t i = 0; i < RECORDS; i++) {
        assert_int_equal(tks_kdebug_next_records(pass, &records, &count, NULL), TKS_OK);
        assert_int_equal(count, 1);
        assert_memory_equal(records, &written[i], sizeof *written);
        assert_int_equal(stream->at, stream->record_ends[i]);
    }
    tks_kdebug_close(pass);
}

static void a_cut_anywhere_gives_the_whole_records(void **state)
{
    struct stream *stream = *state;
    stream->step = 37;
    for (; stream->end >= 4; stream->end--) {
        tks_kdebug *pass = open_stream(stream, (tks_kdebug_options){0});
        const tks_kdebug_record *records;
        size_t total = 0, whole = 0, count;
        do {
            assert_int_equal(tks_kdebug_next_records(pass, &records, &count, NULL), TKS_OK);
            total += count;
        } while (count > 0);
        bool is_between_chunks = false;
        for (size_t i = 0; i < stream->chunk_count; i++)
            is_between_chunks |= stream->end - stream->chunk_ends[i] <= -stream->chunk_ends[i] % 8;
        while (whole < RECORDS && stream->record_ends[whole] <= stream->end)
            whole++;
        assert_int_equal(total, whole);
        assert_int_equal(stream->cut_warnings, !is_between_chunks);
        tks_kdebug_close(pass);
    }
}

static void events_come_before_a_failure(void **state)
{
    struct stream *stream = *state;
    stream->fails_at_end = true;
    tks_kdebug *pass = open_stream(stream, (tks_kdebug_options){.all = true, .process = "demo"});
    const tks_kdebug_event *event;
    assert_int_equal(tks_kdebug_next_event(pass, &event, NULL), TKS_OK);
    assert_string_equal(event->text, "close(3), errno: EBADF(9)");
    assert_int_equal(event->last->cpu, 1);
    assert_string_equal(tks_kdebug_event_name(pass, event->first->debugid), "BSC_sys_close");
    assert_int_equal(tks_kdebug_next_event(pass, &event, NULL), TKS_OK);
    assert_string_equal(event->text, "exit(1)");
    assert_null(event->last);
    tks_error error;
    assert_int_equal(tks_kdebug_next_event(pass, &event, &error), TKS_ERROR_IO);
    assert_null(event);
    assert_int_equal(error.status, TKS_ERROR_IO);
    tks_kdebug_close(pass);
}

static void logs_names_and_times(void **state)
{
    tks_kdebug *pass = open_stream(*state, (tks_kdebug_options){0});
    const tks_kdebug_log *log;
    assert_int_equal(tks_kdebug_next_log(pass, &log, NULL), TKS_OK);
    assert_string_equal(log->message, "hi");
    assert_string_equal(log->process, "");
    assert_int_equal(tks_kdebug_next_log(pass, &log, NULL), TKS_OK);
    assert_null(log);

    int32_t pid;
    assert_string_equal(tks_kdebug_process_of(pass, 7, &pid), "demo");
    assert_int_equal(pid, 70);
    assert_null(tks_kdebug_process_of(pass, 8, &pid));
    uint64_t nanoseconds;
    assert_true(tks_kdebug_nanoseconds(pass, UINT64_C(3) << 56, &nanoseconds));
    assert_int_equal(nanoseconds, UINT64_C(125) << 56);
    int64_t microseconds;
    assert_true(tks_kdebug_wall_time(pass, 0x100 - 1, &microseconds));
    assert_int_equal(microseconds, INT64_C(1753350000000000) - 1);
    tks_kdebug_close(pass);
}

static void wrong_arguments(void **state)
{
    tks_error error;
    assert_null(tks_kdebug_open(NULL, NULL, &error));
    assert_int_equal(error.status, TKS_ERROR_ARGUMENT);
    tks_kdebug *pass = open_stream(*state, (tks_kdebug_options){0});
    tks_kdebug_report_options options = {.size = sizeof options, .kind = TKS_KDEBUG_TRACES, .format = TKS_KDEBUG_CSV};
    assert_int_equal(tks_kdebug_report(pass, &options, NULL, NULL, NULL), TKS_ERROR_ARGUMENT);
    tks_kdebug_close(pass);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, write_stream, free_stream)

int main(void)
{
    const struct CMUnitTest tests[] = {TEST(a_record_comes_as_soon_as_it_is_whole),
                                       TEST(a_cut_anywhere_gives_the_whole_records), TEST(events_come_before_a_failure),
                                       TEST(logs_names_and_times), TEST(wrong_arguments)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
