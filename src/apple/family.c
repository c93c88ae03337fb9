/* Apple traces as a family. Each member leads to the reader of raw traces, or to that of Instruments' tables. */
#include "apple/copy/walk.h"
#include "apple/export/export.h"
#include "apple/export/recording/export.h"
#include "apple/report/reports.h"
#include "apple/view/analyses.h"
#include "apple/view/load.h"
#include "apple/view/recording/loader.h"
#include "apple/view/tools.h"
#include "base/text.h"
#include "family/stack_sink.h"
#include "family/table_sink.h"
#include "family/timeline_sink.h"

static void *open_trace(const char *path, const tks_options *options, tks_error *error)
{
    return apple_trace_open(path, options, error);
}

static void close_trace(void *state)
{
    apple_trace_close(state);
}

static void list_files(const void *state, void (*visit)(void *user, const char *path), void *user)
{
    const struct apple_trace *opened = state;
    visit(user, opened->file);
    visit(user, opened->options.codes);
    for (size_t i = 0; i < opened->options.symbol_count; i++)
        visit(user, opened->options.symbols[i]);
    for (size_t i = 0; i < opened->bundle.files.count; i++)
        visit(user, input_holding_file(&opened->bundle.files.items[i].input));
}

static bool is_of_instruments(const tks_trace *trace)
{
    return ((const struct apple_trace *)trace->state)->is_of_instruments;
}

static bool dump(tks_trace *trace, const char *table, struct out *out, tks_error *error)
{
    /* These two come from records, which a bundle may have too. */
    bool is_of_records = text_equal(table, "events") || text_equal(table, "timeline");
    return (is_of_instruments(trace) && !is_of_records ? recording_dump : apple_dump)(trace, table, out, error);
}

static void walk_timeline(struct timeline_sink *sink)
{
    (is_of_instruments(sink->job->trace) ? recording_walk_timeline : apple_walk_timeline)(sink);
}

static void walk_tables(struct table_sink *sink)
{
    (is_of_instruments(sink->job->trace) ? recording_walk_tables : apple_walk_tables)(sink);
}

static void walk_stacks(struct stack_sink *sink)
{
    (is_of_instruments(sink->job->trace) ? recording_walk_stacks : apple_walk_stacks)(sink);
}

static bool load(void *state, size_t view, struct model *model, tks_error *error)
{
    const struct apple_trace *opened = state;
    if (opened->is_of_instruments)
        return recording_load(opened, run_of_view(opened, view), model, error);
    if (opened->hides_a_bundle)
        model_note(model, MODEL_NOTE, RAW_IN_BUNDLE_NOTE);
    tks_kdebug *pass = apple_open_pass(opened, &opened->options, error);
    return pass && kdebug_load(pass, model, error);
}

static size_t count_views(void *state, size_t *first)
{
    const struct apple_trace *opened = state;
    for (size_t i = 0; i < opened->bundle.runs.count; i++)
        if (opened->bundle.runs.items[i].number == opened->options.run)
            *first = i;
    return MAX(opened->bundle.runs.count, 1);
}

static bool name_view(void *state, size_t view, bool reads, struct out *name)
{
    (void)reads;
    out_format(name, "Run %u", (unsigned)run_of_view(state, view));
    return true;
}

static const struct family_viewer viewer = {.load = load,
                                            .count_views = count_views,
                                            .name_view = name_view,
                                            .analyses = &apple_analyses,
                                            .queries = apple_queries};

const struct trace_family apple_family = {
    .kind = TKS_TRACE_KDEBUG,
    .name = "kdebug",
    .title = "Apple traces",
    .inputs_help =
        "  PATH is an Instruments .trace bundle (also zipped) or the XML of xctrace export; or a raw trace:\n"
        "  a .ktrace, .atrc or tailspin file or a kdebug dump (also as .gz or .zst).\n",
    .tables_help =
        "  TABLE is, for Instruments, the name of a schema such as time-profile; `tickscope info` lists them.\n"
        "  For a raw trace it is one of:\n"
        "    events       each record, in the file's order\n"
        "    timeline     each time that a thread ran on a CPU\n"
        "    chunks       each chunk of the file\n"
        "    ranges       CPU Trace's instruction ranges (this and the next two rest on reverse\n"
        "                 engineering, and have not been run on a real capture)\n"
        "    unitmarks    CPU Trace's time marks\n"
        "    calls        CPU Trace's calls in time, in the order in which they end\n",
    .expected =
        "an Apple trace (an Instruments .trace bundle or its zip, xctrace's XML, .ktrace, .atrc, .tailspin or a "
        "raw kdebug dump)",
    .recognises = apple_recognises,
    .holds_renamed = apple_holds_renamed,
    .reads_archive = bundle_is_zipped,
    .open = open_trace,
    .close = close_trace,
    .list_files = list_files,
    .dump = dump,
    .walk_timeline = walk_timeline,
    .walk_tables = walk_tables,
    .walk_stacks = walk_stacks,
    .has_choice_of_stacks = true,
    .walk_files = apple_walk_files,
    .reports = &apple_reports,
    .viewer = &viewer,
    .tools = &apple_tools,
};
