#include "gpu/decode/stream.h"

#include "gpu/decode/work_budget.h"

#include <inttypes.h>

enum { FIRST_OCCUPANCY_ROOM = 512, OCCUPANCY_BATCH = 8192 };

bool att_stream_begin_block(struct att_stream *stream, const struct att_source_status *found)
{
    stream->is_too_dense =
        att_work_done(&stream->sink->tally, &stream->found, stream->other_work) > att_work_budget(stream->stored_size);
    if (stream->is_too_dense)
        return false;
    if (found->damage)
        att_stream_damaged(stream, found->damage_offset, found->damage);
    if (found->bytes_read > stream->found.bytes_read)
        att_sink_progress(stream->sink, found->bytes_read - stream->found.bytes_read);
    stream->found = *found;
    return att_sink_ok(stream->sink);
}

void att_stream_run(struct att_stream *stream, struct pipeline pipeline)
{
    pipeline.spare_threads = stream->spare_threads;
    if (!pipeline_run(&pipeline))
        fail_memory(&stream->sink->failure);
}

void att_stream_damaged(struct att_stream *stream, uint64_t offset, const char *what)
{
    if (!stream->damaged)
        warn(&stream->sink->warnings, "DAMAGED", "%s, offset %" PRIu64 ": %s", stream->name, offset, what);
    stream->damaged = true;
}

void att_stream_data_lost(struct att_stream *stream, uint64_t offset)
{
    if (!stream->data_lost)
        warn(&stream->sink->warnings, "DATA_LOST",
             "%s, near offset %" PRIu64 ": the GPU dropped trace packets, so records are missing. Trace fewer "
             "engines or SIMDs, or sample counters less often",
             stream->name, offset);
    stream->data_lost = true;
}

void att_stream_write_userdata(struct att_stream *stream, unsigned queue, uint32_t value)
{
    if (!att_registers_write_userdata(&stream->registers, queue, value))
        fail_memory(&stream->sink->failure);
}

/* Settles the address of the events from `first` on that have the same one. Returns where they end. */
static tks_gpu_occupancy *explain_run(struct att_stream *stream, tks_gpu_occupancy *first, const tks_gpu_occupancy *end)
{
    struct att_pc seen = {first->code_object, first->address}, pc = att_locator_explain(&stream->locator, seen, true);
    uint64_t starts = 0;
    tks_gpu_occupancy *event = first;
    for (; event < end && att_pc_equal(seen, (struct att_pc){event->code_object, event->address}); event++) {
        event->code_object = pc.object;
        event->address = pc.address;
        starts += event->start;
    }
    att_kernel_counts *kernels = &stream->sink->tally.kernels;
    if (starts > 0 && !att_pc_is_null(pc) && kernels->count < ATT_MAX_KERNELS &&
        !att_count_kernel(kernels, att_locator_kernel_name(&stream->locator, pc), starts))
        fail_memory(&stream->sink->failure);
    return event;
}

/* Delivery waits for a batch because a load packet can follow the first waves that need it. */
static void deliver_occupancy(struct att_stream *stream)
{
    tks_gpu_occupancy *events = stream->occupancy.items;
    for (size_t done = 0; done < stream->occupancy.count;)
        done = (size_t)(explain_run(stream, events + done, events + stream->occupancy.count) - events);
    att_sink_occupancy(stream->sink, events, stream->occupancy.count);
    stream->occupancy.count = 0;
}

tks_gpu_occupancy *att_stream_make_occupancy_room(struct att_stream *stream)
{
    if (stream->occupancy.count >= OCCUPANCY_BATCH)
        deliver_occupancy(stream);
    if (ARRAY_RESERVE(&stream->occupancy, MAX(stream->occupancy.count + 1, FIRST_OCCUPANCY_ROOM)))
        return &stream->occupancy.items[stream->occupancy.count++];
    fail_memory(&stream->sink->failure);
    return NULL;
}

static size_t stitch(struct att_stream *stream, struct att_wave *wave, size_t limit, enum att_patience patience,
                     size_t *placed)
{
    if (stream->stitches)
        return att_stitch(&stream->stitcher, wave, limit, patience, placed);
    wave->anchors.count = 0;
    return limit;
}

