/* On RDNA4 an s_barrier_wait that has to wait sends no token, and one that need not sends an IMMED. So each execution
 * can differ, and among other IMMED instructions only the records that follow tell which it was. */
#ifndef GPU_DECODE_BARRIER_GUESS_H
#define GPU_DECODE_BARRIER_GUESS_H

#include "gpu/decode/stitcher.h"
#include "gpu/decode/wave.h"

/* The wave's walk stands at an s_barrier_wait. Tells whether the held record of this index is that wait's own. */
bool att_barrier_wait_owns(struct att_stitcher *stitcher, const struct att_wave *wave, size_t record);

#endif
