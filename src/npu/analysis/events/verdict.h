/* Says what bounds a core. The thresholds are rules of thumb. */
#ifndef NPU_ANALYSIS_EVENTS_VERDICT_H
#define NPU_ANALYSIS_EVENTS_VERDICT_H

#include "npu/analysis/events/summary.h"

/* Sets the core's verdict, and what it waits for. All units must be summed up. */
void judge_core(struct core_summary *core, const struct event_summary *summary);

/* "compute", "input", "output", "input or output", "memory conflicts" or "unknown". */
const char *core_verdict_name(enum core_verdict verdict);

/* Whether the longest wait is most of all waiting, in a run of many calls: a pause, and not the rule. */
bool core_has_pause(const struct core_summary *core);
/* The window's cycles of waiting, without such a pause. */
int64_t core_regular_waiting(const struct core_summary *core);

/* The summary of the unit of the core's memory module; NULL if that was not traced in time. */
const struct unit_summary *memory_module_of(const struct event_summary *summary, const struct core_summary *core);

#endif
