/* Puts the runs of all units on one clock. */
#ifndef NPU_EVENTS_CLOCK_H
#define NPU_EVENTS_CLOCK_H

#include "npu/events/capture.h"

/* No unit counts further than this, which is three days at 1 GHz. */
#define MAX_UNIT_CYCLES (INT64_C(1) << 48)

/* The part that one unit has in a run. */
struct unit_run {
    struct event_unit *unit;
    size_t first_stretch, end_stretch;
    uint64_t order; /* the same for all parts of a run, and higher for a later run */
    bool has_timer;
    uint64_t timer;     /* of its Start */
    int64_t begin, end; /* in the unit's own cycles */
};

typedef ARRAY(struct unit_run) unit_runs;

/* Makes the capture's runs, and sets the run and shift of each stretch. False when memory runs out. */
bool align_runs(struct event_capture *capture, unit_runs *parts);

#endif
