/* One trace unit: the frames that it sent, and what is known about them. */
#ifndef NPU_EVENTS_UNIT_H
#define NPU_EVENTS_UNIT_H

#include "base/array.h"
#include "npu/events/slots.h"

/* Frames that follow each other without a break. A Start, a Stop and a frame that is not known each make a break. */
struct event_stretch {
    size_t first_byte, end_byte;
    int64_t begin, end; /* in the unit's own cycles, which count from its first Start */
    int64_t shift;      /* from those to the clock that all units share */
    uint32_t run;       /* of the capture, counting from 0 */
};

struct event_unit {
    struct event_place place; /* as its packets give it */
    unsigned packet_type;
    uint64_t packets;
    ARRAY(uint8_t) bytes; /* the frames */

    bool is_configured; /* the design says what it watches */
    struct event_slot slots[EVENT_SLOTS];
    bool has_mode; /* from the design, before the frames are read */
    enum event_mode mode;

    ARRAY(struct event_stretch) stretches;
    bool has_timer;
    uint64_t timer;  /* of its first Start */
    bool is_aligned; /* the timers of its Starts link it to the clock of other units */
    int64_t last_cycle;
    bool lacks_start; /* some of its frames follow no Start */
    bool has_stopped; /* its last frame is a Stop */
    uint64_t overruns;
};

/* The mask of the slots that have this role. */
static inline uint8_t unit_slots_of(const struct event_unit *unit, enum slot_role role)
{
    unsigned mask = 0;
    for (unsigned slot = 0; slot < EVENT_SLOTS; slot++)
        mask |= (unsigned)(unit->slots[slot].role == role) << slot;
    return (uint8_t)mask;
}

#endif
