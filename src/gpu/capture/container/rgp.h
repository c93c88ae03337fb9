/* Radeon GPU Profiler captures as Mesa writes them: a header, and a list of chunks. */
#ifndef GPU_CAPTURE_CONTAINER_RGP_H
#define GPU_CAPTURE_CONTAINER_RGP_H

#include "gpu/capture/container/container.h"

/* Whether these 8 bytes start a capture, in this format or in the one of AMD's own drivers, which is not read. */
bool rgp_has_signature(const uint8_t *start);

/* Fills the container from its `content`. Fails unless that gives a stream. */
bool rgp_read(struct att_container *container, tks_error *error);

#endif
