#include "gpu/decode/rdna/block.h"

#include "base/cpu.h"
#include "gpu/capture/header.h"

enum { BUFFER_LINE_BYTES = 32 };

void rdna_tokenizer_init(struct rdna_tokenizer *tokenizer, struct att_source *source, enum amdgpu_isa isa)
{
    memset(tokenizer, 0, offsetof(struct rdna_tokenizer, held));
    tokenizer->source = source;
    tokenizer->isa = isa;
    tokenizer->shapes = rdna_shapes(isa);
    tokenizer->steps = cpu_has_vectors() ? rdna_steps(isa) : NULL;
}

/* One block in the making. Places are nibbles from its first byte. */
struct pass {
    const uint8_t *const *bytes; /* two copies: the second begins a nibble later, so that any token is one load */
    size_t at, file_end;
    int64_t clock;
    struct rdna_token *first, *next;
};

static ALWAYS_INLINE uint64_t word_at(const struct pass *pass, size_t nibble)
{
    return load64(pass->bytes[nibble % 2] + nibble / 2);
}

static void drop_first_nibble(const uint8_t *restrict bytes, size_t size, uint8_t *restrict shifted)
{
    for (size_t i = 0; i < size; i += sizeof(uint64_t)) {
        uint64_t word = load64(bytes + i) >> 4 | load64(bytes + i + 1) << 4;
        memcpy(shifted + i, &word, sizeof word);
    }
}

static ALWAYS_INLINE void insert_early(struct pass *pass, uint64_t word)
{
    struct rdna_token *at = pass->next++, *earliest = at - MIN(at - pass->first, RDNA_HELD_TOKENS);
    for (; at > earliest && at[-1].time == pass->clock; at--)
        at[0] = at[-1];
    *at = (struct rdna_token){word, pass->clock - 1};
}

static void note_damage(struct rdna_tokenizer *tokenizer, size_t at, const char *what)
{
    att_source_damaged(tokenizer->source, window_offset(&tokenizer->source->window) + at / 2, what);
}

/* Takes one token of any kind, or an extension byte. */
static ALWAYS_INLINE void take_token(struct rdna_tokenizer *tokenizer, struct pass *pass)
{
    size_t at = pass->at;
    uint64_t word = word_at(pass, at);
    if (UNLIKELY(tokenizer->in_extension) && (word & 1)) {
        pass->at += 2;
        return;
    }
    const struct rdna_shape *shape = &tokenizer->shapes[word & 0xff];
    pass->at += shape->bits / 4;
    if (UNLIKELY(pass->at > pass->file_end)) {
        /* The GPU can stop inside a token too, but only after a whole line of its buffer. */
        struct att_source *source = tokenizer->source;
        source->found.ends_inside_token |= shape->kind != RDNA_NOP && source->window.file_size % BUFFER_LINE_BYTES != 0;
        if (tokenizer->isa == AMDGPU_GFX12)
            return; /* the other versions read a cut token as if zeros followed */
    }
    tokenizer->in_extension = rdna_has_extension(shape) || (tokenizer->in_extension && shape->kind == RDNA_NOP);
    pass->clock += rdna_token_cycles(shape, word);
    if (UNLIKELY(shape->kind == RDNA_INVALID))
        note_damage(tokenizer, at, "skipped bytes that are no token; records after them may be wrong");
    if (shape->kind == RDNA_STAMP) {
        pass->clock += (int64_t)rdna_read_stamp(tokenizer->isa, word).cycles;
        tokenizer->gave_up = pass->clock > ATT_MAX_CLOCK;
    }
    if (UNLIKELY(tokenizer->gave_up)) {
        note_damage(tokenizer, at, "the clock jumps by years; the rest of the file is lost");
    } else if (rdna_is_early(shape, tokenizer->isa)) {
        insert_early(pass, word);
    } else {
        *pass->next = (struct rdna_token){word, pass->clock};
        pass->next += shape->is_kept;
    }
}

/* The token of `*mark` has just been taken. Takes those of the next marks, up to an awkward one, which it returns. */
static ALWAYS_INLINE const rdna_mark *take_marks(struct pass *pass, const rdna_mark *mark)
{
    int64_t start = pass->clock - rdna_mark_cycles(*mark);
    while (!(*++mark & RDNA_MARK_AWKWARD))
        *pass->next++ = (struct rdna_token){word_at(pass, rdna_mark_nibble(*mark)), start + rdna_mark_cycles(*mark)};
    pass->at = rdna_mark_nibble(*mark);
    pass->clock = start + rdna_mark_cycles(*mark);
    return mark;
}

static ALWAYS_INLINE void follow(struct rdna_tokenizer *tokenizer, struct pass *pass, const struct rdna_trail *trail)
{
    for (const rdna_mark *mark = trail->marks; pass->at < trail->end && !tokenizer->gave_up;) {
        while (rdna_mark_nibble(*mark) < pass->at)
            mark++;
        bool meets = rdna_mark_nibble(*mark) == pass->at && !tokenizer->in_extension;
        take_token(tokenizer, pass);
        if (meets && !tokenizer->in_extension && !tokenizer->gave_up)
            mark = take_marks(pass, mark);
    }
}

bool rdna_make_block(void *maker, void *made)
{
    struct rdna_tokenizer *tokenizer = maker;
    struct rdna_block *block = made;
    struct att_source *source = tokenizer->source;
    size_t available = att_source_fill(source, RDNA_BLOCK_BYTES + RDNA_MAX_TOKEN_BYTES);
    drop_first_nibble(source->window.at, MIN(available, RDNA_BLOCK_BYTES) + sizeof(uint64_t), tokenizer->shifted);
    struct pass pass = {.bytes = (const uint8_t *const[]){source->window.at, tokenizer->shifted},
                        .at = tokenizer->odd_nibble,
                        .file_end = 2 * available,
                        .clock = tokenizer->clock,
                        .first = block->tokens,
                        .next = block->tokens + tokenizer->held_count};
    memcpy(block->tokens, tokenizer->held, tokenizer->held_count * sizeof *tokenizer->held);

    /* Scouts stop short, so that they see no cut token and both paths end the block at the same one. */
    size_t limit = 2 * MIN(available, RDNA_BLOCK_BYTES), margin = 2 * RDNA_MAX_TOKEN_BYTES;
    if (att_is_all_zero(pass.bytes[0], limit / 2)) {
        pass.at = limit; /* a failed capture can leave most of its buffer so */
    } else if (tokenizer->steps && limit > margin) {
        rdna_scout(tokenizer->steps, pass.bytes[0], pass.at, limit - margin, tokenizer->trails);
        for (size_t i = 0; i < RDNA_SCOUTS; i++)
            follow(tokenizer, &pass, &tokenizer->trails[i]);
    }
    while (pass.at < limit && !tokenizer->gave_up)
        take_token(tokenizer, &pass);

    pass.at = MIN(pass.at, pass.file_end);
    tokenizer->odd_nibble = pass.at % 2;
    tokenizer->clock = pass.clock;
    block->found = att_source_advance(source, pass.at / 2);
    bool goes_on = !block->found.is_end && !tokenizer->gave_up;

    /* A READY in the next block may yet go before the tokens of this cycle. */
    size_t count = (size_t)(pass.next - pass.first), held = 0;
    while (goes_on && held < MIN(count, RDNA_HELD_TOKENS) && block->tokens[count - held - 1].time == pass.clock)
        held++;
    block->count = count - held;
    tokenizer->held_count = held;
    memcpy(tokenizer->held, block->tokens + block->count, held * sizeof *tokenizer->held);
    return goes_on;
}
