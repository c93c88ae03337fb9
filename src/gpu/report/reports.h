/* What this folder gives to the family's struct trace_family. */
#ifndef GPU_REPORT_REPORTS_H
#define GPU_REPORT_REPORTS_H

#include "family/reports.h"

report_fn gpu_report_info, gpu_report_stats, gpu_report_explanation;
/* `stats --by loop`, which comes from the explanation. */
report_fn gpu_report_loops;
/* `stats --by kernel` */
report_fn gpu_report_kernels;
bool gpu_report_diff(tks_trace *before, tks_trace *after, const struct report_request *request,
                     struct report_sink *sink, double *slowdown, tks_error *error);
bool gpu_report_versions(tks_trace *const *traces, size_t count, const struct report_request *request,
                         struct report_sink *sink, double *slowdown, tks_error *error);

extern const struct family_reports gpu_reports;

#endif
