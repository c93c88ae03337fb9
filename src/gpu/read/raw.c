#include "gpu/read/raw.h"

#include "gpu/decode/gfx9/decoder.h"
#include "gpu/decode/rdna/decoder.h"

#include <inttypes.h>
#include <stdio.h>

/* Why the bytes ended before the file did, if they did. */
static void warn_of_lost_bytes(struct att_sink *sink, const struct att_source *source)
{
    const struct window *window = &source->window;
    struct unpack_ending ending = window_unpack_ending(window);
    tks_error error;
    if (source->failure.status != TKS_OK)
        att_sink_file_failed(sink, &source->failure);
    else if (!window_check(window, &error))
        att_sink_file_failed(sink, &error);
    else if (ending.kind != UNPACK_WHOLE)
        warn(&sink->warnings, ending.kind == UNPACK_CUT ? "CUT" : "DAMAGED", "%s: %s", window->name, ending.text);
    else if (window->shrank)
        warn(&sink->warnings, "CUT", "%s shrank while it was read, which ended at offset %" PRIu64, window->name,
             window->file_size);
}

static void warn_of_early_end(const struct att_stream *stream, const struct att_file *file)
{
    char advice[200];
    snprintf(advice, sizeof advice, "It was cut short, or the trace buffer filled up: %s",
             file->contained ? file->contained->container->recorder->for_larger_buffer
                             : "try a larger --att-buffer-size");
    struct warnings *warnings = &stream->sink->warnings;
    const char *name = stream->name;
    const struct att_source_status *found = &stream->found;
    uint64_t end = found->hole_size ? found->hole_offset : found->offset;
    if (found->hole_size > 0)
        warn(warnings, "ZERO_FILLED",
             "%s holds only zeros from about offset %" PRIu64 " on; whatever was there is lost", name, end);
    if (found->ends_inside_token)
        warn(warnings, "CUT", "%s is cut short: it ends inside a token, at offset %" PRIu64, name, found->offset);
    if (stream->incomplete_waves > 0)
        warn(warnings, "WAVE_INCOMPLETE", "%s: %" PRIu64 " traced wave%s no end%s. %s", name, stream->incomplete_waves,
             stream->incomplete_waves == 1 ? " has" : "s have",
             stream->data_lost || stream->damaged ? "" : " before the data stops",
             stream->data_lost || stream->damaged ? "Their last records are missing" : advice);
    else if (stream->running_waves > 0 && !stream->data_lost && !stream->damaged && !found->ends_inside_token)
        warn(warnings, "CUT", "%s ends at offset %" PRIu64 " with %" PRId64 " wave%s still running. %s", name, end,
             stream->running_waves, stream->running_waves == 1 ? "" : "s", advice);
}

static bool is_all_zero(struct window *window)
{
    for (size_t size; (size = window_fill(window, 1)) > 0; window->at += size)
        if (!att_is_all_zero(window->at, size))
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
        {"\x1f\x8b", "compressed twice: unpack it once"},
        {"\x28\xb5\x2f\xfd", "compressed twice: unpack it once"},
        {"BZh", "compressed with bzip2: unpack it"},
        {"\xfd\x37zXZ", "compressed with xz: unpack it"},
        {"PK\3\4", "a zip archive: unpack it"},
    };
    for (size_t i = 0; i < COUNT_OF(wrappings); i++)
        if (memcmp(start, wrappings[i].magic, strlen(wrappings[i].magic)) == 0)
            return wrappings[i].what;
    return NULL;
}

static bool read_header(const struct att_file *file, struct window *window, struct att_header *header,
                        struct att_sink *sink)
{
    uint64_t word = att_header_word(file, window->at);
    if (window->file_size >= ATT_HEADER_BYTES && att_header_parse(word, header))
        return true;
    const char *wrapping = wrapping_of(window->at);
    sink->tally.all_zero = word == 0 && is_all_zero(window);
    if (window->file_size == 0)
        warn(&sink->warnings, "ZERO_FILLED", "%s is empty", window->name);
    else if (sink->tally.all_zero)
        warn(&sink->warnings, "ZERO_FILLED", "%s holds only zeros: the GPU wrote no trace", window->name);
    else if (wrapping)
        warn(&sink->warnings, "NOT_A_TRACE", "%s is %s", window->name, wrapping);
    else if (window->file_size < ATT_HEADER_BYTES)
        warn(&sink->warnings, "NOT_A_TRACE", "%s is cut short: it ends inside the 8-byte thread trace header",
             window->name);
    else
        warn(&sink->warnings, "NOT_A_TRACE",
             "%s is not an AMD GPU thread trace: it starts with 0x%016" PRIx64 ", which is no gfx9 or RDNA header",
             window->name, word);
    return false;
}

static void decode(const struct att_file *file, struct att_stream *stream, struct att_source *source,
                   struct att_code *code)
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
        att_gfx9_decode(stream, source);
    else
        att_rdna_decode(stream, source);
    att_stream_finish(stream);
    /* After an early stop, how far the source got depends on the threads. */
    if (stream->found.is_end)
        warn_of_lost_bytes(sink, source);
    if (!stream->is_too_dense)
        warn_of_early_end(stream, file);
}

void att_raw_read(const struct att_file *file, struct att_code *code, struct att_raw_options options,
                  struct att_sink *sink)
{
    struct att_stream stream = {
        .sink = sink,
        .rules_0_1_6 = options.rules != TKS_GPU_RULES_0_1_7,
        .stitches = options.stitches,
        .keeps_spans = sink->visitor->flags & TKS_GPU_WANT_SPANS,
        .name = file->input.name,
        .stored_size = file->size,
        .spare_threads = options.spare_threads,
    };
    struct att_source source;
    tks_error error;
    if (!att_source_open(&source, file->input, &error)) {
        att_sink_file_failed(sink, &error);
        return;
    }
    if (read_header(file, &source.window, &stream.header, sink))
        decode(file, &stream, &source, code);
    else
        warn_of_lost_bytes(sink, &source);
    att_sink_progress(sink, file->size - MIN(stream.found.bytes_read, file->size));
    att_source_close(&source);
}
