/* Stitching: walks the program in step with a wave's records, and so gives each record its instruction.
 * docs/decoding.md has the rules. */
#ifndef GPU_DECODE_STITCH_H
#define GPU_DECODE_STITCH_H

#include "gpu/decode/stitcher.h"
#include "gpu/decode/wave.h"

enum att_patience {
    ATT_MAY_WAIT,  /* stop at an anchor that later tokens may settle */
    ATT_MUST_MOVE, /* there is no room to wait; more tokens will still come */
    ATT_WAVE_OVER,
};

/* Stitches the wave's held records from the first up to about `limit`, going on from where its walk stopped. Returns
 * how many are done, and adds those that got an instruction to `*placed`. The others keep TKS_NO_INSTRUCTION. */
size_t att_stitch(struct att_stitcher *stitcher, struct att_wave *wave, size_t limit, enum att_patience patience,
                  size_t *placed);

#endif
