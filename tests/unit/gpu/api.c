/* What the public headers promise, on a synthetic ui_output folder: one wave of two records in each engine. */
#include "tickscope/tickscope.h"

#include <stdatomic.h>
#include <stdio.h>
#include <string.h>

#include "unit.h"

enum { ENGINES = 6 };

static char folder[] = "/tmp/tickscope-unit-XXXXXX";

/* Writes the file of an engine, or with -1 the listing. No text removes it. */
static void put_file(int engine, const char *text)
{
    char path[80];
    snprintf(path, sizeof path, engine < 0 ? "%s/code.json" : "%s/se%d_sm2_sl3_wv0.json", folder, engine);
    FILE *file = text ? fopen(path, "w") : NULL;
    assert_true(file ? fputs(text, file) >= 0 && fclose(file) == 0 : unlink(path) == 0);
}

static int make_folder(void **state)
{
    (void)state;
    assert_non_null(mkdtemp(folder));
    put_file(-1, "{\"code\": [[\"; _Z1kv\", 0, 0, \"\", 1, 256], [\"s_nop 0\", 0, 1, \"k.hip:7\", 1, 256]]}");
    for (int engine = 0; engine < ENGINES; engine++)
        put_file(engine, "{\"wave\": {\"begin\": 10, \"cu\": 1, \"end\": 50, \"timeline\": [[2, 40]],"
                         "\"instructions\": [[12, 9, 3, 4, 1], [20, 9, 0, 5, 1]]}}");
    return 0;
}

static int remove_folder(void **state)
{
    (void)state;
    for (int engine = -1; engine < ENGINES; engine++)
        put_file(engine, NULL);
    return rmdir(folder);
}

static tks_trace *open_folder(tks_options options)
{
    options.size = sizeof options;
    options.threads = 3;
    tks_trace *trace = tks_open(folder, &options, NULL);
    assert_non_null(trace);
    return trace;
}

static struct seen {
    tks_trace *trace;
    atomic_uint begun, freed, pieces, spans, strange;
    unsigned ended, engines_wanted;
    uint64_t records;
} seen;

static bool begin_engine(void *user, const tks_gpu_engine *engine, void **state)
{
    seen.strange += *state != user || engine->dispatch != tks_gpu_dispatch_at(seen.trace, 0);
    seen.begun++;
    return true;
}

static bool take_piece(void *state, const tks_gpu_piece *piece)
{
    (void)state;
    const tks_gpu_instruction *instruction = tks_gpu_instruction_at(seen.trace, piece->records[1].instruction);
    seen.strange += !(piece->first && piece->last && piece->complete && piece->simd == 2 && piece->slot == 3 &&
                      piece->end == 50 && piece->records[1].time == 20 && instruction->source->line == 7 &&
                      strcmp(instruction->function->name, "k()") == 0);
    seen.pieces++;
    seen.spans += (unsigned)piece->span_count;
    return true;
}

static bool end_engine(void *user, const tks_gpu_engine *engine, void *state)
{
    seen.strange += state != user || engine->number != seen.ended;
    return ++seen.ended != seen.engines_wanted;
}

static bool end_dispatch(void *user, const tks_gpu_summary *summary)
{
    (void)user;
    seen.records = summary->records;
    return true;
}

static void free_state(void *state)
{
    (void)state;
    seen.freed++;
}

static tks_status visit(tks_trace *trace, unsigned flags, unsigned engines_wanted)
{
    seen = (struct seen){.trace = trace, .engines_wanted = engines_wanted};
    tks_gpu_visitor visitor = {.size = sizeof visitor,
                               .user = &seen,
                               .flags = flags,
                               .begin_engine = begin_engine,
                               .piece = take_piece,
                               .end_engine = end_engine,
                               .end_dispatch = end_dispatch,
                               .free_state = free_state};
    tks_status status = tks_gpu_read(trace, &visitor, NULL);
    assert_int_equal(seen.strange, 0);
    assert_int_equal(seen.freed, seen.begun);
    return status;
}

