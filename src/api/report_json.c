#include "api/reports.h"
#include "base/text.h"
#include "tickscope/report.h"

static report_fn *report_named(const char *name)
{
    if (text_equal(name, "info"))
        return report_info;
    if (text_equal(name, "stats"))
        return report_stats;
    return text_equal(name, "explain") ? report_explanation : NULL;
}

tks_status tks_report(tks_trace *trace, const char *name, const char *by, tks_write_fn *write, void *user,
                      tks_error *error)
{
    tks_error failure = {0};
    struct out out = {.write = write, .user = user};
    struct report_sink sink = {.out = &out};
    report_fn *report = report_named(name);
    if (report)
        report(trace, &(struct report_request){REPORT_JSON, .by = by}, &sink, &failure);
    else
        fail(&failure, TKS_ERROR_ARGUMENT, "there is no report \"%s\"; there are info, stats and explain", name);
    out_close(&out, &failure);
    return error_hand_over(&failure, error);
}

tks_status tks_compare(tks_trace *const *traces, size_t count, tks_write_fn *write, void *user, tks_error *error)
{
    tks_error failure = {0};
    struct out out = {.write = write, .user = user};
    struct report_sink sink = {.out = &out};
    double slowdown;
    if (count >= 2)
        report_comparison(traces, count, &(struct report_request){.format = REPORT_JSON}, &sink, &slowdown, &failure);
    else
        fail(&failure, TKS_ERROR_ARGUMENT, "a comparison needs two traces or more");
    out_close(&out, &failure);
    return error_hand_over(&failure, error);
}
