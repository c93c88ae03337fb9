#include "att/stream.h"

#include "att/gfx9.h"
#include "att/rdna.h"

#include <inttypes.h>
#include <string.h>

enum { FIRST_OCCUPANCY_ROOM = 512, OCCUPANCY_BATCH = 8192 };
/* Real padding is a few dozen bytes, so a whole block of zeros is a hole. */
enum { HOLE_BLOCK = 256 };

static void note_block(struct att_stream *stream, const uint8_t *block)
{
    static const uint8_t zeros[HOLE_BLOCK];
    if (load64(block) == 0 && memcmp(block, zeros, HOLE_BLOCK) == 0) {
        if (stream->hole_size == 0)
            stream->hole_offset = stream->checked_to;
        stream->hole_size += HOLE_BLOCK;
    } else if (stream->hole_size > 0) {
        att_stream_damaged(stream, stream->hole_offset,
                           "a long run of zeros hides part of the trace; times and addresses after it may be wrong");
        stream->hole_size = 0;
    }
}

size_t att_stream_fill(struct att_stream *stream, size_t wanted)
{
    struct window *window = &stream->window;
    /* The margin keeps the block that is not yet checked in the window when it slides. */
    size_t available = window_fill(window, wanted + HOLE_BLOCK);
    uint64_t before = stream->checked_to, end = window_offset(window) + available;
    for (; stream->checked_to + HOLE_BLOCK <= end; stream->checked_to += HOLE_BLOCK)
        note_block(stream, window->buffer + (stream->checked_to - window->buffer_offset));
    if (stream->checked_to > before)
        att_sink_progress(stream->sink, stream->checked_to - before);
    return att_sink_ok(stream->sink) ? available : 0;
}

void att_stream_damaged(struct att_stream *stream, uint64_t offset, const char *what)
{
    if (!stream->damaged)
        warn(&stream->sink->warnings, "DAMAGED", "%s, offset %" PRIu64 ": %s", stream->window.path, offset, what);
    stream->damaged = true;
}

void att_stream_data_lost(struct att_stream *stream, uint64_t offset)
{
    if (!stream->data_lost)
        warn(&stream->sink->warnings, "DATA_LOST",
             "%s, near offset %" PRIu64 ": the GPU dropped trace packets, so records are missing. Trace fewer "
             "engines or SIMDs, or sample counters less often",
             stream->window.path, offset);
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
    placed = 0;
    size_t forced = stitch(stream, wave, wave->count / 2, ATT_MUST_MOVE, &placed);
    hand_on(stream, wave, forced, placed);
    return done + forced;
}

