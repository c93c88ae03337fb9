#include "os/unpack.h"

#include "base/bytes.h"
#include "base/text.h"

#include <dlfcn.h>
#include <inttypes.h>
#include <limits.h>
#include <stdio.h>

enum { INPUT_BYTES = 64 * 1024 };

/* The parts of the two binary interfaces that are used here, which are frozen. The XRT plugin builds for a board
 * without their headers. */
enum { ZLIB_OK = 0, ZLIB_END = 1, ZLIB_STUCK = -5, ZLIB_SYNC_FLUSH = 2, ZLIB_WINDOW = 15, ZLIB_GZIP_WINDOW = 31 };

struct zlib_stream {
    const uint8_t *input;
    unsigned input_size;
    unsigned long input_total;
    uint8_t *output;
    unsigned output_size;
    unsigned long output_total;
    const char *message;
    void *state, *allocator[3];
    int data_type;
    unsigned long checksum, reserved;
};

struct zstd_buffer {
    const void *bytes;
    size_t size, used;
};

struct zlib {
    int (*begin)(struct zlib_stream *stream, int window, const char *version, int stream_size);
    int (*run)(struct zlib_stream *stream, int flush);
    int (*reset)(struct zlib_stream *stream);
    int (*end)(struct zlib_stream *stream);
    struct zlib_stream stream;
};

struct zstd {
    void *(*begin)(void);
    size_t (*run)(void *stream, struct zstd_buffer *output, struct zstd_buffer *input);
    size_t (*end)(void *stream);
    unsigned (*is_error)(size_t result);
    const char *(*error_name)(size_t result);
    void *stream;
};