static void hand_on(struct att_stream *stream, struct att_wave *wave, size_t count, size_t placed)
{
    tks_gpu_piece *piece = &wave->piece;
    piece->records = wave->records;
    piece->record_count = count;
    size_t spans = 0;
    if (stream->header.silent_barrier_waits) {
        att_barrier_wait_fill(wave, piece, &stream->filled);
    } else {
        spans = piece->last ? wave->spans.count : wave->spans.count - MIN(wave->spans.count, ATT_HELD_RECORDS);
        piece->spans = wave->spans.items;
        piece->span_count = spans;
    }
    att_sink_piece(stream->sink, piece, placed + piece->record_count - count);
    piece->first = false;
    ARRAY_DROP_FRONT(&wave->spans, spans);
    wave->handed_on_end = att_record_end(wave->records + count - 1);
    wave->handed_on += count;
    array_drop_front(wave->records, &wave->count, count, sizeof *wave->records);
}

size_t att_stream_make_room(struct att_stream *stream, struct att_wave *wave, size_t settled)
{
    size_t placed = 0;
    size_t done = stitch(stream, wave, settled - MIN(settled, ATT_HELD_RECORDS), ATT_MAY_WAIT, &placed);
    if (done > 0)
        hand_on(stream, wave, done, placed);
    /* Freeing only a little each time would make the moves quadratic. */
    if (done >= wave->capacity / 4 || att_wave_grow(wave))
        return done;
    stream->overfilled_wave = true;
    placed = 0;
    size_t forced = stitch(stream, wave, wave->count / 2, ATT_MUST_MOVE, &placed);
    hand_on(stream, wave, forced, placed);
    return done + forced;
}

void att_stream_end_wave(struct att_stream *stream, struct att_wave *wave, bool excused)
{
    tks_gpu_piece *piece = &wave->piece;
    size_t placed = 0;
    if (wave->handed_on + wave->count == 0 && wave->anchors.count > 0)
        stream->sink->tally.recordless_start = att_locator_explain(&stream->locator, wave->anchors.items[0].pc, true);
    stitch(stream, wave, wave->count, ATT_WAVE_OVER, &placed);
    for (size_t i = 0; i < wave->count && !piece->complete; i++)
        piece->end = MAX(piece->end, att_record_end(&wave->records[i]) + 4);
    if (!piece->complete && !excused)
        stream->incomplete_waves++;
    else if (wave->walk.gave_up && wave->walk.starts_in_known_object)
        stream->sink->tally.fit.waves_ended_early++;
    piece->last = true;
    hand_on(stream, wave, wave->count, placed);
}

static void warn_of_limits(const struct att_stream *stream)
{
    struct warnings *warnings = &stream->sink->warnings;
    if (stream->is_too_dense)
        warn(warnings, "TOO_MANY",
             "%s unpacks to more than the limit of %d records for each stored byte, so reading stops at offset %" PRIu64
             "; unpack it yourself if you trust it",
             stream->name, ATT_WORK_PER_STORED_BYTE, stream->found.offset);
    if (stream->overfilled_wave)
        warn(warnings, "TOO_MANY",
             "%s: a wave waits for a token, such as a jump's target, beyond the limit of %d records; those have no "
             "instruction",
             stream->name, ATT_MAX_HELD_RECORDS);
    if (stream->registers.loads.overflowed)
        warn(warnings, "TOO_MANY", "%s loads more than the limit of %d code objects; the later ones are not known",
             stream->name, ATT_MAX_LOADS);
    if (stream->sink->tally.kernels.count == ATT_MAX_KERNELS)
        warn(warnings, "TOO_MANY", "%s reaches the limit of %d kernels; later ones are not listed", stream->name,
             ATT_MAX_KERNELS);
    if (stream->stitcher.ran_out)
        warn(warnings, "TOO_MANY",
             "%s: the code has more than the limit of %d instructions without a record for each with one, so the "
             "later records have no instruction",
             stream->name, ATT_PASSES_PER_RECORD);
}

void att_stream_finish(struct att_stream *stream)
{
    deliver_occupancy(stream);
    warn_of_limits(stream);
    stream->sink->tally.realtime_hz = stream->registers.realtime_hz;
    free(stream->registers.loads.list.items);
    free(stream->filled.records.items);
    free(stream->filled.spans.items);
    free(stream->occupancy.items);
}
