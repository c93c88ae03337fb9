/* Tells an event trace by its content. It has no magic number, only a header at every eighth word. */
#ifndef NPU_EVENTS_SNIFF_H
#define NPU_EVENTS_SNIFF_H

#include "os/input.h"

/* If it cannot look, it says why. */
bool event_input_is_trace(struct input input, tks_error *error);

#endif
