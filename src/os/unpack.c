#include "os/unpack.h"

#include "base/bytes.h"
#include "base/text.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

#define ZLIB_CONST
#include <zlib.h>
#include <zstd.h>
#include <zstd_errors.h>

enum { INPUT_BYTES = 64 * 1024 };

struct unpacker {
    enum unpack_format format;
    z_stream zlib;
    ZSTD_DStream *zstd;
    struct unpack_input input; /* its bytes are the unread ones */
    uint64_t taken, made;
    bool between_streams;
    bool out_of_memory;
    const char *damage;
    uint8_t buffer[];
};

enum unpack_format unpack_format_of(const uint8_t *start, size_t size)
{
    if (size >= 2 && load16(start) == 0x8b1f)
        return UNPACK_GZIP;
    /* pzstd starts with a frame that is to be skipped. */
    bool is_zstd = size >= 4 && (load32(start) == 0xfd2fb528 || load32(start) >> 4 == 0x184d2a5);
    return is_zstd ? UNPACK_ZSTD : UNPACK_NONE;
}

size_t unpacked_name_length(const char *name)
{
    static const char *const endings[] = {".gz", ".gzip", ".zst", ".zstd"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_any_case(name, endings[i]))
            return strlen(name) - strlen(endings[i]);
    return strlen(name);
}

static const char *const format_names[] = {
    [UNPACK_GZIP] = "gzip", [UNPACK_ZLIB] = "zlib", [UNPACK_DEFLATE] = "deflate", [UNPACK_ZSTD] = "zstd"};

static bool begin_stream(struct unpacker *unpacker)
{
    /* zlib takes the kind of wrapper as part of the window's size. */
    static const int window_bits[] = {
        [UNPACK_GZIP] = MAX_WBITS + 16, [UNPACK_ZLIB] = MAX_WBITS, [UNPACK_DEFLATE] = -MAX_WBITS};
    if (unpacker->format != UNPACK_ZSTD)
        return inflateInit2(&unpacker->zlib, window_bits[unpacker->format]) == Z_OK;
    unpacker->zstd = ZSTD_createDStream();
    return unpacker->zstd != NULL;
}

struct unpacker *unpacker_open(enum unpack_format format, struct unpack_input input, tks_error *error)
{
    size_t buffer_size = input.read ? MAX(input.size, INPUT_BYTES) : 0;
    struct unpacker *unpacker = malloc(sizeof *unpacker + buffer_size);
    if (!unpacker) {
        fail_memory(error);
        return NULL;
    }
    *unpacker = (struct unpacker){.format = format, .input = input};
    if (input.read) {
        unpacker->input.bytes = unpacker->buffer;
        if (input.size > 0)
            memcpy(unpacker->buffer, input.bytes, input.size);
    }
    if (!begin_stream(unpacker)) {
        free(unpacker);
        fail_memory(error);
        return NULL;
    }
    return unpacker;
}

void unpacker_restart(struct unpacker *unpacker)
{
    if (unpacker->format == UNPACK_ZSTD)
        ZSTD_DCtx_reset(unpacker->zstd, ZSTD_reset_session_only);
    else
        inflateReset(&unpacker->zlib);
    unpacker->input.size = 0;
    unpacker->taken = unpacker->made = 0;
    unpacker->between_streams = unpacker->out_of_memory = false;
    unpacker->damage = NULL;
}

void unpacker_close(struct unpacker *unpacker)
{
    if (!unpacker)
        return;
    if (unpacker->format == UNPACK_ZSTD)
        ZSTD_freeDStream(unpacker->zstd);
    else
        inflateEnd(&unpacker->zlib);
    free(unpacker);
}

static void take(struct unpacker *unpacker, size_t size)
{
    unpacker->input.bytes += size;
    unpacker->input.size -= size;
    unpacker->taken += size;
}

