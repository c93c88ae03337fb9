/* Guessing where the code is loaded, for a trace that does not say. */
#ifndef GPU_CAPTURE_ONLY_KERNEL_H
#define GPU_CAPTURE_ONLY_KERNEL_H

#include "gpu/capture/candidates.h"

/* If there is only one kernel at hand, takes `start`, where a wave started, for its entry. The caller holds the
 * library's lock. */
bool att_guess_load(struct att_search *search, uint64_t start, struct att_load *load, struct warnings *warnings);

#endif
