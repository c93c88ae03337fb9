/* From the tokens of one .att file to its sink: what the two token families share. */
#ifndef GPU_DECODE_STREAM_H
#define GPU_DECODE_STREAM_H

#include "gpu/decode/barrier_wait.h"
#include "gpu/decode/registers.h"
#include "gpu/decode/source.h"
#include "gpu/decode/stitch.h"
#include "os/pipeline.h"

struct att_stream {
    struct att_sink *sink;
    struct att_header header;
    bool rules_0_1_6;
    bool stitches, keeps_spans;
    const char *name; /* for messages */
    atomic_uint *spare_threads;
    struct att_registers registers;
    struct att_locator locator;
    struct att_stitcher stitcher;
    struct att_filled_piece filled;

    ARRAY(tks_gpu_occupancy) occupancy; /* not yet delivered */
    int64_t running_waves;              /* on all CUs */
    uint64_t incomplete_waves;
    struct att_source_status found;   /* up to the end of the current block */
    uint64_t stored_size, other_work; /* see work_budget.h */
    bool data_lost, damaged;
    bool is_too_dense, overfilled_wave; /* the limits that it has passed */
};

/* Runs a family's tokenizer and decoder, on two threads if one is spare. */
void att_stream_run(struct att_stream *stream, struct pipeline pipeline);
/* For the start of each block. False once decoding should stop. */
bool att_stream_begin_block(struct att_stream *stream, const struct att_source_status *found);
/* Delivers what is left, and frees the stream. */
void att_stream_finish(struct att_stream *stream);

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
