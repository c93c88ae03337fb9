/* What this folder gives to the family's struct trace_family. */
#ifndef GPU_REPORT_REPORTS_H
#define GPU_REPORT_REPORTS_H

#include "family/reports.h"

extern const struct family_reports gpu_reports;

#endif
