/* `info`, `stats`, `explain` and `diff` of an event trace. docs/npu-events.md has the members of their JSON. */
#ifndef NPU_REPORT_EVENTS_REPORTS_H
#define NPU_REPORT_EVENTS_REPORTS_H

#include "family/reports.h"
#include "family/version_pages.h"
#include "npu/analysis/events/summary.h"

extern const struct family_reports event_reports;

report_fn event_info, event_stats, event_explain;
bool event_versions(tks_trace *const *traces, size_t count, const struct report_request *request,
                    struct report_sink *sink, double *slowdown, tks_error *error);

/* The summaries come oldest first. Fills a page for each but the last, or fails, with nothing added, if they cannot be
 * compared. */
bool page_event_diffs(struct version_pages *pages, const struct event_summary *const *summaries, size_t count,
                      tks_error *error);

#endif
