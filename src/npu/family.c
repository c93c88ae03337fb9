/* AMD NPU traces as a family. Each member leads to the reader of results, or to that of event traces. */
#include "family/stack_sink.h"
#include "family/table_sink.h"
#include "family/timeline_sink.h"
#include "family/viewer.h"
#include "npu/copy/walk.h"
#include "npu/events/locate.h"
#include "npu/export/events/export.h"
#include "npu/export/export.h"
#include "npu/opening/trace.h"
#include "npu/report/events/reports.h"
#include "npu/report/reports.h"
#include "npu/view/analyses.h"
#include "npu/view/events/analyses.h"
#include "npu/view/events/load.h"
#include "npu/view/load.h"
#include "npu/view/tools.h"

static void *open_trace(const char *path, const tks_options *options, tks_error *error)
{
    return npu_trace_open(path, options, error);
}

static void close_trace(void *state)
{
    npu_trace_close(state);
}

static void list_result_files(const struct aie_reader *reader, void (*visit)(void *user, const char *path), void *user)
{
    const struct aie_inventory *inventory = &reader->inventory;
    visit(user, reader->script.name);
    visit(user, reader->elf.name);
    for (size_t i = 0; i < inventory->runs.count; i++) {
        const struct aie_run *run = &inventory->runs.items[i];
        visit(user, run->info.path);
        visit(user, run->info.script);
        for (const struct aie_script_file *script = run->scripts; script; script = script->next)
            visit(user, script->input.name);
    }
    for (size_t i = 0; i < inventory->folders.count; i++) {
        const struct aie_folder *folder = inventory->folders.items[i];
        for (size_t k = 0; k < folder->scripts_by_name.capacity; k++) {
            const struct map_entry *entry = &folder->scripts_by_name.entries[k];
            const struct aie_script_file *script = entry->key ? entry->value : NULL;
            visit(user, script ? script->input.name : NULL);
        }
        for (size_t k = 0; k < folder->logs.count; k++)
            visit(user, folder->logs.items[k].name);
    }
}

static void list_files(const void *state, void (*visit)(void *user, const char *path), void *user)
{
    const struct npu_trace *opened = state;
    if (opened->events)
        event_source_list_files(opened->events, visit, user);
    else
        list_result_files(opened->results, visit, user);
}

static bool dump(tks_trace *trace, const char *table, struct out *out, tks_error *error)
{
    return (npu_events_of(trace) ? event_dump : npu_dump)(trace, table, out, error);
}

static void walk_timeline(struct timeline_sink *sink)
{
    (npu_events_of(sink->job->trace) ? event_walk_timeline : npu_walk_timeline)(sink);
}

static void walk_tables(struct table_sink *sink)
{
    (npu_events_of(sink->job->trace) ? event_walk_tables : npu_walk_tables)(sink);
}

static void walk_stacks(struct stack_sink *sink)
{
    (npu_events_of(sink->job->trace) ? event_walk_stacks : npu_walk_stacks)(sink);
}

static bool walk_files(tks_trace *trace, const struct file_sink *sink, tks_error *error)
{
    const struct npu_trace *opened = trace->state;
    return opened->events ? event_walk_files(opened->events, sink, error)
                          : result_walk_files(opened->results, sink, error);
}

static const struct family_reports *reports_for(const tks_trace *trace)
{
    return npu_events_of(trace) ? &event_reports : &npu_reports;
}

static bool info(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    return reports_for(trace)->info(trace, request, sink, error);
}

static bool stats(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    return reports_for(trace)->stats(trace, request, sink, error);
}

static bool explain(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    return reports_for(trace)->explain(trace, request, sink, error);
}

static bool check_alike(tks_trace *const *traces, size_t count, tks_error *error)
{
    for (size_t i = 1; i < count; i++)
        if (reports_for(traces[i]) != reports_for(traces[0]))
            return fail(error, TKS_ERROR_ARGUMENT, NPU_KINDS_DIFFER);
    return true;
}

static bool diff(tks_trace *before, tks_trace *after, const struct report_request *request, struct report_sink *sink,
                 double *slowdown, tks_error *error)
{
    tks_trace *const both[] = {before, after};
    return check_alike(both, 2, error) && reports_for(before)->diff(before, after, request, sink, slowdown, error);
}

static bool versions(tks_trace *const *traces, size_t count, const struct report_request *request,
                     struct report_sink *sink, double *slowdown, tks_error *error)
{
    return check_alike(traces, count, error) &&
           reports_for(traces[0])->versions(traces, count, request, sink, slowdown, error);
}

static const struct family_reports reports = {info, stats, explain, diff, versions};

static bool load(void *state, size_t view, struct model *model, tks_error *error)
{
    (void)view;
    const struct npu_trace *opened = state;
    return opened->events ? event_load(opened->events, model, error) : aie_load(opened->results, model, error);
}

static const struct family_analyses *choose_analyses(const void *state)
{
    const struct npu_trace *opened = state;
    return opened->events ? &event_analyses : &aie_analyses;
}

static const struct family_viewer viewer = {.load = load, .choose_analyses = choose_analyses};

const struct trace_family npu_family = {
    .kind = TKS_TRACE_AIE,
    .name = "aie",
    .title = "AMD NPU traces",
    .inputs_help = "  PATH is an AI Engine event trace (trace.txt, a binary buffer or XDP's aie_trace_*.txt) or its\n"
                   "  folder. Or it holds results: a folder with XRT's dtrace_dump_* files and their CT scripts, one\n"
                   "  such result (JSON, coalesced JSON or Python), or a filled control buffer.\n",
    .tables_help = "  TABLE is, for results:\n"
                   "    deltas       each counter's increase from one sample of a uC to the next\n"
                   "  For an event trace it is one of:\n"
                   "    spans        each run of cycles in which a slot holds\n"
                   "    calls        each kernel call\n"
                   "    units        each trace unit, with its mode and how it ended\n"
                   "    pcs          the addresses that event-PC mode recorded\n",
    .expected = "an AMD NPU trace (an event trace such as trace.txt, dtrace_dump_* files, or a filled control buffer)",
    .recognises = npu_recognises,
    .holds_renamed = npu_holds_renamed,
    .open = open_trace,
    .close = close_trace,
    .list_files = list_files,
    .dump = dump,
    .walk_timeline = walk_timeline,
    .walk_tables = walk_tables,
    .walk_stacks = walk_stacks,
    .walk_files = walk_files,
    .reports = &reports,
    .viewer = &viewer,
    .tools = &npu_tools,
};

tks_trace *tks_aie_open(const char *const *paths, size_t count, const tks_options *given, tks_error *error)
{
    tks_options options;
    if (!copy_sized(&options, sizeof options, given, error))
        return NULL;
    if (!paths || count == 0) {
        fail(error, TKS_ERROR_ARGUMENT, "no path was given");
        return NULL;
    }
    struct npu_trace *state = npu_trace_open_results(paths, count, &options, error);
    return state ? trace_new(&npu_family, state, &options, error) : NULL;
}
