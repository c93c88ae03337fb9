/* What a slot or a core does with its time, in the few kinds that the viewer tells apart. */
#ifndef NPU_VIEW_EVENTS_ACTIVITY_H
#define NPU_VIEW_EVENTS_ACTIVITY_H

#include "npu/analysis/events/summary.h"

enum activity { ACTIVITY_OTHER, ACTIVITY_VECTOR, ACTIVITY_TRANSFER, ACTIVITY_WAIT, ACTIVITY_CONFLICT, ACTIVITIES };

enum activity activity_of_slot(const struct event_slot *slot);

/* Each is 0 to 1, or NaN if it is not known. */
struct core_shares {
    double vector; /* of its calls */
    double working, waiting, memory_stalls, stalled;
};

/* Of the core's time; for a core that never gets to work, of its whole trace. */
struct core_shares shares_of_core(const struct core_summary *core);

#endif
