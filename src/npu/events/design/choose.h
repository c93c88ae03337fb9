/* Chooses the design that fits a capture, and names the slots by it. */
#ifndef NPU_EVENTS_DESIGN_CHOOSE_H
#define NPU_EVENTS_DESIGN_CHOOSE_H

#include "npu/events/capture.h"

/* Fails only if the user's own design cannot be used. Without any, the slots are numbered. */
bool apply_best_design(struct event_capture *capture, const struct event_source *source, tks_error *error);

#endif
