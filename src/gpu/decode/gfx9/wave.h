/* Building one gfx9 wave's records.
 *
 * An ordinary instruction appears twice: an ISSUE token says that the wave issued, and a later INST token says what.
 * They pair first in, first out; in between the record is open. An internal instruction (s_waitcnt, s_nop) appears
 * once, as an "immediate", when it finishes. */
#ifndef GPU_DECODE_GFX9_WAVE_H
#define GPU_DECODE_GFX9_WAVE_H

#include "gpu/decode/gfx9/block.h"
#include "gpu/decode/stream.h"

enum gfx9_mode {
    GFX9_ABSENT,
    GFX9_NORMAL,
    GFX9_SAVE_REQUESTED,
    GFX9_SAVED,
    GFX9_RETURNING, /* in the trap handler, or being restored */
};

enum { GFX9_OP_WRITES_PC = 7, GFX9_OP_TRAP = 29 };
/* Only lost tokens let more than a few of either wait. */
enum { GFX9_QUEUE = 64 };
/* What a record's reserved bytes hold. The op is one more than its number. */
enum { GFX9_RECORD_OP, GFX9_RECORD_REPLAYED };

struct gfx9_wave {
    struct att_wave wave;
    enum gfx9_mode mode;
    bool had_context;
    bool dropped_issues; /* it or an earlier wave of its slot */
    unsigned open_head, open_tail, stall_head, stall_tail;
    uint32_t open[GFX9_QUEUE];  /* indexes of held records */
    int64_t stalls[GFX9_QUEUE]; /* when it stalled; ATT_MAX_CLOCK at the tail */
};

struct gfx9_op {
    att_record_tail tail; /* 0 if the record is deleted */
    uint32_t delay;       /* by how many cycles the INST token trails the issue, before rounding to the SIMD's turn */
    bool is_plain;        /* it only identifies its record */
};

extern const struct gfx9_op gfx9_ops[32];

void gfx9_wave_begin(struct att_stream *stream, struct gfx9_wave *wave, tks_gpu_piece who, struct att_pc start);
/* Takes the statuses before `mark`, of a block that began at `begin`, and returns the first that is left. */
const gfx9_mark *gfx9_wave_catch_up(struct att_stream *stream, struct gfx9_wave *wave, const gfx9_mark *statuses,
                                    int64_t begin, gfx9_mark mark);
/* An INST token in any mode and of any op. The SIMDs take turns in a 4-cycle rotation whose `phase` the stream does not
 * state: a record that starts before an earlier one has ended shows that the guess was wrong, and moves it on. */
void gfx9_wave_inst(struct gfx9_wave *wave, unsigned op, int64_t time, unsigned *phase);
/* A WAVE_START token that stands for saving or restoring the wave. */
void gfx9_wave_switch_context(struct att_stream *stream, struct gfx9_wave *wave, int64_t time);
void gfx9_wave_end(struct att_stream *stream, struct gfx9_wave *gfx9, int64_t time);

static ALWAYS_INLINE void gfx9_clip(tks_gpu_record *record, int64_t time)
{
    if (time < att_record_end(record)) {
        record->duration = MAX(time - record->time, 4);
        record->stall = MIN(record->stall, record->duration);
    }
}

/* There must be room. */
static ALWAYS_INLINE void gfx9_wave_immediate(const struct att_stream *stream, struct att_wave *wave, int64_t time)
{
    tks_gpu_record *last = att_wave_last(wave);
    int64_t from = time;
    if (last->category == TKS_GPU_MESSAGE && stream->rules_0_1_6) {
        /* Arriving at a barrier and leaving it become one record. */
        from = last->time + last->stall;
        wave->count--;
    } else if (last->category != TKS_GPU_UNFINISHED) {
        gfx9_clip(last, time);
        from = MIN(att_record_end(last), time);
    }
    int64_t cycles = time - from + 4;
    att_wave_append(wave, TKS_GPU_IMMED, from, cycles, cycles);
    if (wave->keeps_spans) {
        att_wave_close_state(wave, from);
        att_wave_add_span(wave, TKS_GPU_WAIT, cycles);
        wave->state = TKS_GPU_EXEC;
        wave->since = time + 4;
    }
}

static ALWAYS_INLINE bool gfx9_wave_has_open(const struct gfx9_wave *wave)
{
    return wave->open_head != wave->open_tail;
}

/* When the record ends of an instruction whose INST token came at `time`, in this `turn` of the SIMDs. */
static ALWAYS_INLINE int64_t gfx9_finish(const struct gfx9_op *op, int64_t issued, int64_t time, unsigned turn)
{
    return MAX(time - ((turn % 4 + op->delay) & ~3u), issued) + 4;
}

#endif
