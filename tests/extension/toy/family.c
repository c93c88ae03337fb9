/* A small but whole reader, of made-up traces: "TOY1", then a byte for each step with its length in nanoseconds. */
#include "family/reports.h"
#include "family/stack_sink.h"
#include "family/table_sink.h"
#include "family/timeline_sink.h"
#include "family/viewer.h"
#include "os/folder.h"
#include "os/input.h"

#include <inttypes.h>

enum { MAGIC_BYTES = 4, MAX_STEPS = 64 };

struct toy {
    char *path;
    uint8_t lengths[MAX_STEPS];
    size_t count;
};

static bool read_toy(struct input input, struct toy *toy, tks_error *error)
{
    struct input_reader reader;
    if (!input_open(&reader, input, error))
        return false;
    char magic[MAGIC_BYTES] = "";
    input_read_at(&reader, magic, sizeof magic, 0);
    toy->count = input_read_at(&reader, toy->lengths, sizeof toy->lengths, MAGIC_BYTES);
    input_close(&reader);
    return memcmp(magic, "TOY1", MAGIC_BYTES) == 0;
}

static bool recognises(const char *path, tks_error *error)
{
    struct toy toy;
    return !path_is_folder(path) && read_toy(input_of_file(path), &toy, error);
}

static void close_toy(void *state)
{
    struct toy *toy = state;
    free(toy->path);
    free(toy);
}

static void *open_toy(const char *path, const tks_options *options, tks_error *error)
{
    (void)options;
    struct toy *toy = calloc(1, sizeof *toy);
    if (!toy) {
        fail_memory(error);
        return NULL;
    }
    toy->path = strdup(path);
    bool ok = toy->path ? read_toy(input_of_file(path), toy, error) : fail_memory(error);
    if (ok)
        return toy;
    close_toy(toy);
    return NULL;
}

static void list_files(const void *state, void (*visit)(void *user, const char *path), void *user)
{
    const struct toy *toy = state;
    visit(user, toy->path);
}

static int64_t start_of(const struct toy *toy, size_t step)
{
    int64_t start = 0;
    for (size_t i = 0; i < step; i++)
        start += toy->lengths[i];
    return start;
}

static int64_t total_of(const tks_trace *trace)
{
    const struct toy *toy = trace->state;
    return start_of(toy, toy->count);
}

static bool dump(tks_trace *trace, const char *table, struct out *out, tks_error *error)
{
    const struct toy *toy = trace->state;
    if (strcmp(table, "steps") != 0)
        return fail(error, TKS_ERROR_ARGUMENT, "a toy trace has only the table steps");
    out_text(out, "start,length\n");
    for (size_t i = 0; i < toy->count; i++)
        out_format(out, "%" PRId64 ",%d\n", start_of(toy, i), toy->lengths[i]);
    return true;
}

static void walk_timeline(struct timeline_sink *sink)
{
    const struct toy *toy = sink->job->trace->state;
    struct timeline_row row = {.track.name = "steps (synthetic)"};
    const struct timeline_event event = {.name = timeline_name(sink, "step"),
                                         .category = timeline_category(sink, "toy")};
    for (size_t i = 0; i < toy->count; i++)
        timeline_slice(sink, &row, start_of(toy, i), start_of(toy, i + 1), &event);
    timeline_row_free(&row);
}

static void walk_tables(struct table_sink *sink)
{
    static const struct table_layout steps = {.name = "steps", .columns = "start INTEGER, length INTEGER"};
    const struct toy *toy = sink->job->trace->state;
    tables_begin(sink, (struct table_schema){&steps, .count = 1});
    for (size_t i = 0; i < toy->count; i++)
        TABLES_ADD(sink, 0, INTEGER(start_of(toy, i)), INTEGER(toy->lengths[i]));
    tables_end(sink, true);
}

static void walk_stacks(struct stack_sink *sink)
{
    stacks_begin(sink, true);
    stacks_push(sink, "step");
    stacks_add(sink, total_of(sink->job->trace));
    stacks_end(sink, "it has no steps");
}

static bool require_pages(const struct report_request *request, tks_error *error)
{
    return request->format == REPORT_PAGES || fail(error, TKS_ERROR_ARGUMENT, "a toy trace has only text reports");
}

static bool info(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    const struct toy *toy = trace->state;
    if (!require_pages(request, error))
        return false;
    struct page page = {0};
    page_add(&page, PAGE_TITLE, "A toy trace (synthetic) of %zu steps", toy->count);
    return report_give_page(sink, &page, error);
}

static bool explain(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    const struct toy *toy = trace->state;
    if (!require_pages(request, error))
        return false;
    struct page page = {0};
    page_add(&page, PAGE_FINDING, "The steps take %" PRId64 " ns", total_of(trace))->tone = "high";
    page_table(&page, "rr", "Step\tLength");
    for (size_t i = 0; i < toy->count; i++)
        page_add(&page, PAGE_ROW, "%zu\t%d", i, toy->lengths[i])->bar = toy->lengths[i];
    out_text(&page.verbatim, "  data      synthetic\n");
    return report_give_page(sink, &page, error);
}

static bool diff(tks_trace *before, tks_trace *after, const struct report_request *request, struct report_sink *sink,
                 double *slowdown, tks_error *error)
{
    if (!require_pages(request, error))
        return false;
    double change = 100 * ((double)total_of(after) / (double)MAX(total_of(before), 1) - 1);
    *slowdown = MAX(change, 0);
    struct page page = {0};
    page_add(&page, PAGE_TITLE, "The time changed by %+.0f%%", change);
    return report_give_page(sink, &page, error);
}

static bool load(void *state, size_t view, struct model *model, tks_error *error)
{
    (void)view;
    const struct toy *toy = state;
    model_set_up(model, (struct model_setup){
                            .unit = MODEL_NANOSECONDS, .files = (const char *const *)&toy->path, .file_count = 1});
    model_set_title(model, "A toy trace (synthetic)");
    struct model_track *track = model_add_track(model, (struct model_track_spec){MODEL_SLICES, .name = "steps"});
    int64_t label = model_label(model, "step");
    for (size_t i = 0; i < toy->count; i++) {
        struct model_item item = {start_of(toy, i), toy->lengths[i], .label = label,
                                  .style = model_style_for(model, i)};
        model_add(track, 0, item);
    }
    return model_progress(model, 1, 1) || fail_stopped(error);
}

static const struct family_reports reports = {.info = info, .explain = explain, .diff = diff};
static const struct family_viewer viewer = {.load = load};

const struct trace_family toy_family = {
    .kind = 1000,
    .name = "toy",
    .title = "toy traces",
    .expected = "a toy trace",
    .inputs_help = "  PATH is a file that starts with TOY1.\n",
    .tables_help = "  TABLE is:\n"
                   "    steps        each step\n",
    .recognises = recognises,
    .open = open_toy,
    .close = close_toy,
    .list_files = list_files,
    .dump = dump,
    .walk_timeline = walk_timeline,
    .walk_tables = walk_tables,
    .walk_stacks = walk_stacks,
    .reports = &reports,
    .viewer = &viewer,
};
