#include "os/window.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { WINDOW_BYTES = 128 * 1024 };

struct window_packing {
    struct unpacker *unpacker;
    struct input_reader reader; /* a copy of the window's, which may move */
    int read_errno;
    uint64_t stored_offset, stored_size;
    uint64_t unpacked_offset;
};

bool window_open(struct window *window, struct input input, tks_error *error)
{
    *window = (struct window){.name = input.name};
    if (!input_open(&window->reader, input, error))
        return false;
    window->file_size = window->reader.size;
    /* One byte more than the file, so that the first read of a small file sees its end. */
    window->capacity = (size_t)MIN(window->file_size + 1, WINDOW_BYTES);
    window->buffer = malloc(window->capacity + WINDOW_PADDING);
    window->at = window->end = window->buffer;
    if (window->buffer)
        window_fill(window, 1);
    if (window->buffer ? window_check(window, error) : fail_memory(error))
        return true;
    window_close(window);
    return false;
}

static size_t read_stored(void *user, uint8_t *bytes, size_t capacity)
{
    struct window_packing *packing = user;
    size_t asked = (size_t)MIN(capacity, packing->stored_size - packing->stored_offset);
    size_t got = input_read_at(&packing->reader, bytes, asked, packing->stored_offset);
    packing->read_errno = errno;
    packing->stored_offset += got;
    return got;
}

static bool start_unpacking(struct window *window, enum unpack_format format, tks_error *error)
{
    struct window_packing *packing = window->packing = calloc(1, sizeof *packing);
    if (!packing)
        return fail_memory(error);
    struct unpack_input input = {window->at, (size_t)(window->end - window->at), read_stored, packing};
    *packing = (struct window_packing){.unpacker = unpacker_open(format, input, window->name, error),
                                       .reader = window->reader,
                                       .stored_offset = input.size,
                                       .stored_size = window->file_size};
    if (!packing->unpacker)
        return false;
    free(window->buffer);
    window->capacity = WINDOW_BYTES;
    window->at = window->end = window->buffer = malloc(window->capacity + WINDOW_PADDING);
    window->file_size = UINT64_MAX;
    window->at_file_end = false;
    if (!window->buffer)
        return fail_memory(error);
    window_fill(window, 1);
    return window_check(window, error);
}

bool window_open_unpacked(struct window *window, struct input input, tks_error *error)
{
    if (!window_open(window, input, error))
        return false;
    enum unpack_format format = unpack_format_of(window->at, (size_t)(window->end - window->at));
    if (format == UNPACK_NONE || start_unpacking(window, format, error))
        return true;
    window_close(window);
    return false;
}

void window_close(struct window *window)
{
    if (window->packing)
        unpacker_close(window->packing->unpacker);
    free(window->packing);
    input_close(&window->reader);
    free(window->buffer);
    *window = (struct window){0};
}

/* As file_read_at(), for an offset that is not behind the last read. */
static size_t read_unpacked_at(struct window_packing *packing, uint8_t *bytes, size_t size, uint64_t offset)
{
    for (size_t got = 1; got > 0 && packing->unpacked_offset < offset + size; packing->unpacked_offset += got) {
        uint64_t at = packing->unpacked_offset;
        got = at < offset ? unpacker_read(packing->unpacker, bytes, (size_t)MIN(size, offset - at))
                          : unpacker_read(packing->unpacker, bytes + (at - offset), size - (size_t)(at - offset));
    }
    errno = packing->read_errno;
    return (size_t)(packing->unpacked_offset - MIN(packing->unpacked_offset, offset));
}

size_t window_fill(struct window *window, size_t wanted)
{
    size_t held = (size_t)(window->end - window->at);
    if (held >= wanted || window->at_file_end)
        return held;
    window->buffer_offset = window_offset(window);
    memmove(window->buffer, window->at, held);
    /* A file that grows is read to the size that it had, so that a read always ends. */
    uint64_t from = window->buffer_offset + held;
    size_t asked = (size_t)MIN(window->capacity - held, window->file_size - MIN(from, window->file_size));
    size_t got = window->packing ? read_unpacked_at(window->packing, window->buffer + held, asked, from)
                                 : input_read_at(&window->reader, window->buffer + held, asked, from);
    window->read_errno = errno;
    if (got < asked && errno == 0) {
        window->shrank = !window->packing;
        window->file_size = from + got;
    }
    window->at_file_end = got < asked || from + got >= window->file_size;
    window->at = window->buffer;
    window->end = window->buffer + held + got;
    memset(window->buffer + held + got, 0, WINDOW_PADDING);
    return held + got;
}

void window_seek(struct window *window, uint64_t offset)
{
    if (offset >= window->buffer_offset && offset - window->buffer_offset <= (size_t)(window->end - window->buffer)) {
        window->at = window->buffer + (offset - window->buffer_offset);
        return;
    }
    window->buffer_offset = offset;
    window->at = window->end = window->buffer;
    window->at_file_end = false;
}

bool window_check(const struct window *window, tks_error *error)
{
    errno = window->read_errno;
    return errno == 0 || fail_errno(error, "read", window->name);
}

uint64_t window_stored_size(const struct window *window)
{
    return window->packing ? window->packing->stored_size : window->file_size;
}

uint64_t window_bytes_read(const struct window *window)
{
    return window->packing ? window->packing->stored_offset
                           : window->buffer_offset + (uint64_t)(window->end - window->buffer);
}

struct unpack_ending window_unpack_ending(const struct window *window)
{
    bool has_ended = window->packing && window->at_file_end && window->read_errno == 0;
    return has_ended ? unpacker_ending(window->packing->unpacker) : (struct unpack_ending){UNPACK_WHOLE, ""};
}

char *window_take(struct window *window, uint64_t size, size_t limit, tks_error *error)
{
    char *text = size <= limit ? malloc((size_t)size + 1) : NULL;
    if (size > limit)
        fail(error, TKS_ERROR_INPUT, "%s is larger than the limit of %zu MiB", window->name, limit >> 20);
    else if (!text)
        fail_memory(error);
    if (!text)
        return NULL;
    size_t held = (size_t)MIN((uint64_t)(window->end - window->at), size);
    uint64_t offset = window_offset(window);
    memcpy(text, window->at, held);
    text[size] = '\0';
    window_seek(window, offset + size);
    if ((!window->shrank || fail_shrank(error, window->name)) &&
        input_read_exactly(&window->reader, text + held, (size_t)size - held, offset + held, error))
        return text;
    free(text);
    return NULL;
}
