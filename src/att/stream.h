/* Decoding one .att file: what the two token families share. */
#ifndef ATT_STREAM_H
#define ATT_STREAM_H

#include "att/barrier_wait.h"
#include "att/registers.h"
#include "base/window.h"

/* A clock beyond this (a year at 2 GHz) can only come from damage, and would overflow sums. */
#define ATT_MAX_CLOCK (INT64_C(1) << 56)

struct att_decode_options {
    tks_gpu_rules rules;
    bool stitches; /* false: only the kernels' names are wanted */
};

struct att_stream {
    struct att_sink *sink;
    struct att_header header;
    bool rules_0_1_6;
    bool stitches, keeps_spans;
    struct window window;
    struct att_registers registers;
    struct att_locator locator;
    struct att_stitcher stitcher;
    struct att_filled_piece filled;

    ARRAY(tks_gpu_occupancy) occupancy; /* not yet delivered */
    int64_t running_waves;              /* on all CUs */
    uint64_t incomplete_waves;
    uint64_t checked_to;             /* the offset up to which holes were looked for and progress was reported */
    uint64_t hole_offset, hole_size; /* the run of zeros that ends there */
    bool data_lost, damaged, ends_inside_token;
};

/* Decodes the file at `path` into `sink`. All that goes wrong ends up there. */
void att_decode_file(const char *path, struct att_code *code, struct att_decode_options options, struct att_sink *sink);

/* Makes at least `wanted` bytes available in the window, unless the file ends first, and returns how many there are.
 * Returns 0 once decoding should stop. */
size_t att_stream_fill(struct att_stream *stream, size_t wanted);

/* Warns that decoding stops, or skips something, at `offset`. Only the first such warning of a file is given. */
void att_stream_damaged(struct att_stream *stream, uint64_t offset, const char *what);
void att_stream_data_lost(struct att_stream *stream, uint64_t offset);
void att_stream_write_userdata(struct att_stream *stream, unsigned queue, uint32_t value);

/* Where and when a wave starts or ends. It fits two registers. */
struct att_sighting {
    int64_t time;
    uint8_t cu, simd, slot;
};

/* Adds an event, still to be filled, to a full list. NULL when memory runs out. */
tks_gpu_occupancy *att_stream_make_occupancy_room(struct att_stream *stream);

static inline void att_stream_occupancy(struct att_stream *stream, struct att_sighting place, bool start,
                                        struct att_pc pc)
{
    tks_gpu_occupancy *event = stream->occupancy.count < stream->occupancy.capacity
                                   ? &stream->occupancy.items[stream->occupancy.count++]
                                   : att_stream_make_occupancy_room(stream);
    if (event)
        *event = (tks_gpu_occupancy){place.time, pc.object, pc.address, place.cu, place.simd, place.slot, start};
}

/* Makes room for a record in a full wave, by handing on some of its first `settled` records or by growing. Only at
 * the wave's limit does it hand on others. Returns how many left, and so how far the rest moved down. */
size_t att_stream_make_room(struct att_stream *stream, struct att_wave *wave, size_t settled);
/* Hands on all that the wave still holds. If it is not `complete`, its `end` is the earliest that it can have ended,
 * and `excused` says that this needs no warning. */
void att_stream_end_wave(struct att_stream *stream, struct att_wave *wave, bool excused);

#endif