struct unpacker {
    enum unpack_format format;
    void *library;
    struct zlib zlib;
    struct zstd zstd;
    struct unpack_input input; /* its bytes are the unread ones */
    uint64_t taken, made;
    bool between_members;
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

static const char *format_name(enum unpack_format format)
{
    return format == UNPACK_ZSTD ? "zstd" : format == UNPACK_ZLIB ? "zlib" : "gzip";
}

static bool find(void *library, const char *name, void *function_pointer)
{
    void *address = dlsym(library, name);
    memcpy(function_pointer, &address, sizeof address);
    return address != NULL;
}

static bool load_library(struct unpacker *unpacker, const char *what, tks_error *error)
{
    static const char *const names[2][2] = {{"libz.so.1", "libz.1.dylib"}, {"libzstd.so.1", "libzstd.1.dylib"}};
    bool is_zstd = unpacker->format == UNPACK_ZSTD;
    for (size_t i = 0; !unpacker->library && i < COUNT_OF(names[0]); i++)
        unpacker->library = dlopen(names[is_zstd][i], RTLD_LAZY | RTLD_LOCAL | RTLD_NODELETE);
    void *library = unpacker->library;
    struct zlib *zlib = &unpacker->zlib;
    struct zstd *zstd = &unpacker->zstd;
    if (library && !is_zstd && find(library, "inflateInit2_", &zlib->begin) && find(library, "inflate", &zlib->run) &&
        find(library, "inflateReset", &zlib->reset) && find(library, "inflateEnd", &zlib->end))
        return true;
    if (library && is_zstd && find(library, "ZSTD_createDStream", &zstd->begin) &&
        find(library, "ZSTD_decompressStream", &zstd->run) && find(library, "ZSTD_freeDStream", &zstd->end) &&
        find(library, "ZSTD_isError", &zstd->is_error) && find(library, "ZSTD_getErrorName", &zstd->error_name))
        return true;
    fail(error, TKS_ERROR_IO, "%s is compressed; install %s to read it", what, names[is_zstd][0]);
    return false;
}

static bool begin_stream(struct unpacker *unpacker)
{
    if (unpacker->format == UNPACK_ZSTD)
        return (unpacker->zstd.stream = unpacker->zstd.begin()) != NULL;
    int window = unpacker->format == UNPACK_GZIP ? ZLIB_GZIP_WINDOW : ZLIB_WINDOW;
    return unpacker->zlib.begin(&unpacker->zlib.stream, window, "1", sizeof(struct zlib_stream)) == ZLIB_OK;
}

struct unpacker *unpacker_open(enum unpack_format format, struct unpack_input input, const char *what, tks_error *error)
{
    struct unpacker *unpacker = malloc(sizeof *unpacker + (input.read ? MAX(input.size, INPUT_BYTES) : 0));
    if (!unpacker) {
        fail_memory(error);
        return NULL;
    }
    *unpacker = (struct unpacker){.format = format, .input = input};
    if (input.read)
        unpacker->input.bytes = memcpy(unpacker->buffer, input.bytes, input.size);
    if (load_library(unpacker, what, error) && (begin_stream(unpacker) || fail_memory(error)))
        return unpacker;
    unpacker_close(unpacker);
    return NULL;
}

void unpacker_close(struct unpacker *unpacker)
{
    if (unpacker && unpacker->zlib.stream.state)
        unpacker->zlib.end(&unpacker->zlib.stream);
    if (unpacker && unpacker->zstd.stream)
        unpacker->zstd.end(unpacker->zstd.stream);
    if (unpacker && unpacker->library)
        dlclose(unpacker->library);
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
    struct zlib_stream *stream = &unpacker->zlib.stream;
    if (unpacker->between_members)
        unpacker->zlib.reset(stream);
    stream->input = unpacker->input.bytes;
    stream->input_size = (unsigned)MIN(unpacker->input.size, UINT_MAX);
    stream->output = bytes;
    stream->output_size = (unsigned)MIN(capacity, UINT_MAX);
    int status = unpacker->zlib.run(stream, ZLIB_SYNC_FLUSH);
    take(unpacker, (size_t)(stream->input - unpacker->input.bytes));
    unpacker->between_members = status == ZLIB_END;
    if (status != ZLIB_OK && status != ZLIB_END && status != ZLIB_STUCK)
        unpacker->damage = stream->message ? stream->message : "no cause given";
    return (size_t)(stream->output - bytes);
}

static size_t run_zstd(struct unpacker *unpacker, uint8_t *bytes, size_t capacity)
{
    struct zstd *zstd = &unpacker->zstd;
    struct zstd_buffer output = {bytes, capacity, 0}, input = {unpacker->input.bytes, unpacker->input.size, 0};
    size_t result = zstd->run(zstd->stream, &output, &input);
    take(unpacker, input.used);
    unpacker->between_members = result == 0;
    if (zstd->is_error(result))
        unpacker->damage = zstd->error_name(result);
    return output.used;
}

static bool is_too_large(const struct unpacker *unpacker)
{
    return unpacker->made > UNPACK_FREE_BYTES && unpacker->made / UNPACK_MAX_RATIO > unpacker->taken;
}

size_t unpacker_read(struct unpacker *unpacker, uint8_t *bytes, size_t capacity)
{
    struct unpack_input *input = &unpacker->input;
    while (!unpacker->damage && !is_too_large(unpacker)) {
        /* Archivers pad the end with zeros. */
        while (unpacker->between_members && input->size > 0 && *input->bytes == 0)
            take(unpacker, 1);
        if (input->size > 0 || !unpacker->between_members) {
            size_t made = (unpacker->format == UNPACK_ZSTD ? run_zstd : run_zlib)(unpacker, bytes, capacity);
            unpacker->made += made;
            if (made > 0)
                return made;
        }
        if (input->size > 0 || unpacker->damage)
            continue;
        input->bytes = unpacker->buffer;
        input->size = input->read ? input->read(input->user, unpacker->buffer, INPUT_BYTES) : 0;
        if (input->size == 0)
            break;
    }
    return 0;
}

struct unpack_ending unpacker_ending(const struct unpacker *unpacker)
{
    struct unpack_ending ending = {.kind = unpacker->damage            ? UNPACK_DAMAGED
                                           : is_too_large(unpacker)    ? UNPACK_TOO_LARGE
                                           : unpacker->between_members ? UNPACK_WHOLE
                                                                       : UNPACK_CUT};
    const char *name = format_name(unpacker->format);
    if (ending.kind == UNPACK_DAMAGED)
        snprintf(ending.text, sizeof ending.text, "the %s data is damaged (%s), so reading stops at offset %" PRIu64,
                 name, unpacker->damage, unpacker->made);
    else if (ending.kind == UNPACK_TOO_LARGE)
        snprintf(ending.text, sizeof ending.text,
                 "the %s data grows by more than the limit of %d times, so reading stops at offset %" PRIu64
                 "; unpack it yourself if you trust it",
                 name, UNPACK_MAX_RATIO, unpacker->made);
    else if (ending.kind == UNPACK_CUT)
        snprintf(ending.text, sizeof ending.text, "the %s data is cut off after %" PRIu64 " bytes", name,
                 unpacker->made);
    return ending;
}
