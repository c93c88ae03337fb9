/* On RDNA4 s_barrier_wait sends either an IMMED or nothing. This guesses which, as AMD's decoder does, and gives the
 * silent ones a record. */
#ifndef GPU_DECODE_BARRIER_WAIT_H
#define GPU_DECODE_BARRIER_WAIT_H

#include "gpu/decode/stitcher.h"
#include "gpu/decode/wave.h"

enum att_barrier_guess {
    ATT_BARRIER_AUDIBLE,
    ATT_BARRIER_SILENT,  /* a gap was noted in the wave */
    ATT_BARRIER_UNCLEAR, /* silent before, but it does not look so now: it gets no record */
};

/* The wave's walk stands at an s_barrier_wait, and at the held record of this index. */
enum att_barrier_guess att_barrier_wait_guess(struct att_stitcher *stitcher, struct att_wave *wave, size_t record);

/* Storage for a piece with its gaps filled. Zeroed is empty. */
struct att_filled_piece {
    ARRAY(tks_gpu_record) records;
    ARRAY(tks_gpu_span) spans;
};

/* Points `piece`, which holds the wave's first records, at a copy with a record for each gap, and at the spans that
 * no later gap can split, which it takes from the wave. */
void att_barrier_wait_fill(struct att_wave *wave, tks_gpu_piece *piece, struct att_filled_piece *filled);

#endif
