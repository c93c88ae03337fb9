/* `explain` of NPU results, as pages or JSON. docs/npu-tracing.md lists the members of the JSON. */
#ifndef NPU_REPORT_EXPLAIN_H
#define NPU_REPORT_EXPLAIN_H

#include "family/reports.h"

report_fn aie_report_explanation;

#endif
