/* Time resets on gfx9. A reset re-anchors the clock on a TIME token that comes later in the stream. */
#ifndef GPU_DECODE_GFX9_CLOCK_H
#define GPU_DECODE_GFX9_CLOCK_H

#include "gpu/decode/source.h"

/* Zeroed is the start of a stream. */
struct gfx9_clock {
    int64_t now;
    bool has_base;
    int64_t base;          /* the GPU's counter at our time 0 */
    uint64_t spent_offset; /* of the TIME token or second reset that the last reset used up */
};

/* Takes a TIME token or a reset, which is at `offset` in the file and whose delta `now` includes. */
void gfx9_clock_correct(struct gfx9_clock *clock, struct att_source *source, uint64_t word, uint64_t offset);

#endif
