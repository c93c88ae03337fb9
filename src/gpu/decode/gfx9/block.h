/* Turning a gfx9 stream into blocks of timed tokens.
 *
 * Which token comes next, and for which waves an ISSUE token speaks, is as good as random, and branching on that would
 * take most of the time. So a block has the ISSUE tokens taken apart into a list of statuses for each wave. */
#ifndef GPU_DECODE_GFX9_BLOCK_H
#define GPU_DECODE_GFX9_BLOCK_H

#include "gpu/decode/gfx9/clock.h"
#include "gpu/decode/gfx9/tokens.h"

/* From the top: ticks since the block began, the token's halfword in the block, and a gfx9_status. So marks compare as
 * their tokens are ordered. */
typedef uint32_t gfx9_mark;
enum { GFX9_MARK_HALFWORD_LOW = 2, GFX9_MARK_TICKS_LOW = 14 };
#define GFX9_NO_MARK UINT32_MAX

enum {
    GFX9_BLOCK_BYTES = 2 << (GFX9_MARK_TICKS_LOW - GFX9_MARK_HALFWORD_LOW),
    GFX9_MAX_ISSUES = GFX9_BLOCK_BYTES / 4,
    GFX9_END_MARKS = 3, /* so many GFX9_NO_MARK follow a wave's statuses */
    GFX9_SLACK = 8,     /* a list has room for a whole vector at its end */
};

static inline size_t gfx9_mark_offset(gfx9_mark mark)
{
    return mark >> (GFX9_MARK_HALFWORD_LOW - 1) & (GFX9_BLOCK_BYTES - 2);
}

static inline int64_t gfx9_mark_cycles(gfx9_mark mark)
{
    return (int64_t)(mark >> GFX9_MARK_TICKS_LOW) * GFX9_TICK_CYCLES;
}

static inline enum gfx9_status gfx9_mark_status(gfx9_mark mark)
{
    return (enum gfx9_status)(mark & 3);
}

/* Waves are numbered as INST tokens name them. */
enum { GFX9_WAVES = GFX9_SIMDS * 16 };

static inline unsigned gfx9_wave_number(unsigned simd, unsigned slot)
{
    return simd * 16 + slot;
}

/* The clock never steps back within a block. */
struct gfx9_block {
    struct att_source_status found;
    uint64_t offset; /* in the file */
    int64_t begin;
    size_t token_count;
    uint64_t waves_with_statuses; /* a bit for each */
    uint16_t first_status[GFX9_WAVES];
    uint8_t bytes[GFX9_BLOCK_BYTES + 2 * GFX9_MAX_TOKEN_BYTES];
    gfx9_mark tokens[GFX9_BLOCK_BYTES / 2 + GFX9_SLACK]; /* but for ISSUE and the MISC that only passes time */
    gfx9_mark statuses[GFX9_MAX_ISSUES * GFX9_SLOTS + GFX9_WAVES * GFX9_END_MARKS + GFX9_SLACK];
};

struct gfx9_issues {
    size_t count;
    uint32_t words[GFX9_MAX_ISSUES + GFX9_SLACK];
    gfx9_mark marks[GFX9_MAX_ISSUES + GFX9_SLACK];
};

/* The block in the making. */
struct gfx9_split {
    size_t next;     /* the offset of the next token */
    gfx9_mark ticks; /* so far */
    bool sets_clock; /* the last token does, which ends the block */
    size_t token_count;
    struct gfx9_issues issues;
};

/* The loops that have a vector twin. */
enum { GFX9_GROUP_BYTES = 128 };
struct gfx9_loops {
    /* Takes the tokens that start in the group of bytes at `group`, up to one that sets the clock. */
    void (*split_group)(struct gfx9_split *split, const uint8_t *bytes, size_t group, gfx9_mark *tokens);
    /* Returns their words or-ed. */
    uint32_t (*select_simd)(struct gfx9_issues *all, unsigned simd, struct gfx9_issues *selected);
    /* Returns how many there are. */
    size_t (*list_statuses)(const struct gfx9_issues *of_simd, unsigned slot, gfx9_mark *statuses);
};

/* NULL if there are none for this processor. */
const struct gfx9_loops *gfx9_vector_loops(void);

struct gfx9_tokenizer {
    struct att_source *source;
    const struct gfx9_loops *loops;
    struct gfx9_clock clock;
    struct gfx9_split split;
    struct gfx9_issues of_simd;
};

/* The source stands at the header. */
void gfx9_tokenizer_init(struct gfx9_tokenizer *tokenizer, struct att_source *source);
/* As a pipeline's `make`, with a gfx9_tokenizer and a gfx9_block. */
bool gfx9_make_block(void *maker, void *made);

#endif
