/* `info`: what each dispatch holds. */
#include "gpu/read/dispatch_title.h"
#include "gpu/report/page.h"
#include "gpu/report/reports.h"
#include "gpu/report/run/run.h"

#include <inttypes.h>

enum { VALUE_COLUMN = 12 };

struct printer {
    const struct report_request *request;
    struct report_sink *sink;
    bool explained_all; /* each dispatch so far is empty, and the output says why */
    tks_error failure;
};

/* Returns `out`, for the value. */
static struct out *begin_line(struct out *out, const char *label)
{
    out_format(out, "  %-*s", VALUE_COLUMN - 2, label);
    return out;
}

static void write_origin(struct out *out, const tks_gpu_dispatch *dispatch)
{
    static const char *const forms[] = {"raw", "decoded", "totals only, no records"};
    begin_line(out, "from");
    out_printable(out, dispatch->path);
    out_format(out, " (%s, %s bytes", forms[dispatch->form], grouped((int64_t)dispatch->bytes).text);
    if (dispatch->process[0]) {
        out_text(out, ", prefix ");
        out_printable(out, dispatch->process);
    }
    if (dispatch->agent)
        out_format(out, ", agent %" PRIu64, dispatch->agent);
    out_text(out, ")\n");
}

static void write_counts(struct out *out, const tks_gpu_summary *summary)
{
    out_format(begin_line(out, "engines"), "%zu, %zu with traced waves\n", summary->dispatch->engine_count,
               summary->engines_with_waves);
    out_format(begin_line(out, "waves"), "%s traced\n", grouped((int64_t)summary->waves).text);
    begin_line(out, "records");
    out_text(out, grouped((int64_t)summary->records).text);
    if (summary->placed_records < summary->records)
        out_format(out, ", %s without an instruction",
                   grouped((int64_t)(summary->records - summary->placed_records)).text);
    const struct {
        const char *table;
        uint64_t rows;
    } others[] = {{"occupancy", summary->occupancy_events},
                  {"perf", summary->counter_events},
                  {"realtime", summary->realtime_events},
                  {"other_simd", summary->other_simd_events},
                  {"shaderdata", summary->shader_data_events}};
    bool any = false;
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        if (!others[i].rows)
            continue;
        out_text(out, any ? ", " : "\n");
        out_format(any ? out : begin_line(out, "events"), "%s %s", grouped((int64_t)others[i].rows).text,
                   others[i].table);
        any = true;
    }
    out_char(out, '\n');
}

static void lay_out(struct page *page, const tks_gpu_summary *summary, size_t width)
{
    struct out *out = &page->verbatim;
    page_dispatch_line(page, summary, width);
    for (size_t i = 0; i < summary->kernel_count && summary->kernel_count > 1; i++)
        out_format(begin_line(out, i ? "" : "kernels"), "%s\n", summary->kernels[i]);
    write_origin(out, summary->dispatch);
    out_format(begin_line(out, "chip"), "%s\n", chip_label(summary));
    if (summary->dispatch->form != TKS_GPU_TOTALS)
        write_counts(out, summary);
    for (size_t i = 0; i < summary->code_file_count; i++) {
        out_printable(begin_line(out, i ? "" : "code"), summary->code_files[i]);
        out_char(out, '\n');
    }
    if (summary->load_address_guessed)
        out_text(begin_line(out, "note"),
                 "the load address is a guess: the trace has none, and this is the only kernel at hand\n");
    begin_line(out, "warnings");
    for (size_t i = 0; i < summary->warning_count; i++)
        out_format(out, "%s%s", i ? ", " : "", summary->warnings[i]->code);
    out_text(out, summary->warning_count ? "\n" : "none\n");
    if (summary->why_empty) {
        begin_line(out, "empty");
        out_wrapped(out, summary->why_empty, VALUE_COLUMN);
    }
}

static bool give_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct printer *printer = user;
    struct page page = {0};
    printer->explained_all &= summary->why_empty != NULL;
    lay_out(&page, summary, printer->request->width);
    return report_give_page(printer->sink, &page, &printer->failure);
}

static bool give_overview(tks_trace *trace, const struct report_request *request, struct report_sink *sink,
                          tks_error *error)
{
    struct gpu_overview overview;
    tks_error failure = {0};
    gpu_overview_read(&overview, trace, &failure);
    bool explained_all = overview.survey.empty_count == tks_gpu_dispatch_count(trace);
    if (failure.status == TKS_ERROR_INPUT && explained_all)
        failure.status = TKS_OK;
    if (failure.status == TKS_OK)
        gpu_give_run_info(&overview, request, sink, &failure);
    gpu_overview_free(&overview);
    return error_hand_over(&failure, error) == TKS_OK;
}

bool gpu_report_info(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    if (request->format == REPORT_JSON)
        return tks_gpu_info_json(trace, report_write, sink, error) == TKS_OK;
    if (gpu_wants_overview(trace, request))
        return give_overview(trace, request, sink, error);
    struct printer printer = {request, sink, .explained_all = true};
    tks_gpu_visitor visitor = {.size = sizeof visitor, .user = &printer, .end_dispatch = give_dispatch};
    tks_error failure = {0};
    tks_gpu_read(trace, &visitor, &failure);
    /* Saying why a capture failed is this report's job. */
    if (failure.status == TKS_ERROR_INPUT && printer.explained_all)
        return true;
    return error_hand_over(printer.failure.status ? &printer.failure : &failure, error) == TKS_OK;
}
