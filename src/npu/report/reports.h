/* What this folder gives to the family's struct trace_family. */
#ifndef NPU_REPORT_REPORTS_H
#define NPU_REPORT_REPORTS_H

#include "family/reports.h"
#include "tickscope/aie.h"

extern const struct family_reports npu_reports;

/* `stats` with the options of `aie report`, which may be NULL. It lists all layers unless the request has a `top`. */
bool npu_report_layers(tks_trace *trace, const tks_aie_report_options *options, const struct report_request *request,
                       struct report_sink *sink, tks_error *error);

#endif
