#include "gpu/decode/gfx9/block.h"

#include "gpu/capture/header.h"

/* A block ends while its marks still have room for one more group of the longest pauses. */
static const gfx9_mark MAX_TICKS = GFX9_NO_MARK - (GFX9_GROUP_BYTES / 2 * 256u << GFX9_MARK_TICKS_LOW);

/* Takes the tokens that start before `limit` and end within `size`. */
static void split_plainly(struct gfx9_split *split, const uint8_t *bytes, size_t limit, size_t size, gfx9_mark *tokens)
{
    while (split->next < limit && !split->sets_clock) {
        uint32_t word = load32(bytes + split->next);
        if (split->next + gfx9_token_bytes(word) > size)
            return;
        split->ticks += gfx9_token_ticks(word) << GFX9_MARK_TICKS_LOW;
        gfx9_mark mark = split->ticks | (uint32_t)split->next / 2 << GFX9_MARK_HALFWORD_LOW;
        if (bits(word, 0, 3) == GFX9_ISSUE) {
            split->issues.words[split->issues.count] = word;
            split->issues.marks[split->issues.count++] = mark;
        } else if (!gfx9_is_misc(word, GFX9_TIME_PASSES)) {
            tokens[split->token_count++] = mark;
        }
        split->next += gfx9_token_bytes(word);
        split->sets_clock = gfx9_sets_clock(word);
    }
}

static void split_group(struct gfx9_split *split, const uint8_t *bytes, size_t group, gfx9_mark *tokens)
{
    split_plainly(split, bytes, group + GFX9_GROUP_BYTES, SIZE_MAX, tokens);
}

static uint32_t select_simd(struct gfx9_issues *all, unsigned simd, struct gfx9_issues *selected)
{
    uint32_t any = 0;
    size_t count = 0;
    for (size_t i = 0; i < all->count; i++) {
        bool is_selected = (all->words[i] >> GFX9_ISSUE_SIMD_LOW & 3) == simd;
        selected->words[count] = all->words[i];
        selected->marks[count] = all->marks[i];
        any |= is_selected ? all->words[i] : 0;
        count += is_selected;
    }
    selected->count = count;
    return any;
}

static size_t list_statuses(const struct gfx9_issues *of_simd, unsigned slot, gfx9_mark *statuses)
{
    size_t count = 0;
    for (size_t i = 0; i < of_simd->count; i++) {
        unsigned status = of_simd->words[i] >> (GFX9_ISSUE_STATUS_LOW + 2 * slot) & 3;
        statuses[count] = of_simd->marks[i] | status;
        count += status != GFX9_NO_STATUS;
    }
    return count;
}

void gfx9_tokenizer_init(struct gfx9_tokenizer *tokenizer, struct att_source *source)
{
    static const struct gfx9_loops plain_loops = {split_group, select_simd, list_statuses};
    const struct gfx9_loops *vector_loops = gfx9_vector_loops();
    tokenizer->source = source;
    tokenizer->loops = vector_loops ? vector_loops : &plain_loops;
    tokenizer->clock = (struct gfx9_clock){0};
    att_source_advance(source, ATT_HEADER_BYTES);
}

/* Returns how many of the bytes the block takes. */
static size_t split_block(struct gfx9_tokenizer *tokenizer, const uint8_t *bytes, size_t size, struct gfx9_block *block)
{
    struct gfx9_split *split = &tokenizer->split;
    memset(split, 0, offsetof(struct gfx9_split, issues.words));
    for (size_t group = 0; group < GFX9_BLOCK_BYTES && !split->sets_clock && split->ticks < MAX_TICKS;
         group += GFX9_GROUP_BYTES) {
        size_t limit = group + GFX9_GROUP_BYTES;
        if (limit + GFX9_MAX_TOKEN_BYTES <= size) {
            tokenizer->loops->split_group(split, bytes, group, block->tokens);
            continue;
        }
        split_plainly(split, bytes, MIN(limit, size), size, block->tokens);
        if (split->next < limit && !split->sets_clock) {
            tokenizer->source->found.ends_inside_token = split->next < size;
            return size;
        }
    }
    return split->next;
}

static void sort_statuses(struct gfx9_tokenizer *tokenizer, struct gfx9_block *block)
{
    size_t count = 0;
    block->waves_with_statuses = 0;
    for (unsigned simd = 0; simd < GFX9_SIMDS && tokenizer->split.issues.count > 0; simd++) {
        uint32_t any = tokenizer->loops->select_simd(&tokenizer->split.issues, simd, &tokenizer->of_simd);
        for (unsigned slot = 0; slot < GFX9_SLOTS; slot++) {
            if (!(any >> (GFX9_ISSUE_STATUS_LOW + 2 * slot) & 3))
                continue;
            block->waves_with_statuses |= UINT64_C(1) << gfx9_wave_number(simd, slot);
            block->first_status[gfx9_wave_number(simd, slot)] = (uint16_t)count;
            count += tokenizer->loops->list_statuses(&tokenizer->of_simd, slot, block->statuses + count);
            for (unsigned i = 0; i < GFX9_END_MARKS; i++)
                block->statuses[count++] = GFX9_NO_MARK;
        }
    }
}

bool gfx9_make_block(void *maker, void *made)
{
    struct gfx9_tokenizer *tokenizer = maker;
    struct gfx9_block *block = made;
    struct att_source *source = tokenizer->source;
    const struct gfx9_split *split = &tokenizer->split;
    size_t available = att_source_fill(source, GFX9_BLOCK_BYTES + GFX9_MAX_TOKEN_BYTES);
    size_t size = split_block(tokenizer, source->window.at, available, block);
    memcpy(block->bytes, source->window.at, split->next + GFX9_MAX_TOKEN_BYTES);
    block->offset = window_offset(&source->window);
    block->begin = tokenizer->clock.now;
    block->token_count = split->token_count - split->sets_clock;
    sort_statuses(tokenizer, block);

    tokenizer->clock.now += gfx9_mark_cycles(split->ticks);
    if (split->sets_clock) {
        size_t last = gfx9_mark_offset(block->tokens[block->token_count]);
        gfx9_clock_correct(&tokenizer->clock, source, load64(block->bytes + last), block->offset + last);
    }
    block->found = att_source_advance(source, size);
    return !block->found.is_end;
}
