/* Finds out what a core's waits for locks were for, by the port whose transfer ended each. */
#ifndef NPU_ANALYSIS_EVENTS_WAITS_H
#define NPU_ANALYSIS_EVENTS_WAITS_H

#include "npu/analysis/events/calls.h"

enum { DIRECTIONS = DIRECTION_OUTPUT + 1 };

struct lock_wait {
    int64_t begin, end; /* on the shared clock */
    enum port_direction direction;
};

struct lock_waits {
    size_t count;
    int64_t by_direction[DIRECTIONS];
    int64_t by_slot[EVENT_SLOTS]; /* where just one port can have ended them */
    struct lock_wait longest;
};

/* Takes the waits that begin in or between the calls. */
struct lock_waits find_lock_waits(const struct event_unit *unit, const event_calls *calls);

/* The mask of the slots that watch a port of this direction run. */
uint8_t running_ports(const struct event_unit *unit, enum port_direction direction);

#endif
