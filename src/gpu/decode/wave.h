/* A live wave. It holds only its latest records: older ones are stitched and handed on in pieces. */
#ifndef GPU_DECODE_WAVE_H
#define GPU_DECODE_WAVE_H

#include "base/bytes.h"
#include "gpu/capture/dispatch_code.h"
#include "tickscope/gpu.h"

/* Later tokens can change a record, and stitching looks ahead, but neither reaches further than this. */
enum { ATT_HELD_RECORDS = 256 };
/* It holds more only while it waits for a token. */
enum { ATT_MAX_HELD_RECORDS = 32768 };

/* The only addresses that a trace holds: a wave's start, and the targets of computed jumps and trap returns. */
struct att_anchor {
    uint64_t record;  /* counted from the wave's first */
    struct att_pc pc; /* null until its token comes */
    bool is_wave_start;
};

/* Where stitching stands. Zeroed is a new wave. */
struct att_walk {
    enum { ATT_WALKING, ATT_SEEKING_ANCHOR, ATT_STOPPED } mode;
    struct att_place next;
    uint64_t skipped_credit; /* instructions that the hardware skipped: each excuses one s_waitcnt */
    uint64_t missed_record;  /* `misses` instructions in a row have not fitted this record */
    unsigned misses;
    bool starts_in_known_object;
    bool gave_up; /* before the last record */
};

/* A barrier wait that sent no token, before the held record of this index. */
struct att_gap {
    size_t record;
    uint32_t instruction;
};

struct att_wave {
    /* records[-1] and records[-2] exist, end long ago and are UNFINISHED, so the first records need no special case. */
    tks_gpu_record *records;
    size_t count, capacity;
    uint8_t state; /* the current one, which is not in `spans` yet */
    int64_t since;
    bool keeps_spans;

    tks_gpu_piece piece;   /* who it is */
    uint64_t handed_on;    /* records before records[0] */
    int64_t handed_on_end; /* of the last of those; at first the wave's begin */
    ARRAY(tks_gpu_span) spans;
    int64_t spans_begin;
    ARRAY(struct att_anchor) anchors; /* those that the walk has not passed */
    bool ever_anchored;
    struct att_walk walk;
    ARRAY(struct att_gap) gaps;
    tks_error *failure;
};

/* Starts a wave in zeroed or used storage. `who` gives cu, simd, slot and begin; `start` may be null.
 * All functions here report lack of memory through `failure`. */
bool att_wave_begin(struct att_wave *wave, tks_gpu_piece who, struct att_pc start, bool keeps_spans,
                    tks_error *failure);
/* Doubles the room for records, unless it is at its limit. */
bool att_wave_grow(struct att_wave *wave);
void att_wave_free(struct att_wave *wave);

/* Says that the held record of this index, which may be yet to come, is the target of a computed jump. */
void att_wave_expect_anchor(struct att_wave *wave, size_t record);
/* Takes the target of a computed jump, which can come several records after it. */
void att_wave_fill_anchor(struct att_wave *wave, struct att_pc pc);

static ALWAYS_INLINE void att_wave_add_span(struct att_wave *wave, tks_gpu_state state, int64_t cycles)
{
    if (wave->keeps_spans && !ARRAY_PUSH(&wave->spans, (tks_gpu_span){cycles, (uint8_t)state}))
        fail_memory(wave->failure);
}

static inline int64_t att_record_end(const tks_gpu_record *record)
{
    return record->time + record->duration;
}

static inline tks_gpu_record *att_wave_last(const struct att_wave *wave)
{
    return wave->records + wave->count - 1;
}

/* The last 8 bytes of a new record, for storing them at once. `note` goes into the first reserved byte. */
typedef uint64_t att_record_tail;
#define ATT_RECORD_TAIL(category, note) (TKS_NO_INSTRUCTION | (uint64_t)(category) << 32 | (uint64_t)(note) << 40)

static ALWAYS_INLINE void att_record_set(tks_gpu_record *record, int64_t time, int64_t duration, int64_t stall,
                                         att_record_tail tail)
{
    record->time = time;
    record->duration = duration;
    record->stall = stall;
    memcpy((char *)record + offsetof(tks_gpu_record, instruction), &tail, sizeof tail);
}

/* There must be room. */
static ALWAYS_INLINE void att_wave_append(struct att_wave *wave, unsigned category, int64_t time, int64_t duration,
                                          int64_t stall)
{
    att_record_set(&wave->records[wave->count++], time, duration, stall, ATT_RECORD_TAIL(category, 0));
}

/* Ends the current state at `time`, if that is after it began. */
static ALWAYS_INLINE void att_wave_close_state(struct att_wave *wave, int64_t time)
{
    if (!wave->keeps_spans || time <= wave->since)
        return;
    if (wave->spans.count > 0 && ARRAY_LAST(&wave->spans)->state == wave->state)
        ARRAY_LAST(&wave->spans)->cycles = wrapping_add(ARRAY_LAST(&wave->spans)->cycles, time - wave->since);
    else
        att_wave_add_span(wave, wave->state, time - wave->since);
}

static ALWAYS_INLINE void att_wave_set_state(struct att_wave *wave, tks_gpu_state state, int64_t time)
{
    wave->since = MAX(wave->since, time);
    wave->state = (uint8_t)state;
}

static ALWAYS_INLINE void att_wave_enter(struct att_wave *wave, tks_gpu_state state, int64_t time)
{
    att_wave_close_state(wave, time);
    att_wave_set_state(wave, state, time);
}

static inline void att_wave_count_context(struct att_wave *wave)
{
    if (wave->piece.contexts < UINT8_MAX)
        wave->piece.contexts++;
}

#endif
