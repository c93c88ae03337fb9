/* Stitching: walks the program in step with a wave's records, and so gives each record its instruction.
 * docs/decoding.md has the rules. */
#ifndef GPU_DECODE_STITCH_H
#define GPU_DECODE_STITCH_H

#include "gpu/decode/locator.h"
#include "gpu/decode/sink.h"
#include "gpu/decode/wave.h"

/* Real code has about one instruction without a record for each with one. Without a limit, a listing of little else
 * would cost its whole length for each record. */
enum { ATT_FREE_PASSES = 1 << 24, ATT_PASSES_PER_RECORD = 32 };

/* What the waves of one stream share. */
struct att_stitcher {
    struct att_locator *locator;
    struct att_fit *fit;
    enum amdgpu_isa isa;
    bool silent_barrier_waits;
    uint8_t category[AMDGPU_CLASS_COUNT];    /* what each class gives on this chip; NONE if it has its own rule */
    uint16_t plain_fits[AMDGPU_CLASS_COUNT]; /* a bit for each category that fits it with no further work */
    struct map barrier_waits;                /* by instruction: whether it has proved silent or audible */
    int64_t passes_left;                     /* steps that place no record */
    bool ran_out;                            /* of those, so that walks stop */
};

void att_stitcher_init(struct att_stitcher *stitcher, const struct att_header *header, struct att_locator *locator,
                       struct att_fit *fit);
void att_stitcher_free(struct att_stitcher *stitcher);

enum att_patience {
    ATT_MAY_WAIT,  /* stop at an anchor that later tokens may settle */
    ATT_MUST_MOVE, /* there is no room to wait; more tokens will still come */
    ATT_WAVE_OVER,
};

/* Stitches the wave's held records from the first up to about `limit`, going on from where its walk stopped. Returns
 * how many are done, and adds those that got an instruction to `*placed`. The others keep TKS_NO_INSTRUCTION. */
size_t att_stitch(struct att_stitcher *stitcher, struct att_wave *wave, size_t limit, enum att_patience patience,
                  size_t *placed);

/* For barrier_wait.c: the place after `place`, or at its target if the branch is taken. Null function if none. */
struct att_place att_stitch_follow(struct att_stitcher *stitcher, struct att_place place, bool branch_taken);
/* Whether the hardware turns an instruction of this category into an IMMED when it has no active lane. */
bool att_stitch_is_skippable(unsigned category);

#endif
