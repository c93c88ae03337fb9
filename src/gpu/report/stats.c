/* `stats`: where the cycles of each dispatch went. */
#include "gpu/report/stats.h"

#include "gpu/report/reports.h"
#include "gpu/report/run/run.h"

#include <strings.h>

enum { DEFAULT_TOP = 20 };

struct printer {
    const tks_trace *trace;
    struct report_sink *sink;
    struct stats_layout layout;
    size_t dispatches_added;
    tks_error failure;
};

/* Dispatches are sorted by number. */
static bool shares_its_number(const tks_trace *trace, const tks_gpu_dispatch *dispatch)
{
    const tks_gpu_dispatch *before = tks_gpu_dispatch_at(trace, dispatch->index - 1);
    const tks_gpu_dispatch *after = tks_gpu_dispatch_at(trace, dispatch->index + 1);
    return (before && before->number == dispatch->number) || (after && after->number == dispatch->number);
}

static bool give_page(void *user, const tks_gpu_stats_table *table)
{
    struct printer *printer = user;
    if (!table->summary->usable)
        return true;
    struct page page = {0};
    printer->layout.with_path = shares_its_number(printer->trace, table->summary->dispatch);
    page_stats(&page, table, printer->layout);
    return report_give_page(printer->sink, &page, &printer->failure);
}

/* CSV has no place to say why a dispatch is empty. */
static bool note_emptiness(void *user, const tks_gpu_summary *summary)
{
    struct printer *printer = user;
    if (summary->usable && summary->why_empty)
        report_note(printer->sink, summary->why_empty);
    printer->dispatches_added += summary->usable && !summary->why_empty;
    return true;
}

/* Ranks can share a dispatch's number, so there the number alone does not pick one. */
static const char *note_of_several(const tks_trace *trace)
{
    bool has_ranks = tks_gpu_dispatch_at(trace, 0)->rank_name[0] != '\0';
    if (has_ranks)
        return "the CSV adds up several dispatches; --dispatch N picks one, with --process and --agent for its rank";
    return "the CSV adds up several dispatches; --dispatch N picks one";
}

static bool give_csv(void *user, const tks_gpu_stats_table *table)
{
    struct printer *printer = user;
    if (table->summary && !table->summary->usable)
        return true;
    if (!write_stats_csv(printer->sink->out, table, printer->layout.by))
        return fail_memory(&printer->failure);
    if (printer->dispatches_added > 1)
        report_note(printer->sink, note_of_several(printer->trace));
    return out_flush(printer->sink->out);
}

static bool is_by(const struct report_request *request, const char *subject)
{
    return request->by && strcasecmp(request->by, subject) == 0;
}

static tks_gpu_grouping grouping_of(const struct report_request *request)
{
    if (is_by(request, "line"))
        return TKS_GPU_BY_LINE;
    return is_by(request, "function") ? TKS_GPU_BY_FUNCTION : TKS_GPU_BY_INSTRUCTION;
}

bool gpu_report_kernels(tks_trace *trace, const struct report_request *request, struct report_sink *sink,
                        tks_error *error)
{
    struct gpu_overview overview;
    bool ok = gpu_overview_read(&overview, trace, error);
    if (ok)
        ok = gpu_give_kernels(&overview, request, sink, error);
    gpu_overview_free(&overview);
    return ok;
}

bool gpu_report_stats(tks_trace *trace, const struct report_request *request, struct report_sink *sink,
                      tks_error *error)
{
    size_t top = request->top ? request->top : DEFAULT_TOP;
    if (is_by(request, "image") || is_by(request, "thread"))
        return fail(error, TKS_ERROR_ARGUMENT,
                    "--by %s is for Apple traces. A thread trace has instruction, line, function, loop and kernel",
                    request->by);
    if (is_by(request, "kernel"))
        return gpu_report_kernels(trace, request, sink, error);
    if (gpu_wants_overview(trace, request))
        report_note(sink, "each dispatch gets a table; --by kernel sums them up, and --dispatch N picks one");
    if (is_by(request, "loop"))
        return gpu_report_loops(trace, &(struct report_request){request->format, .top = top}, sink, error);
    tks_gpu_grouping by = grouping_of(request);
    if (request->format == REPORT_JSON)
        return tks_gpu_stats_json(trace, by, report_write, sink, error) == TKS_OK;

    struct printer printer = {trace, sink, .layout = {by, top, .width = request->width}};
    tks_gpu_stats_request stats = {.size = sizeof stats, .by = by, .user = &printer, .on_table = give_page};
    if (request->format == REPORT_CSV) {
        stats.combine = true;
        stats.on_table = give_csv;
        stats.on_dispatch = note_emptiness;
    }
    tks_error failure = {0};
    tks_gpu_stats(trace, &stats, &failure);
    return error_hand_over(printer.failure.status ? &printer.failure : &failure, error) == TKS_OK;
}
