/* Folded stacks: "outer;inner WEIGHT", a line for each different stack, sorted. */
#ifndef FORMATS_FOLDED_H
#define FORMATS_FOLDED_H

#include "base/map.h"
#include "family/export_job.h"

/* Set `job` and zero the rest. */
struct folded {
    struct export_job *job;
    struct out stack, frame; /* in the making */
    struct map weights;
    size_t held_bytes;
    bool has_lines;
};

/* Starts a stack. A synthetic one says so in its outermost frame. */
void folded_begin(struct folded *folded, bool synthetic);
/* Adds the next frame inwards. */
PRINTF_LIKE(2) void folded_frame(struct folded *folded, const char *format, ...);
/* A weight of 0 or less adds nothing. Returns whether to go on. */
bool folded_end(struct folded *folded, int64_t weight);
/* Writes the lines and frees all. With no line at all it fails, and `why_empty` is the message's end. */
bool folded_finish(struct folded *folded, const char *why_empty);

#endif
