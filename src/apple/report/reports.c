#include "apple/report/reports.h"

#include "apple/report/explain/explanation.h"
#include "apple/report/profile/reports.h"

static bool add_to_page(void *user, const char *bytes, size_t length)
{
    struct page *page = user;
    out_bytes(&page->verbatim, bytes, length);
    return !page->verbatim.failed;
}

static bool give_as_page(tks_kdebug *pass, const tks_kdebug_report_options *options, struct report_sink *sink,
                         tks_error *error)
{
    struct page page = {0};
    tks_error failure = {0};
    tks_kdebug_report(pass, options, add_to_page, &page, &failure);
    /* A damaged trace fails only after the report on what could be read. */
    if (!report_give_page(sink, &page, error))
        return false;
    return error_hand_over(&failure, error) == TKS_OK;
}

tks_kdebug_report_options apple_report_options(tks_kdebug_report_kind kind, const struct report_request *request)
{
    static const tks_kdebug_format formats[] = {
        [REPORT_PAGES] = TKS_KDEBUG_TEXT, [REPORT_JSON] = TKS_KDEBUG_JSON, [REPORT_CSV] = TKS_KDEBUG_CSV};
    return (tks_kdebug_report_options){.size = sizeof(tks_kdebug_report_options),
                                       .kind = kind,
                                       .format = formats[request->format],
                                       .has_limit = request->top > 0,
                                       .limit = request->top};
}

static bool give(tks_kdebug_report_kind kind, tks_trace *trace, const struct report_request *request,
                 struct report_sink *sink, tks_error *error)
{
    const tks_kdebug_report_options options = apple_report_options(kind, request);
    tks_kdebug *pass = tks_kdebug_open_trace(trace, NULL, error);
    if (!pass)
        return false;
    bool ok = request->format == REPORT_PAGES ? give_as_page(pass, &options, sink, error)
                                              : tks_kdebug_report(pass, &options, report_write, sink, error) == TKS_OK;
    tks_kdebug_close(pass);
    return ok;
}

static bool info(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    const struct apple_trace *opened = trace->state;
    if (opened->is_of_instruments)
        return recording_info(trace, request, sink, error);
    if (opened->hides_a_bundle)
        report_note(sink, RAW_IN_BUNDLE_NOTE);
    return give(TKS_KDEBUG_INFO, trace, request, sink, error);
}

static bool stats(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    const struct apple_trace *opened = trace->state;
    if (request->by || opened->is_of_instruments)
        return profile_stats(trace, request, sink, error);
    return give(TKS_KDEBUG_STATS, trace, request, sink, error);
}

static bool diff(tks_trace *before, tks_trace *after, const struct report_request *request, struct report_sink *sink,
                 double *slowdown, tks_error *error)
{
    return profile_versions((tks_trace *const[]){before, after}, 2, request, sink, slowdown, error);
}

const struct family_reports apple_reports = {
    .info = info, .stats = stats, .explain = apple_report_explanation, .diff = diff, .versions = profile_versions};
