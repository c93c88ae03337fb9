/* Guessing where the code is loaded, for a trace that does not say. */
#ifndef ATT_ONLY_KERNEL_H
#define ATT_ONLY_KERNEL_H

#include "att/code.h"

/* If there is only one kernel at hand, takes `start`, where a wave started, for its entry. The caller holds the
 * library's lock. */
bool att_guess_load(struct att_code *code, uint64_t start, struct att_load *load);

#endif
