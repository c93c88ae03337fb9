/* Decodes the frames of one unit. docs/npu-event-format.md has their layouts. */
#ifndef NPU_EVENTS_FRAMES_H
#define NPU_EVENTS_FRAMES_H

#include "base/bytes.h"
#include "npu/events/unit.h"

/* This many zero bytes follow a unit's last, so that whole words can be loaded. */
enum { FRAME_PADDING = 8 };

enum {
    FIRST_REPEAT1 = 0xd8,
    FIRST_STOP = 0xdc,
    FIRST_REPEAT0 = 0xe0,
    FIRST_START = 0xf0,
    FIRST_UNKNOWN = 0xf8,
    FILLER = 0xfe,
    SYNC = 0xff,
};
enum { SYNC_CYCLES = 1 << 18, WORD_BYTES = 4 };

/* Of a frame that says which slots hold, by its first byte. */
struct frame_layout {
    uint8_t bytes; /* 0 if it is another frame */
    uint8_t gap_bits;
    bool has_mask; /* and not one slot's number */
};
extern const struct frame_layout frame_layouts[UINT8_MAX + 1];

struct frame_cursor {
    const uint8_t *at, *end;
    int64_t cycle; /* the first that no frame has covered yet */
};

/* `count` times over: `period` cycles, in the last of which the slots of `mask` hold. None holds in the others. */
struct event_step {
    int64_t first; /* the first cycle in which they hold */
    int64_t period, count;
    uint8_t mask;
};

/* `count` cycles at one address, in which the slots of `mask` held. */
struct pc_step {
    int64_t count;
    uint16_t pc;
    uint8_t mask;
};

static inline struct frame_cursor cursor_of_stretch(const struct event_unit *unit, const struct event_stretch *stretch)
{
    const uint8_t *bytes = unit->bytes.items;
    return (struct frame_cursor){bytes + stretch->first_byte, bytes + stretch->end_byte, stretch->begin};
}

static inline uint32_t frame_word(const uint8_t *at)
{
    return __builtin_bswap32(load32(at));
}

/* Passes the repeats and fillers at the cursor, and returns the sum of the repeats. */
static ALWAYS_INLINE int64_t take_repeats(struct frame_cursor *cursor)
{
    int64_t repeats = 0;
    while (cursor->at < cursor->end && *cursor->at >= FIRST_REPEAT1) {
        uint8_t first = *cursor->at;
        if (first >= FIRST_REPEAT0 && first < FIRST_START) {
            repeats += first & 0xf;
            cursor->at++;
        } else if (first == FILLER) {
            cursor->at++;
        } else if (first < FIRST_STOP && cursor->at + 1 < cursor->end) {
            repeats += (first & 3) << 8 | cursor->at[1];
            cursor->at += 2;
        } else {
            break;
        }
    }
    return repeats;
}

/* For event-time mode. False at the cursor's end, and at any frame that makes a break. */
static ALWAYS_INLINE bool next_step(struct frame_cursor *cursor, struct event_step *step)
{
    const struct frame_layout layout = frame_layouts[*cursor->at];
    if (UNLIKELY(layout.bytes == 0 || cursor->at + layout.bytes > cursor->end))
        return false;
    uint32_t frame = frame_word(cursor->at) >> (32 - 8 * layout.bytes);
    uint32_t slots = frame >> layout.gap_bits;
    uint32_t gap = frame & ((1U << layout.gap_bits) - 1);
    step->mask = (uint8_t)(layout.has_mask ? slots : 1U << (slots & 7));
    step->period = gap + 1;
    if (UNLIKELY(*cursor->at == SYNC))
        *step = (struct event_step){.period = SYNC_CYCLES};
    cursor->at += layout.bytes;
    step->count = 1 + take_repeats(cursor);
    step->first = cursor->cycle + step->period - 1;
    cursor->cycle += step->period * step->count;
    return true;
}

/* The cycle after the last in which its slots hold. */
static inline int64_t step_end(const struct event_step *step)
{
    return step->first + (step->count - 1) * step->period + 1;
}

/* How many times its slots hold before `cycle`. */
static inline int64_t step_count_before(const struct event_step *step, int64_t cycle)
{
    if (cycle <= step->first)
        return 0;
    return cycle >= step_end(step) ? step->count : (cycle - step->first - 1) / step->period + 1;
}

static inline bool is_pc_frame(uint32_t word)
{
    return word >> 26 == 0x31 && bits(word, 14, 17) == 0;
}

/* For event-PC mode, likewise. */
static inline bool next_pc_step(struct frame_cursor *cursor, struct pc_step *step)
{
    uint32_t word = frame_word(cursor->at);
    if (cursor->at + WORD_BYTES > cursor->end || !is_pc_frame(word))
        return false;
    cursor->at += WORD_BYTES;
    *step = (struct pc_step){.pc = (uint16_t)bits(word, 0, 13), .mask = (uint8_t)bits(word, 18, 25)};
    step->count = 1 + take_repeats(cursor);
    return true;
}

#endif
