/* What this folder gives to the family's struct trace_family, which has the contracts. */
#ifndef NPU_EXPORT_EVENTS_EXPORT_H
#define NPU_EXPORT_EVENTS_EXPORT_H

#include "family/family.h"

bool event_dump(tks_trace *trace, const char *table, struct out *out, tks_error *error);
void event_walk_timeline(struct timeline_sink *sink);
void event_walk_tables(struct table_sink *sink);
void event_walk_stacks(struct stack_sink *sink);

#endif
