/* What this folder gives to the family's struct trace_family, which has the contracts. */
#ifndef GPU_EXPORT_EXPORT_H
#define GPU_EXPORT_EXPORT_H

#include "family/family.h"

bool gpu_dump(tks_trace *trace, const char *name, struct out *out, tks_error *error);
void gpu_walk_timeline(struct timeline_sink *sink);
void gpu_walk_tables(struct table_sink *sink);
void gpu_walk_stacks(struct stack_sink *sink);
bool gpu_walk_files(tks_trace *trace, const struct file_sink *sink, tks_error *error);

extern const struct export_format rcv_format;

#endif
