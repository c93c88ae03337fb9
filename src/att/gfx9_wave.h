/* Building one gfx9 wave's records.
 *
 * An ordinary instruction appears twice: an ISSUE token says that the wave issued, and a later INST token says what.
 * They pair first in, first out; in between the record is open. An internal instruction (s_waitcnt, s_nop) appears
 * once, as an "immediate", when it finishes. The common cases are inline, for the token loop. */
#ifndef ATT_GFX9_WAVE_H
#define ATT_GFX9_WAVE_H

#include "att/stream.h"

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
/* What a record's reserved bytes hold. */
enum { GFX9_RECORD_OP, GFX9_RECORD_REPLAYED };

struct gfx9_wave {
    struct att_wave wave;
    enum gfx9_mode mode;
    bool had_context;
    unsigned open_head, open_tail, stall_head, stall_tail;
    uint32_t open[GFX9_QUEUE];  /* indexes of held records */
    int64_t stalls[GFX9_QUEUE]; /* when it stalled; ATT_MAX_CLOCK at the tail */
};

struct gfx9_op {
    uint8_t category; /* NONE: the record is deleted */
    uint8_t delay;    /* by how many cycles the INST token trails the issue, before rounding to the SIMD's turn */
    bool is_plain;    /* gfx9_wave_identify() is all that it needs */
};

extern const struct gfx9_op gfx9_ops[32];

void gfx9_wave_begin(struct att_stream *stream, struct gfx9_wave *wave, tks_gpu_piece who, struct att_pc start);
void gfx9_wave_make_room(struct att_stream *stream, struct gfx9_wave *wave);
/* An INST token in any mode and of any op. `phase` is the stream's; see gfx9_wave_identify(). */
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

static ALWAYS_INLINE void gfx9_wave_stall(struct gfx9_wave *wave, int64_t time)
{
    wave->stalls[wave->stall_tail++ % GFX9_QUEUE] = time;
    wave->stall_head += wave->stall_tail - wave->stall_head == GFX9_QUEUE;
    wave->stalls[wave->stall_tail % GFX9_QUEUE] = ATT_MAX_CLOCK;
    if (wave->wave.keeps_spans)
        att_wave_enter(&wave->wave, TKS_GPU_STALL, time);
}

static ALWAYS_INLINE void gfx9_wave_issue(struct att_stream *stream, struct gfx9_wave *wave, int64_t time)
{
    if (UNLIKELY(wave->wave.count == wave->wave.capacity))
        gfx9_wave_make_room(stream, wave);
    wave->open_head += wave->open_tail - wave->open_head == GFX9_QUEUE;
    wave->open[wave->open_tail++ % GFX9_QUEUE] = (uint32_t)wave->wave.count;
    att_wave_append(&wave->wave, TKS_GPU_UNFINISHED, time, 0, 0);
    if (wave->wave.keeps_spans)
        att_wave_enter(&wave->wave, TKS_GPU_EXEC, time);
}

static ALWAYS_INLINE void gfx9_wave_immediate(struct att_stream *stream, struct gfx9_wave *gfx9, int64_t time)
{
    struct att_wave *wave = &gfx9->wave;
    if (UNLIKELY(wave->count == wave->capacity))
        gfx9_wave_make_room(stream, gfx9);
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

/* Takes the oldest open record. The SIMDs take turns in a 4-cycle rotation whose phase the stream does not state: a
 * record that starts before an earlier one has ended shows that the guess was wrong, and moves it on. */
static ALWAYS_INLINE tks_gpu_record *gfx9_wave_take_open(struct gfx9_wave *wave, unsigned *phase)
{
    tks_gpu_record *record = &wave->wave.records[wave->open[wave->open_head++ % GFX9_QUEUE]];
    *phase += record->time < att_record_end(att_wave_last(&wave->wave) - 1);
    gfx9_clip(record - 1, record->time);
    return record;
}

/* Gives a record that was open its category, duration and stall. */
static ALWAYS_INLINE void gfx9_wave_identify(struct gfx9_wave *wave, tks_gpu_record *record, unsigned op, int64_t time,
                                             unsigned phase)
{
    int64_t issued = record->time, delay = ((phase + wave->wave.piece.simd) % 4 + gfx9_ops[op].delay) & ~3u;
    int64_t end = MAX(time - delay, issued) + 4;

    int64_t stalled = wave->stalls[wave->stall_head % GFX9_QUEUE];
    bool has_stall = stalled < issued;
    wave->stall_head += has_stall;
    while (UNLIKELY(wave->stalls[wave->stall_head % GFX9_QUEUE] < issued))
        stalled = wave->stalls[wave->stall_head++ % GFX9_QUEUE];
    int64_t after_previous = MAX(stalled, att_record_end(record - 1));
    int64_t from = issued + ((after_previous - issued) & -(int64_t)has_stall);

    record->time = from;
    record->duration = MAX(end - from, 4);
    record->stall = MAX(issued - from, 0);
    record->category = gfx9_ops[op].category;
    record->reserved[GFX9_RECORD_OP] = (uint8_t)(op + 1);
}

#endif
