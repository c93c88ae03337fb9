/* Between a command's flags, a family's reports and the console. */
#ifndef CLI_REPORT_H
#define CLI_REPORT_H

#include "api/reports.h"
#include "cli/open_trace.h"

enum report_format format_from_flags(const struct arguments *arguments);
/* From --format, --top and --by, and the terminal's width. */
struct report_request request_from_flags(const struct arguments *arguments);

/* Prints what it takes. */
struct report_sink *console_sink(void);

#endif
