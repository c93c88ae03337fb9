/* What this folder gives to the family's struct trace_family, which has the contracts. */
#ifndef APPLE_EXPORT_EXPORT_H
#define APPLE_EXPORT_EXPORT_H

#include "apple/symbols/frame.h"
#include "family/family.h"

bool apple_dump(tks_trace *trace, const char *table, struct out *out, tks_error *error);
void apple_walk_timeline(struct timeline_sink *sink);
void apple_walk_tables(struct table_sink *sink);
void apple_walk_stacks(struct stack_sink *sink);

/* Pushes the outermost frame first. An inlined one ends in "_[i]", as flame graph tools expect. */
void apple_push_frames(struct stack_sink *sink, const struct apple_stack *stack);

#endif
