/* A trace that ends early: what the user is told, and how a cut is told from damage. */
#ifndef APPLE_FILE_CUT_H
#define APPLE_FILE_CUT_H

#include "apple/file/container.h"

/* These two end the container, with a warning that says where the trace stops. */
void kdebug_end_at_cut(struct kdebug_container *container, const char *part);
void kdebug_end_in_chunk(struct kdebug_container *container, const struct kdebug_chunk *chunk);

/* Makes `size` bytes available. If the trace ends first, it was cut inside `part`. */
bool kdebug_need_bytes(struct kdebug_container *container, size_t size, const char *part);

/* A cut leaves a chunk whose length runs past the end. This fails for the lengths that no cut explains. */
bool kdebug_check_chunk_length(struct kdebug_container *container);

#endif
