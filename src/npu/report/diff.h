/* `diff` of NPU results, as pages or JSON. docs/npu-tracing.md lists the members of the JSON. */
#ifndef NPU_REPORT_DIFF_H
#define NPU_REPORT_DIFF_H

#include "family/reports.h"
#include "family/version_pages.h"

/* As `versions` of struct family_reports, but also for two traces. */
bool aie_report_versions(tks_trace *const *traces, size_t count, const struct report_request *request,
                         struct report_sink *sink, double *slowdown, tks_error *error);
/* The same with all rows, for the viewer. There are at least two traces, a page for each but the last, and their links
 * lead into the last. */
bool aie_page_versions(struct version_pages *pages, tks_trace *const *traces, size_t count, tks_error *error);

#endif