static size_t run_zlib(struct unpacker *unpacker, uint8_t *bytes, size_t capacity)
{
    z_stream *stream = &unpacker->zlib;
    if (unpacker->between_streams)
        inflateReset(stream);
    stream->next_in = unpacker->input.bytes;
    stream->avail_in = (unsigned)MIN(unpacker->input.size, UINT_MAX);
    stream->next_out = bytes;
    stream->avail_out = (unsigned)MIN(capacity, UINT_MAX);
    int status = inflate(stream, Z_SYNC_FLUSH);
    take(unpacker, (size_t)(stream->next_in - unpacker->input.bytes));
    unpacker->between_streams = status == Z_STREAM_END;
    if (status == Z_MEM_ERROR)
        unpacker->out_of_memory = true;
    else if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
        unpacker->damage = stream->msg ? stream->msg : "no cause given";
    return (size_t)(stream->next_out - bytes);
}

static size_t run_zstd(struct unpacker *unpacker, uint8_t *bytes, size_t capacity)
{
    ZSTD_outBuffer output = {.dst = bytes, .size = capacity};
    ZSTD_inBuffer input = {.src = unpacker->input.bytes, .size = unpacker->input.size};
    size_t result = ZSTD_decompressStream(unpacker->zstd, &output, &input);
    take(unpacker, input.pos);
    unpacker->between_streams = result == 0;
    if (ZSTD_getErrorCode(result) == ZSTD_error_memory_allocation)
        unpacker->out_of_memory = true;
    else if (ZSTD_isError(result))
        unpacker->damage = ZSTD_getErrorName(result);
    return output.pos;
}

static bool is_too_large(const struct unpacker *unpacker)
{
    const uint64_t *first_layer_bytes = unpacker->input.first_layer_bytes;
    uint64_t stored = first_layer_bytes ? MIN(*first_layer_bytes, unpacker->taken) : unpacker->taken;
    return unpacker->made > UNPACK_FREE_BYTES && unpacker->made / UNPACK_MAX_RATIO > stored;
}

static bool has_stopped(const struct unpacker *unpacker)
{
    if (unpacker->damage || unpacker->out_of_memory || is_too_large(unpacker))
        return true;
    return unpacker->format == UNPACK_DEFLATE && unpacker->between_streams;
}

static bool refill(struct unpacker *unpacker)
{
    struct unpack_input *input = &unpacker->input;
    input->bytes = unpacker->buffer;
    input->size = input->read ? input->read(input->user, unpacker->buffer, INPUT_BYTES) : 0;
    return input->size > 0;
}

size_t unpacker_read(struct unpacker *unpacker, uint8_t *bytes, size_t capacity)
{
    const struct unpack_input *input = &unpacker->input;
    while (!has_stopped(unpacker)) {
        /* Archivers pad the end with zeros. */
        while (unpacker->between_streams && input->size > 0 && *input->bytes == 0)
            take(unpacker, 1);
        if (input->size > 0 || !unpacker->between_streams) {
            size_t made = (unpacker->format == UNPACK_ZSTD ? run_zstd : run_zlib)(unpacker, bytes, capacity);
            unpacker->made += made;
            if (made > 0)
                return made;
        }
        bool needs_input = input->size == 0 && !has_stopped(unpacker);
        if (needs_input && !refill(unpacker))
            break;
    }
    return 0;
}

struct unpack_ending unpacker_ending(const struct unpacker *unpacker)
{
    struct unpack_ending ending = {.kind = UNPACK_WHOLE};
    const char *name = format_names[unpacker->format];
    if (unpacker->out_of_memory) {
        ending.kind = UNPACK_NO_MEMORY;
        snprintf(ending.text, sizeof ending.text, "out of memory");
    } else if (unpacker->damage) {
        ending.kind = UNPACK_DAMAGED;
        snprintf(ending.text, sizeof ending.text, "the %s data is damaged (%s), so reading stops at offset %" PRIu64,
                 name, unpacker->damage, unpacker->made);
    } else if (is_too_large(unpacker)) {
        ending.kind = UNPACK_TOO_LARGE;
        snprintf(ending.text, sizeof ending.text,
                 "the %s data grows by more than the limit of %d times, so reading stops at offset %" PRIu64
                 "; unpack it yourself if you trust it",
                 name, UNPACK_MAX_RATIO, unpacker->made);
    } else if (!unpacker->between_streams) {
        ending.kind = UNPACK_CUT;
        snprintf(ending.text, sizeof ending.text, "the %s data is cut off after %" PRIu64 " bytes", name,
                 unpacker->made);
    }
    return ending;
}
