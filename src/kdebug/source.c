#include "kdebug/source.h"

#include "base/text.h"
#include "base/window.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <zlib.h>

/* Reads start small after a jump, so that walking the chunks of a large file reads little of it. */
enum { FIRST_READ = 4096, LARGEST_READ = 128 * 1024, MAX_WARNINGS = 100, GZIP_WINDOW = 16 + MAX_WBITS };

struct kdebug_gzip {
    z_stream stream;
    bool between_members, damaged;
    uint8_t input[LARGEST_READ];
};

void kdebug_warn(struct kdebug_source *source, const char *code, const char *format, ...)
{
    if (!source->on_warning || source->warning_count++ > MAX_WARNINGS)
        return;
    char cause[1024], message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    bool is_last = source->warning_count > MAX_WARNINGS;
    snprintf(message, sizeof message, "%s: %s", source->name, is_last ? "further warnings are left out" : cause);
    text_clean(message, strlen(message));
    if (source->on_pause)
        source->on_pause(source->pause_user);
    source->on_warning(source->user, &(tks_warning){is_last ? "TOO_MANY" : code, message});
}

bool kdebug_fail(struct kdebug_source *source, tks_status status, const char *format, ...)
{
    char cause[sizeof source->error.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return kdebug_ok(source) && fail(&source->error, status, "%s: %s", source->name, cause);
}

static size_t read_raw(struct kdebug_source *source, uint8_t *bytes, size_t capacity)
{
    if (source->read) {
        if (source->on_pause && !source->on_pause(source->pause_user))
            return fail_stopped(&source->error);
        ptrdiff_t got = source->read(source->read_user, bytes, capacity);
        if (got < 0 || (size_t)got > capacity)
            return kdebug_fail(source, TKS_ERROR_IO, "reading failed");
        return (size_t)got;
    }
    if (source->on_progress && !source->on_progress(source->user, source->file_offset, source->file_size))
        return fail_stopped(&source->error);
    /* A file that grows is read to the size that it had, so that a pass always ends. */
    size_t asked = (size_t)MIN(capacity, source->file_size - source->file_offset);
    size_t got = file_read_at(source->descriptor, bytes, asked, source->file_offset);
    if (errno != 0)
        return fail_errno(&source->error, "read", source->name);
    source->file_offset += got;
    return got;
}

static size_t read_gzip(struct kdebug_source *source, uint8_t *bytes, size_t capacity)
{
    struct kdebug_gzip *gzip = source->gzip;
    z_stream *stream = &gzip->stream;
    stream->next_out = bytes;
    stream->avail_out = (uInt)capacity;
    while (!gzip->damaged) {
        /* Archivers pad the end with zeros. */
        for (; gzip->between_members && stream->avail_in > 0 && *stream->next_in == 0; stream->avail_in--)
            stream->next_in++;
        if (gzip->between_members && stream->avail_in > 0)
            gzip->between_members = inflateReset(stream) != Z_OK;
        int status = gzip->between_members ? Z_STREAM_END : inflate(stream, Z_SYNC_FLUSH);
        gzip->between_members = status == Z_STREAM_END;
        gzip->damaged = status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR;
        if (stream->avail_out < capacity)
            return capacity - stream->avail_out;
        if (stream->avail_in > 0 || gzip->damaged)
            continue;
        stream->next_in = gzip->input;
        stream->avail_in = (uInt)read_raw(source, gzip->input, sizeof gzip->input);
        if (stream->avail_in == 0)
            break;
    }
    if (gzip->damaged)
        kdebug_warn(source, "BAD_GZIP", "the gzip data is damaged (%s), so reading stops at offset %" PRIu64,
                    stream->msg ? stream->msg : "no cause given", source->end_offset);
    else if (!gzip->between_members && kdebug_ok(source))
        kdebug_warn(source, "TRUNCATED", "the gzip data is cut off after %" PRIu64 " bytes", source->end_offset);
    return 0;
}

size_t kdebug_source_fill(struct kdebug_source *source, size_t wanted)
{
    size_t held = (size_t)(source->end - source->at);
    while (held < wanted && !source->ended && kdebug_ok(source)) {
        /* The buffer grows with what arrives, never with what a length field claims. */
        if (source->at != source->buffer.items)
            memmove(source->buffer.items, source->at, held);
        uint8_t *room = ARRAY_RESERVE(&source->buffer, held + LARGEST_READ) ? source->buffer.items + held : NULL;
        size_t got = !room          ? kdebug_fail_memory(source)
                     : source->gzip ? read_gzip(source, room, LARGEST_READ)
                                    : read_raw(source, room, source->read_size);
        source->read_size = MIN(source->read_size * 2, LARGEST_READ);
        source->ended = got == 0;
        source->end_offset += got;
        held += got;
        source->at = source->buffer.items;
        source->end = source->at + held;
    }
    return held;
}

bool kdebug_source_skip_to(struct kdebug_source *source, uint64_t offset)
{
    if (offset > source->end_offset && kdebug_source_is_plain_file(source)) {
        source->end_offset = source->file_offset = MIN(offset, source->file_size);
        source->at = source->end;
        source->read_size = FIRST_READ;
    }
    while (offset > source->end_offset) {
        source->at = source->end;
        if (kdebug_source_fill(source, 1) == 0)
            return false;
    }
    if (offset > kdebug_source_offset(source))
        source->at = source->end - (source->end_offset - offset);
    return true;
}

bool kdebug_source_start(struct kdebug_source *source)
{
    if (!ARRAY_RESERVE(&source->buffer, LARGEST_READ))
        return kdebug_fail_memory(source);
    source->at = source->end = source->buffer.items;
    source->read_size = FIRST_READ;
    size_t held = kdebug_source_fill(source, 2);
    if (held < 2 || source->at[0] != 0x1f || source->at[1] != 0x8b)
        return kdebug_ok(source);
    struct kdebug_gzip *gzip = source->gzip = calloc(1, sizeof *gzip);
    if (!gzip || inflateInit2(&gzip->stream, GZIP_WINDOW) != Z_OK)
        return kdebug_fail_memory(source);
    gzip->stream.next_in = memcpy(gzip->input, source->at, held);
    gzip->stream.avail_in = (uInt)held;
    source->end = source->at;
    source->end_offset = 0;
    return true;
}

void kdebug_source_free(struct kdebug_source *source)
{
    if (source->gzip)
        inflateEnd(&source->gzip->stream);
    free(source->gzip);
    free(source->buffer.items);
}
