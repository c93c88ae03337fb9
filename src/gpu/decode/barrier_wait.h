/* Gives a record to each s_barrier_wait that sent no token, as AMD's decoder does. barrier_guess.h tells which did. */
#ifndef GPU_DECODE_BARRIER_WAIT_H
#define GPU_DECODE_BARRIER_WAIT_H

#include "gpu/decode/wave.h"

/* The wave's walk stands at a silent s_barrier_wait, which ran before the held record of this index. */
void att_barrier_wait_note_gap(struct att_wave *wave, size_t record);

/* Storage for a piece with its gaps filled. Zeroed is empty. */
struct att_filled_piece {
    ARRAY(tks_gpu_record) records;
    ARRAY(tks_gpu_span) spans;
};

/* Points `piece`, which holds the wave's first records, at a copy with a record for each gap, and at the spans that
 * no later gap can split, which it takes from the wave. */
void att_barrier_wait_fill(struct att_wave *wave, tks_gpu_piece *piece, struct att_filled_piece *filled);

#endif
