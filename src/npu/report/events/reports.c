#include "npu/report/events/reports.h"

static bool diff(tks_trace *before, tks_trace *after, const struct report_request *request, struct report_sink *sink,
                 double *slowdown, tks_error *error)
{
    tks_trace *const both[] = {before, after};
    return event_versions(both, COUNT_OF(both), request, sink, slowdown, error);
}

const struct family_reports event_reports = {event_info, event_stats, event_explain, diff, event_versions};