void att_stream_end_wave(struct att_stream *stream, struct att_wave *wave, bool excused)
{
    tks_gpu_piece *piece = &wave->piece;
    size_t placed = 0;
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

static void warn_of_early_end(struct att_stream *stream)
{
    static const char *const advice = "It was cut short, or the trace buffer filled up: try a larger --att-buffer-size";
    struct warnings *warnings = &stream->sink->warnings;
    const char *path = stream->window.path;
    uint64_t end = stream->hole_size ? stream->hole_offset : stream->window.file_size;
    if (stream->hole_size > 0)
        warn(warnings, "ZERO_FILLED",
             "%s holds only zeros from about offset %" PRIu64 " on; whatever was there is lost", path, end);
    if (stream->ends_inside_token)
        warn(warnings, "CUT", "%s is cut short: it ends inside a token, at offset %" PRIu64, path,
             stream->window.file_size);
    if (stream->incomplete_waves > 0)
        warn(warnings, "WAVE_INCOMPLETE", "%s: %" PRIu64 " traced wave%s no end%s. %s", path, stream->incomplete_waves,
             stream->incomplete_waves == 1 ? " has" : "s have",
             stream->data_lost || stream->damaged ? "" : " before the data stops",
             stream->data_lost || stream->damaged ? "Their last records are missing" : advice);
    else if (stream->running_waves > 0 && !stream->data_lost && !stream->damaged && !stream->ends_inside_token)
        warn(warnings, "CUT", "%s ends at offset %" PRIu64 " with %" PRId64 " wave%s still running. %s", path, end,
             stream->running_waves, stream->running_waves == 1 ? "" : "s", advice);
}

static bool is_all_zero(struct att_stream *stream)
{
    struct window *window = &stream->window;
    for (size_t size; (size = window_fill(window, 1)) > 0; window->at += size)
        if (window->at[0] != 0 || memcmp(window->at, window->at + 1, size - 1) != 0)
            return false;
    return true;
}

/* What often arrives in place of a trace, and what to do about it. NULL for anything else. */
static const char *wrapping_of(const uint8_t *start)
{
    static const struct {
        const char *magic, *what;
    } wrappings[] = {
        {"version https://git-lfs", "a Git LFS pointer: run `git lfs pull`"},
        {"\x1f\x8b", "compressed with gzip: unpack it"},
        {"\x28\xb5\x2f\xfd", "compressed with zstd: unpack it"},
        {"\xfd\x37zXZ", "compressed with xz: unpack it"},
        {"PK\3\4", "a zip archive: unpack it"},
    };
    for (size_t i = 0; i < COUNT_OF(wrappings); i++)
        if (memcmp(start, wrappings[i].magic, strlen(wrappings[i].magic)) == 0)
            return wrappings[i].what;
    return NULL;
}

static bool read_header(struct att_stream *stream)
{
    struct window *window = &stream->window;
    struct att_sink *sink = stream->sink;
    uint64_t word = load64(window->at);
    if (window->file_size >= ATT_HEADER_BYTES && att_header_parse(word, &stream->header))
        return true;
    const char *wrapping = wrapping_of(window->at);
    sink->tally.all_zero = word == 0 && is_all_zero(stream);
    if (window->file_size == 0)
        warn(&sink->warnings, "ZERO_FILLED", "%s is empty", window->path);
    else if (sink->tally.all_zero)
        warn(&sink->warnings, "ZERO_FILLED", "%s holds only zeros: the GPU wrote no trace", window->path);
    else if (wrapping)
        warn(&sink->warnings, "NOT_A_TRACE", "%s is %s", window->path, wrapping);
    else if (window->file_size < ATT_HEADER_BYTES)
        warn(&sink->warnings, "NOT_A_TRACE", "%s is cut short: it ends inside the 8-byte thread trace header",
             window->path);
    else
        warn(&sink->warnings, "NOT_A_TRACE",
             "%s is not an AMD GPU thread trace: it starts with 0x%016" PRIx64 ", which is no gfx9 or RDNA header",
             window->path, word);
    return false;
}

static void decode(struct att_stream *stream, struct att_code *code)
{
    struct att_sink *sink = stream->sink;
    sink->tally.usable = true;
    sink->tally.header = stream->header;
    stream->locator.code = code;
    stream->locator.loads = &stream->registers.loads;
    stream->locator.isa = stream->header.isa;
    stream->locator.failure = &sink->failure;
    att_stitcher_init(&stream->stitcher, &stream->header, &stream->locator, &sink->tally.fit);

    if (stream->header.isa == AMDGPU_GFX9)
        att_gfx9_decode(stream);
    else
        att_rdna_decode(stream);
    deliver_occupancy(stream);
    sink->tally.realtime_hz = stream->registers.realtime_hz;
    tks_error error;
    if (!window_check(&stream->window, &error))
        att_sink_file_failed(sink, &error);
    warn_of_early_end(stream);

    att_stitcher_free(&stream->stitcher);
    free(stream->registers.loads.list.items);
    free(stream->filled.records.items);
    free(stream->filled.spans.items);
    free(stream->occupancy.items);
}

void att_decode_file(const char *path, struct att_code *code, struct att_decode_options options, struct att_sink *sink)
{
    struct att_stream stream = {
        .sink = sink,
        .rules_0_1_6 = options.rules != TKS_GPU_RULES_0_1_7,
        .stitches = options.stitches,
        .keeps_spans = sink->visitor->flags & TKS_GPU_WANT_SPANS,
    };
    tks_error error;
    if (!window_open(&stream.window, path, &error)) {
        att_sink_file_failed(sink, &error);
        return;
    }
    if (read_header(&stream))
        decode(&stream, code);
    att_sink_progress(sink, stream.window.file_size - stream.checked_to);
    window_close(&stream.window);
}
