/* A sliding window on a file. It reads instead of mapping, so memory stays flat and a file that shrinks is only cut. */
#ifndef OS_WINDOW_H
#define OS_WINDOW_H

#include "os/file.h"
#include "os/input.h"
#include "os/unpack.h"

/* This many zero bytes follow the window's last byte, so that decoders can load whole words. */
enum { WINDOW_PADDING = 64 };

struct window {
    const char *name; /* the input's */
    struct input_reader reader;
    uint64_t file_size; /* of an unpacked file: UINT64_MAX until its end is seen */
    uint8_t *buffer;
    size_t capacity;
    uint64_t buffer_offset;  /* of buffer[0] in the file */
    const uint8_t *at, *end; /* the unread bytes; the caller advances `at` */
    bool had_mark;           /* it is text that began with a byte-order mark */
    bool at_file_end;        /* nothing follows `end` */
    int read_errno;          /* a failed read ends the file early and leaves its errno here */
    bool shrank;             /* the file ended before the size that it had, which `file_size` no longer is */
    bool unpacks;            /* it shows what a gzip or zstd file holds */
};

/* Opens the input and reads its first bytes. */
bool window_open(struct window *window, struct input input, tks_error *error);
/* The same for a file that may be compressed with gzip or zstd. The window then shows what it holds, and a seek
 * backward unpacks it again from its start. */
bool window_open_unpacked(struct window *window, struct input input, tks_error *error);
void window_close(struct window *window);

/* Makes at least `wanted` bytes (64 KiB at most) available unless the file ends first. Returns how many there are. */
size_t window_fill(struct window *window, size_t wanted);
void window_seek(struct window *window, uint64_t offset);
/* The next `size` bytes, which the file had when it was opened, as a new string. More than `limit` are an error.
 * Not for a window that unpacks. */
char *window_take(struct window *window, uint64_t size, size_t limit, tks_error *error);
/* False, with an error, if a read has failed. */
bool window_check(const struct window *window, tks_error *error);

/* The size of the file as it is stored, and how much of that has been read. */
uint64_t window_stored_size(const struct window *window);
uint64_t window_bytes_read(const struct window *window);
/* What stopped the unpacking, if the window has come to that end. */
struct unpack_ending window_unpack_ending(const struct window *window);

static inline uint64_t window_offset(const struct window *window)
{
    return window->buffer_offset + (uint64_t)(window->at - window->buffer);
}

#endif
