/* The fast path for gfx9 waves. It takes an INST token together with its issue, so that the record is written once and
 * never open, and it branches only on rare outcomes. The results are those of gfx9/wave.h. */
#ifndef GPU_DECODE_GFX9_SHORTCUT_H
#define GPU_DECODE_GFX9_SHORTCUT_H

#include "gpu/decode/gfx9/wave.h"

/* All that the fast path needs of a wave. Zeroed, but for `statuses`, is closed. */
struct gfx9_cursor {
    const gfx9_mark *statuses;    /* those of the current block that the wave has not taken yet */
    tks_gpu_record *next, *limit; /* while it is open, `next` stands for the wave's count */
    int64_t previous_end;
};

struct gfx9_waves {
    struct gfx9_cursor cursors[GFX9_WAVES];
    struct gfx9_wave waves[GFX9_WAVES];
    unsigned phase; /* see gfx9_wave_inst() */
};

/* Opens the wave's cursor if nothing is pending in it. Nothing else may touch the wave until that is closed. */
static inline void gfx9_cursor_open(struct gfx9_cursor *cursor, const struct gfx9_wave *gfx9)
{
    const struct att_wave *wave = &gfx9->wave;
    if (gfx9->mode != GFX9_NORMAL || gfx9_wave_has_open(gfx9) || gfx9->stall_head != gfx9->stall_tail)
        return;
    cursor->next = wave->records + wave->count;
    /* The plain path would already hold the record of a later issue. */
    cursor->limit = wave->records + wave->capacity - 1;
    cursor->previous_end = att_record_end(att_wave_last(wave));
}

static inline void gfx9_cursor_close(struct gfx9_cursor *cursor, struct gfx9_wave *gfx9)
{
    if (cursor->next)
        gfx9->wave.count = (size_t)(cursor->next - gfx9->wave.records);
    cursor->next = cursor->limit = NULL;
}

/* Takes the block's tokens from `token` on, and returns the first that needs the plain path, or their end. */
const gfx9_mark *gfx9_take_shortcuts(const struct att_stream *stream, struct gfx9_waves *waves,
                                     const struct gfx9_block *block, const gfx9_mark *token);

#endif
