/* The bytes of one stream, which may be compressed. Reading and tokenizing can run ahead of the rest on another
 * thread, so they tell no one: what they find travels with each block of tokens. */
#ifndef GPU_DECODE_SOURCE_H
#define GPU_DECODE_SOURCE_H

#include "os/window.h"

#include <string.h>

/* Up to some point of the file. */
struct att_source_status {
    uint64_t offset;                 /* that point */
    uint64_t bytes_read;             /* of the file as it is stored */
    uint64_t hole_offset, hole_size; /* the run of zeros with which the bytes read so far end */
    uint64_t zero_bytes;             /* in all such runs */
    const char *damage;              /* the first; NULL if there is none */
    uint64_t damage_offset;
    bool ends_inside_token;
    bool is_end; /* of the file */
};

struct att_source {
    struct window window;
    struct window *ahead; /* see att_source_look_ahead() */
    uint64_t checked_to;  /* the offset up to which holes were looked for */
    struct att_source_status found;
    tks_error failure; /* it ends the file early */
};

bool att_source_open(struct att_source *source, struct input input, tks_error *error);
void att_source_close(struct att_source *source);

/* Makes at least `wanted` bytes available in the window, unless the file ends first, and returns how many there are. */
size_t att_source_fill(struct att_source *source, size_t wanted);
/* Moves the window on, and returns what was found so far. */
struct att_source_status att_source_advance(struct att_source *source, size_t bytes);

/* Sets `*at` to the byte at `offset`, which may lie beyond the window but not before any earlier one, and returns how
 * many follow: at least `wanted`, unless the file ends first. The window stays where it is. */
size_t att_source_look_ahead(struct att_source *source, uint64_t offset, size_t wanted, const uint8_t **at);

static inline bool att_is_all_zero(const uint8_t *bytes, size_t size)
{
    return size == 0 || (bytes[0] == 0 && memcmp(bytes, bytes + 1, size - 1) == 0);
}

/* Notes that decoding stops, or skips something, at `offset`. `what` must be a literal. */
void att_source_damaged(struct att_source *source, uint64_t offset, const char *what);

#endif
