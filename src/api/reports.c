#include "api/reports.h"

#include "api/families.h"

const struct family_reports *reports_of(const struct trace_family *family)
{
    static const struct family_reports none;
    return family->reports ? family->reports : &none;
}

static bool fail_no_summary(const tks_trace *trace, tks_error *error)
{
    return fail(error, TKS_ERROR_ARGUMENT, "there is no such report on %s", trace->family->title);
}

/* Names the families that can be explained, or those that can be compared. */
static bool fail_no_analysis(bool is_diff, tks_error *error)
{
    struct out titles = {0};
    for (size_t i = 0; i < family_count(); i++) {
        const struct family_reports *reports = reports_of(family_at(i));
        bool has_it = is_diff ? reports->diff != NULL : reports->explain != NULL;
        if (has_it)
            out_format(&titles, "%s%s", titles.text.count > 0 ? " and " : "", family_at(i)->title);
    }
    const char *text = out_string(&titles);
    if (text)
        fail(error, TKS_ERROR_ARGUMENT, "the analyses are for %s; `tickscope stats` sums up others",
             text[0] ? text : "traces that this build cannot read");
    else
        fail_memory(error);
    out_free(&titles);
    return false;
}

bool report_info(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    report_fn *info = reports_of(trace->family)->info;
    return info ? info(trace, request, sink, error) : fail_no_summary(trace, error);
}

bool report_stats(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    report_fn *stats = reports_of(trace->family)->stats;
    return stats ? stats(trace, request, sink, error) : fail_no_summary(trace, error);
}

bool report_explanation(tks_trace *trace, const struct report_request *request, struct report_sink *sink,
                        tks_error *error)
{
    report_fn *explain = reports_of(trace->family)->explain;
    return explain ? explain(trace, request, sink, error) : fail_no_analysis(false, error);
}

static bool check_comparable(const tks_trace *before, const tks_trace *after, tks_error *error)
{
    if (!reports_of(before->family)->diff || !reports_of(after->family)->diff)
        return fail_no_analysis(true, error);
    if (before->family != after->family)
        return fail(error, TKS_ERROR_ARGUMENT, "%s cannot be compared with %s", before->family->title,
                    after->family->title);
    return true;
}

bool report_diff(tks_trace *before, tks_trace *after, const struct report_request *request, struct report_sink *sink,
                 double *slowdown, tks_error *error)
{
    *slowdown = 0;
    if (!check_comparable(before, after, error))
        return false;
    return before->family->reports->diff(before, after, request, sink, slowdown, error);
}

bool report_comparison(tks_trace *const *traces, size_t count, const struct report_request *request,
                       struct report_sink *sink, double *slowdown, tks_error *error)
{
    if (count == 2)
        return report_diff(traces[0], traces[1], request, sink, slowdown, error);
    *slowdown = 0;
    for (size_t i = 1; i < count; i++)
        if (!check_comparable(traces[0], traces[i], error))
            return false;
    const struct trace_family *family = traces[0]->family;
    if (!family->reports->versions)
        return fail(error, TKS_ERROR_ARGUMENT, "%s can be compared only two at a time", family->title);
    return family->reports->versions(traces, count, request, sink, slowdown, error);
}
