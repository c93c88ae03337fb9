/* What this folder gives to the family's struct trace_family. */
#ifndef APPLE_REPORT_REPORTS_H
#define APPLE_REPORT_REPORTS_H

#include "family/reports.h"

extern const struct family_reports apple_reports;

#endif
