/* Counts a unit's cycles by the slots that hold in them, and by where they lie among some calls. */
#ifndef NPU_ANALYSIS_EVENTS_TALLY_H
#define NPU_ANALYSIS_EVENTS_TALLY_H

#include "npu/analysis/events/calls.h"

/* The cycles in a call have the zone FIRST_GROUP_ZONE and the call's group. */
enum { ZONE_OUTSIDE, ZONE_BETWEEN, FIRST_GROUP_ZONE };

struct zone {
    size_t number;
    int64_t end;
    size_t call; /* the index of the call that it is or precedes */
};

/* For a cycle of the shared clock. */
struct zone zone_at(const event_calls *calls, int64_t cycle);

struct tally {
    int64_t cycles;
    int64_t by_mask[UINT8_MAX + 1]; /* cycles in which just these slots hold; none are counted for 0 */
};

/* Adds to a tally for each zone. */
void tally_unit(const struct event_unit *unit, const event_calls *calls, struct tally *zones);

void tally_add(struct tally *sum, const struct tally *tally);
/* The cycles in which a slot of `any` holds, and none of `none`. */
int64_t tally_cycles(const struct tally *tally, unsigned any, unsigned none);

#endif
