#include "apple/report/reports.h"

const struct family_reports apple_reports = {0};
