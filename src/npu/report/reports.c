#include "npu/report/reports.h"

#include "npu/report/caveats.h"
#include "npu/report/diff.h"
#include "npu/report/explain.h"
#include "npu/report/text.h"

enum { DEFAULT_TOP = 20 };

static bool give_runs(const tks_aie_report *report, enum report_format format, struct report_sink *sink,
                      tks_error *error)
{
    if (format == REPORT_JSON)
        return tks_aie_report_write(report, TKS_AIE_JSON_RUNS, report_write, sink, error) == TKS_OK;
    struct page page = {0};
    aie_page_assumptions(&page, report);
    aie_page_runs(&page, report, false);
    return report_give_page(sink, &page, error);
}

static bool info(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    const tks_aie_report_options options = {.size = sizeof options, .grouping = TKS_AIE_RUNS_ONLY};
    tks_aie_report *report = tks_aie_report_read(trace, &options, error);
    if (!report)
        return false;
    bool ok = give_runs(report, request->format, sink, error) && aie_require_all_usable(report, error);
    tks_aie_report_free(report);
    return ok;
}

static bool give_layers(const tks_aie_report *report, const struct report_request *request, struct report_sink *sink,
                        tks_error *error)
{
    if (request->format != REPORT_PAGES) {
        tks_aie_format format = request->format == REPORT_JSON ? TKS_AIE_JSON : TKS_AIE_CSV;
        return tks_aie_report_write(report, format, report_write, sink, error) == TKS_OK;
    }
    struct page page = {0};
    aie_page_assumptions(&page, report);
    aie_page_layers(&page, report, request->top ? request->top : SIZE_MAX);
    aie_page_runs(&page, report, true);
    return report_give_page(sink, &page, error);
}

bool npu_report_layers(tks_trace *trace, const tks_aie_report_options *options, const struct report_request *request,
                       struct report_sink *sink, tks_error *error)
{
    tks_aie_report *report = tks_aie_report_read(trace, options, error);
    if (!report)
        return false;
    bool ok = give_layers(report, request, sink, error) && aie_require_all_usable(report, error);
    tks_aie_report_free(report);
    return ok;
}

static bool stats(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    if (request->by)
        return fail(error, TKS_ERROR_ARGUMENT,
                    "--by is for thread traces and Apple traces; NPU results are always by layer");
    struct report_request limited = *request;
    limited.top = request->top ? request->top : DEFAULT_TOP;
    return npu_report_layers(trace, NULL, &limited, sink, error);
}

static bool diff(tks_trace *before, tks_trace *after, const struct report_request *request, struct report_sink *sink,
                 double *slowdown, tks_error *error)
{
    tks_trace *const traces[] = {before, after};
    return aie_report_versions(traces, COUNT_OF(traces), request, sink, slowdown, error);
}

const struct family_reports npu_reports = {
    .info = info, .stats = stats, .explain = aie_report_explanation, .diff = diff, .versions = aie_report_versions};
