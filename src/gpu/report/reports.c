#include "gpu/report/reports.h"

const struct family_reports gpu_reports = {
    .info = gpu_report_info,
    .stats = gpu_report_stats,
    .explain = gpu_report_explanation,
    .diff = gpu_report_diff,
    .versions = gpu_report_versions,
};
