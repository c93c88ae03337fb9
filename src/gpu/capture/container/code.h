/* Where the code of a container's dispatch was loaded. Its streams have no load packets that would say so. */
#ifndef GPU_CAPTURE_CONTAINER_CODE_H
#define GPU_CAPTURE_CONTAINER_CODE_H

#include "gpu/capture/candidates.h"

/* False if the container loaded nothing at this GPU address. The caller holds the library's lock. */
bool att_container_find_load(struct att_search *search, uint64_t address, struct att_load *load,
                             struct warnings *warnings);

#endif
