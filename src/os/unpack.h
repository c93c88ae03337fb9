/* Undoing gzip, zlib, deflate and zstd as a stream. */
#ifndef OS_UNPACK_H
#define OS_UNPACK_H

#include "base/error.h"

/* UNPACK_DEFLATE is the bare stream that gzip and zlib wrap, as a zip archive stores it. It has no checksum. */
enum unpack_format { UNPACK_NONE, UNPACK_GZIP, UNPACK_ZLIB, UNPACK_DEFLATE, UNPACK_ZSTD };

/* Past this many bytes, data may grow only by this ratio, which is above all that gzip can do. */
enum { UNPACK_FREE_BYTES = 256 << 20, UNPACK_MAX_RATIO = 1100 };

/* The format of a file that starts with these bytes; 4 are enough. Never zlib or deflate, which have no signature. */
enum unpack_format unpack_format_of(const uint8_t *start, size_t size);
/* The length of a name or path without an ending such as .gz or .zst. */
size_t unpacked_name_length(const char *name);

struct unpack_input {
    const uint8_t *bytes; /* the first ones, which are copied if there is a `read` */
    size_t size;
    size_t (*read)(void *user, uint8_t *bytes, size_t capacity); /* the rest, until it returns 0; may be NULL */
    void *user;
    /* If these bytes are themselves being unpacked: a count of the stored bytes that they have come from so far. The
     * limit on growth then holds for all the layers together. May be NULL. */
    const uint64_t *first_layer_bytes;
};

struct unpacker *unpacker_open(enum unpack_format format, struct unpack_input input, tks_error *error);
/* Starts again with whatever `read` gives next. */
void unpacker_restart(struct unpacker *unpacker);
/* Takes NULL. */
void unpacker_close(struct unpacker *unpacker);

/* Returns what there is without waiting for more input than it must; 0 at the end. Streams that follow each other are
 * joined, except that bare deflate ends with its first. */
size_t unpacker_read(struct unpacker *unpacker, uint8_t *bytes, size_t capacity);

struct unpack_ending {
    enum { UNPACK_WHOLE, UNPACK_CUT, UNPACK_DAMAGED, UNPACK_TOO_LARGE, UNPACK_NO_MEMORY } kind;
    char text[200]; /* unless it is whole: "the gzip data is cut off after 100 bytes" */
};

/* Why unpacker_read() has returned 0. */
struct unpack_ending unpacker_ending(const struct unpacker *unpacker);

#endif