static void a_read_can_be_stopped_and_done_again(void **state)
{
    (void)state;
    tks_trace *trace = open_folder((tks_options){0});
    assert_int_equal(visit(trace, 0, 2), TKS_ERROR_STOPPED);
    assert_true(seen.ended == 2 && seen.records == 0 && seen.spans == 0);
    assert_int_equal(visit(trace, TKS_GPU_WANT_SPANS, 0), TKS_OK);
    assert_true(seen.pieces == ENGINES && seen.spans == ENGINES && seen.records == 2 * ENGINES);
    assert_null(tks_gpu_instruction_at(trace, 1));
    assert_null(tks_gpu_instruction_at(trace, TKS_NO_INSTRUCTION));
    assert_null(tks_gpu_dispatch_at(trace, 1));
    tks_close(trace);
}

static bool cancel(void *user, uint64_t done, uint64_t total)
{
    *(bool *)user = done <= total && total > 0;
    return false;
}

static void progress_can_cancel(void **state)
{
    (void)state;
    bool was_told = false;
    tks_trace *trace = open_folder((tks_options){.user = &was_told, .on_progress = cancel});
    assert_int_equal(visit(trace, 0, 0), TKS_ERROR_STOPPED);
    assert_true(was_told);
    tks_close(trace);
}

static bool keep_total(void *user, const tks_gpu_stats_table *table)
{
    *(tks_gpu_totals *)user = table->total;
    return table->summary == NULL;
}

static bool refuse_output(void *user, const char *bytes, size_t length)
{
    *(bool *)user = length > 11 && memcmp(bytes, "dispatch,se", 11) == 0;
    return false;
}

static void statistics_and_tables(void **state)
{
    (void)state;
    tks_trace *trace = open_folder((tks_options){0});
    tks_gpu_totals total = {0}, expected = {2 * ENGINES, 9 * ENGINES, 3 * ENGINES, 6 * ENGINES};
    tks_gpu_stats_request request = {.size = sizeof request, .combine = true, .user = &total, .on_table = keep_total};
    assert_int_equal(tks_gpu_stats(trace, &request, NULL), TKS_OK);
    assert_memory_equal(&total, &expected, sizeof total);
    request.combine = false;
    assert_int_equal(tks_gpu_stats(trace, &request, NULL), TKS_ERROR_STOPPED);
    assert_int_equal(tks_gpu_stats(trace, NULL, NULL), TKS_ERROR_ARGUMENT);
    bool had_header = false;
    assert_int_equal(tks_dump(trace, "waves", refuse_output, &had_header, NULL), TKS_ERROR_STOPPED);
    assert_true(had_header);
    assert_int_equal(tks_dump(trace, "nothing", refuse_output, NULL, NULL), TKS_ERROR_ARGUMENT);
    tks_close(trace);
}

static tks_status status_of_opening(const char *path, const void *options)
{
    tks_error error = {0};
    tks_trace *trace = tks_open(path, options, &error);
    assert_int_equal(trace == NULL, error.message[0] != '\0');
    tks_close(trace);
    return error.status;
}

static void options_of_older_and_newer_programs(void **state)
{
    (void)state;
    struct {
        tks_options options;
        uint64_t added;
    } newer = {{.size = sizeof newer}, 0};
    assert_int_equal(status_of_opening(folder, &newer), TKS_OK);
    newer.added = 1;
    assert_int_equal(status_of_opening(folder, &newer), TKS_ERROR_ARGUMENT);
    assert_int_equal(status_of_opening(folder, &(tks_options){.size = offsetof(tks_options, chip), .chip = "?"}),
                     TKS_OK);
    assert_int_equal(status_of_opening(folder, &(tks_options){0}), TKS_ERROR_ARGUMENT);
    assert_int_equal(status_of_opening(folder, NULL), TKS_OK);
    assert_int_equal(status_of_opening(NULL, NULL), TKS_ERROR_ARGUMENT);
    assert_int_equal(status_of_opening("/no/such/path", NULL), TKS_ERROR_IO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_read_can_be_stopped_and_done_again),
        cmocka_unit_test(progress_can_cancel),
        cmocka_unit_test(statistics_and_tables),
        cmocka_unit_test(options_of_older_and_newer_programs),
    };
    return cmocka_run_group_tests(tests, make_folder, remove_folder);
}
