/* How `info` and `stats` both present a dispatch. */
#ifndef CLI_GPU_DESCRIBE_H
#define CLI_GPU_DESCRIBE_H

#include "cli/kinds.h"
#include "gpu/read/dispatch_title.h"
#include "text/layout.h"

print_fn gpu_print_info, gpu_print_stats;

/* As one bold line. */
void write_dispatch_title(const tks_gpu_summary *summary, size_t width);

/* From --format and --top. */
tks_gpu_report_options report_options_from_flags(const struct arguments *arguments);

extern const struct flag gpu_trace_flags[];
extern const struct command explain_command, diff_command;

#endif
