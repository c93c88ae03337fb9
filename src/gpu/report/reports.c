#include "gpu/report/reports.h"

const struct family_reports gpu_reports = {0};
