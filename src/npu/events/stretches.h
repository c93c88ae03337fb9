/* The first pass over the frames. It finds each unit's mode and stretches, and puts all units on one clock. */
#ifndef NPU_EVENTS_STRETCHES_H
#define NPU_EVENTS_STRETCHES_H

#include "npu/events/capture.h"

/* False when memory runs out. */
bool find_stretches(struct event_capture *capture);

#endif
