/* A span is a longest run of cycles in which a slot holds. */
#ifndef NPU_EVENTS_SPANS_H
#define NPU_EVENTS_SPANS_H

#include "npu/events/unit.h"

/* In the unit's own cycles; `end` is exclusive. Returns false to stop the walk. */
typedef bool span_fn(void *user, unsigned slot, int64_t begin, int64_t end);

/* Visits the spans of the slots in `mask`, each slot's in order. False if it was stopped. */
bool stretch_walk_spans(const struct event_unit *unit, const struct event_stretch *stretch, uint8_t mask,
                        span_fn *visit, void *user);

/* The same, but it may leave out spans that lie wholly outside the unit's cycles from `from` to `to`. */
bool stretch_walk_spans_within(const struct event_unit *unit, const struct event_stretch *stretch, uint8_t mask,
                               int64_t from, int64_t to, span_fn *visit, void *user);

/* Adds the number of each slot's spans, without visiting them: two bytes of repeats can stand for a thousand. */
void unit_count_spans(const struct event_unit *unit, uint64_t counts[EVENT_SLOTS]);

#endif
