/* What this folder gives to the family's struct trace_family. */
#ifndef NPU_REPORT_REPORTS_H
#define NPU_REPORT_REPORTS_H

#include "family/reports.h"

extern const struct family_reports npu_reports;

#endif
