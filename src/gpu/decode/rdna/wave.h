/* Building one RDNA wave's records. One token gives one record. The common cases are inline, for the token loop. */
#ifndef GPU_DECODE_RDNA_WAVE_H
#define GPU_DECODE_RDNA_WAVE_H

#include "gpu/decode/rdna/ops.h"
#include "gpu/decode/stream.h"

/* Each of these keeps a wave off the common path. */
enum {
    RDNA_ABSENT = 1,
    RDNA_SUSPENDED = 2,  /* in the trap handler, or saved */
    RDNA_AT_BARRIER = 4, /* its last record lasts until its next token */
    RDNA_SCALE_DUE = 8,  /* its next INST takes in a scale load */
    RDNA_REPLAYING = 16, /* READY is ignored until the replayed instruction has issued */
};

struct rdna_wave {
    unsigned flags;
    int64_t last_inst_time;
    int64_t replay_end; /* READY is still ignored in this cycle */
    struct att_wave wave;
};

/* These take a wave in any condition, also an absent one. */
void rdna_wave_begin(struct att_stream *stream, struct rdna_wave *wave, tks_gpu_piece who, struct att_pc start);
void rdna_wave_valu(struct att_stream *stream, struct rdna_wave *wave, unsigned cycles, int64_t time);
void rdna_wave_immediate(struct att_stream *stream, struct rdna_wave *wave, int64_t time);
void rdna_wave_inst(struct att_stream *stream, struct rdna_wave *wave, struct rdna_op op, int64_t time);
void rdna_wave_new_pc(struct rdna_wave *wave, struct att_pc pc, int64_t time);
void rdna_wave_save(struct att_stream *stream, struct rdna_wave *wave, int64_t time);
void rdna_wave_restore(struct rdna_wave *wave, int64_t time);
void rdna_wave_end(struct att_stream *stream, struct rdna_wave *rdna, int64_t time);
void rdna_wave_deliver(struct att_stream *stream, struct rdna_wave *wave);

/* Ends the barrier that the wave is at, if any. Returns whether a token at `time` gives the wave a record. */
bool rdna_wave_resume(struct rdna_wave *rdna, int64_t time);

/* These two add a record to a running wave that has room. `keeps_spans` is the wave's, for the compiler's sake. */

static ALWAYS_INLINE void rdna_wave_add_executed(struct att_wave *wave, unsigned category, int64_t cycles, int64_t time,
                                                 bool keeps_spans)
{
    /* Whether it stalled is too random for a branch. */
    int64_t from = MIN(time, wave->since + ((int64_t)(wave->state != TKS_GPU_STALL) << 62));
    if (keeps_spans)
        att_wave_close_state(wave, time);
    att_wave_set_state(wave, TKS_GPU_EXEC, time);
    att_wave_append(wave, category, from, time - from + cycles, time - from);
}

/* An internal instruction is reported when it finishes, and has waited since the last record ended. */
static ALWAYS_INLINE void rdna_wave_add_immediate(struct att_wave *wave, int64_t time, bool keeps_spans)
{
    int64_t from = wave->count > 0 ? MIN(time, att_record_end(att_wave_last(wave))) : time;
    if (keeps_spans) {
        att_wave_enter(wave, TKS_GPU_WAIT, from);
        att_wave_close_state(wave, time + 1);
    }
    att_wave_set_state(wave, TKS_GPU_EXEC, time + 1);
    att_wave_append(wave, TKS_GPU_IMMED, from, time - from + 1, time - from);
}

static ALWAYS_INLINE void rdna_wave_ready(struct rdna_wave *wave, int64_t time)
{
    if (UNLIKELY(wave->flags)) {
        if (wave->flags & (RDNA_ABSENT | RDNA_REPLAYING))
            return;
        rdna_wave_resume(wave, time - 1);
    }
    if (time != wave->replay_end)
        att_wave_enter(&wave->wave, TKS_GPU_STALL, time);
}

#endif
