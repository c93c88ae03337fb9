/* tinygrad's profile.pkl: a pickled list of events, of which some hold a program and some one engine's stream. */
#ifndef GPU_CAPTURE_CONTAINER_TINYGRAD_H
#define GPU_CAPTURE_CONTAINER_TINYGRAD_H

#include "gpu/capture/container/container.h"

/* Whether a pickle that starts with these bytes seems to be a profile, and not some other program's data. */
bool tinygrad_is_profile(const uint8_t *start, size_t size);

/* Fills the container from its `content`. Fails unless that gives a stream. */
bool tinygrad_read(struct att_container *container, tks_error *error);

#endif
