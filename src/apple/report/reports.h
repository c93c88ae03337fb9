/* What this folder gives to the family's struct trace_family. */
#ifndef APPLE_REPORT_REPORTS_H
#define APPLE_REPORT_REPORTS_H

#include "family/reports.h"
#include "tickscope/kdebug_report.h"

extern const struct family_reports apple_reports;

/* The request in the terms of tks_kdebug_report(). */
tks_kdebug_report_options apple_report_options(tks_kdebug_report_kind kind, const struct report_request *request);

#endif
