#include "npu/report/reports.h"

const struct family_reports npu_reports = {0};
