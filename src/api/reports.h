/* Asks a trace's family for a report, and says so if it has none. */
#ifndef API_REPORTS_H
#define API_REPORTS_H

#include "family/reports.h"

/* Never NULL: a family without reports gives one whose members are all NULL. */
const struct family_reports *reports_of(const struct trace_family *family);

/* These fail with TKS_ERROR_ARGUMENT where the family lacks the report. */
report_fn report_info, report_stats, report_explanation;
bool report_diff(tks_trace *before, tks_trace *after, const struct report_request *request, struct report_sink *sink,
                 double *slowdown, tks_error *error);
/* Of two traces, their diff; of more, the table across them. */
bool report_comparison(tks_trace *const *traces, size_t count, const struct report_request *request,
                       struct report_sink *sink, double *slowdown, tks_error *error);

#endif
