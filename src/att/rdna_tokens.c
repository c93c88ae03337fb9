#include "att/rdna_tokens.h"

struct layout {
    uint8_t kind, versions;
    const char *prefix; /* most significant bit first */
    uint8_t bits;
    uint8_t delta_low, delta_high; /* both 0: no delta */
    uint8_t delta_bias;
};

enum { ALL = V2 | V3 | V4 | V5, UP_TO_V4 = V2 | V3 | V4 };

/* Where two rows match, the later wins. */
static const struct layout layouts[] = {
    {RDNA_NOP, UP_TO_V4, "0000", 4, 0, 0, 0},
    {RDNA_NOP, V5, "0000", 8, 0, 0, 0},
    {RDNA_IGNORED, UP_TO_V4, "1000", 8, 4, 7, 4}, /* TIME */
    {RDNA_IGNORED, V5, "1000", 8, 4, 7, 1},       /* TIME */
    {RDNA_IGNORED, V5, "1110", 8, 4, 7, 1},       /* TIME */
    {RDNA_IGNORED, UP_TO_V4, "1110", 8, 4, 5, 0}, /* ALU_EXEC */
    {RDNA_IGNORED, UP_TO_V4, "1111", 8, 4, 5, 0}, /* MEM_EXEC */
    {RDNA_VALU, UP_TO_V4, "011", 12, 3, 5, 0},
    {RDNA_VALU_RECENT, V5, "011", 8, 4, 5, 1},
    {RDNA_INST, V2 | V3, "010", 20, 4, 6, 0},
    {RDNA_INST, V4, "010", 20, 3, 5, 0},
    {RDNA_INST, V5, "0010", 24, 4, 5, 0},
    {RDNA_IMMED_ONE, UP_TO_V4, "1101", 12, 4, 6, 0},
    {RDNA_IMMED_ONE, V5, "1101", 16, 7, 9, 0},
    {RDNA_IMMED_MASK, ALL, "00100", 24, 5, 7, 0},
    {RDNA_READY, ALL, "10100", 24, 5, 7, 0},
    {RDNA_NEW_PC, V2 | V3, "0100001", 64, 8, 10, 0},
    {RDNA_NEW_PC, V4 | V5, "0100001", 72, 8, 10, 0},
    {RDNA_WAVE_START, ALL, "01100", 32, 5, 6, 0},
    {RDNA_WAVE_START, V2 | V3, "11100", 48, 5, 6, 0},
    {RDNA_WAVE_START, V4 | V5, "11100", 40, 5, 6, 0},
    {RDNA_SPARE, V2 | V3, "00101", 20, 5, 7, 0}, /* WAVE_ALLOC */
    {RDNA_SPARE, V4 | V5, "00101", 24, 5, 7, 0},
    {RDNA_WAVE_END, UP_TO_V4, "10101", 20, 5, 7, 0},
    {RDNA_WAVE_END, V5, "1000001", 24, 7, 9, 0},
    {RDNA_SHADERDATA, UP_TO_V4, "00110", 52, 5, 7, 0},
    {RDNA_SHADERDATA, UP_TO_V4, "10110", 28, 5, 7, 0},
    {RDNA_SHADERDATA_WIDE, V4 | V5, "0000110", 56, 7, 9, 0},
    {RDNA_SHADERDATA_WIDE, V4 | V5, "1000110", 32, 7, 9, 0},
    {RDNA_IGNORED, V4 | V5, "1100110", 24, 7, 9, 0}, /* EXEC_COUNT1 */
    {RDNA_IGNORED, V4 | V5, "010110", 48, 6, 8, 0},  /* EXEC_COUNT3 */
    {RDNA_IGNORED, V5, "00100110", 24, 8, 9, 0},     /* LDS_CONFIG */
    {RDNA_IGNORED, V5, "10100110", 16, 8, 15, 0},    /* TIME_MEDIUM */
    {RDNA_SPARE, V2, "0110001", 64, 7, 8, 0},        /* UTIL */
    {RDNA_SPARE, V3 | V4 | V5, "0110001", 48, 7, 8, 0},
    {RDNA_MISC, UP_TO_V4, "1010001", 24, 7, 15, 0},
    {RDNA_MISC, V5, "1010001", 24, 7, 9, 0},
    {RDNA_IGNORED, ALL, "01100001", 24, 8, 10, 0}, /* EVENT */
    {RDNA_SPARE, ALL, "11100001", 32, 8, 10, 0},   /* EVENT_SYNC */
    {RDNA_REG, ALL, "1001", 64, 4, 6, 0},
    {RDNA_IGNORED, ALL, "1110001", 64, 7, 9, 0}, /* REG_INIT */
    {RDNA_STAMP, V2 | V4 | V5, "0000001", 64, 0, 0, 0},
    {RDNA_STAMP, V3, "0000001", 48, 0, 0, 0},
    {RDNA_IGNORED, ALL, "0010001", 64, 0, 0, 0}, /* HEADER */
};

/* The tokenizer's register has at least this many bits after each top-up, and two tokens must fit. */
enum { TOPPED_UP_BITS = 56, MAX_TOKEN_BYTES = 10 };
enum { BUFFER_LINE_BYTES = 32 };

static bool ready_is_early(enum amdgpu_isa isa)
{
    return isa <= AMDGPU_GFX11;
}

static bool has_extension(const struct rdna_shape *shape)
{
    return shape->kind == RDNA_WAVE_START && shape->bits == 40;
}

static struct rdna_shape shape_of(const struct layout *layout, unsigned byte, enum amdgpu_isa isa)
{
    struct rdna_shape shape = {
        .bits = layout->kind == RDNA_NOP && byte == 0 ? 8 : layout->bits, /* padding goes two at a time */
        .kind = layout->kind,
        .delta_shift = layout->delta_low,
        .delta_bias = layout->delta_bias,
        .delta_mask = (uint16_t)(layout->delta_high ? (2u << (layout->delta_high - layout->delta_low)) - 1 : 0),
        .is_kept = layout->kind > RDNA_IGNORED,
    };
    if (shape.kind == RDNA_VALU_RECENT && byte >> 4 >= 12)
        shape.delta_mask = 1; /* the last codes give up a bit of delta to reach older waves */
    shape.is_awkward = shape.bits > TOPPED_UP_BITS / 2 || (shape.kind == RDNA_READY && ready_is_early(isa));
    return shape;
}

/* A fifth of a real stream's tokens are single NOP nibbles. Where the next nibble tells all about the token after
 * one, the two are taken in one step. */
static void join_padding(struct rdna_shape shapes[256])
{
    for (unsigned nibble = 1; nibble < 16; nibble++) {
        struct rdna_shape next = shapes[nibble];
        bool is_told = !next.is_awkward && next.bits + 4 <= TOPPED_UP_BITS / 2;
        for (unsigned byte = nibble; byte < 256; byte += 16)
            is_told &= shapes[byte].kind == next.kind && shapes[byte].bits == next.bits;
        next.padding_bits = 4;
        next.bits += 4;
        next.delta_shift += 4;
        if (is_told)
            shapes[nibble << 4] = next;
    }
}

static struct rdna_shape shapes_by_isa[AMDGPU_GFX1250 + 1][256];

static void make_shapes(void)
{
    for (enum amdgpu_isa isa = AMDGPU_GFX10; isa <= AMDGPU_GFX1250; isa++) {
        struct rdna_shape *shapes = shapes_by_isa[isa];
        for (unsigned byte = 0; byte < 256; byte++)
            shapes[byte] = (struct rdna_shape){.bits = isa == AMDGPU_GFX1250 ? 8 : 4, .is_awkward = true};
        for (const struct layout *layout = layouts; layout < layouts + COUNT_OF(layouts); layout++) {
            if (!(layout->versions >> isa & 1))
                continue;
            unsigned step = 1u << strlen(layout->prefix);
            for (unsigned byte = (unsigned)strtoul(layout->prefix, NULL, 2); byte < 256; byte += step)
                shapes[byte] = shape_of(layout, byte, isa);
        }
        if (isa != AMDGPU_GFX1250)
            join_padding(shapes);
    }
}

void rdna_tokenizer_init(struct rdna_tokenizer *tokenizer, struct att_stream *stream)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, make_shapes);
    memset(tokenizer, 0, offsetof(struct rdna_tokenizer, tokens));
    tokenizer->stream = stream;
    memcpy(tokenizer->shapes, shapes_by_isa[stream->header.isa], sizeof tokenizer->shapes);
}

struct rdna_stamp rdna_read_stamp(enum amdgpu_isa isa, uint64_t word)
{
    if (isa == AMDGPU_GFX10) {
        unsigned kind = bits(word, 14, 15);
        return (struct rdna_stamp){.cycles = kind == 1 ? word >> 16 : 0, .realtime = kind == 2 ? word >> 16 : 0};
    }
    bool lost = bits(word, 8, 8), is_realtime = isa == AMDGPU_GFX11 ? bits(word, 9, 9) : bits(word, 7, 7);
    uint64_t value = (isa == AMDGPU_GFX11 ? word << 16 >> 16 : word) >> 12;
    if (is_realtime)
        return (struct rdna_stamp){.realtime = lost ? 0 : value};
    return (struct rdna_stamp){.cycles = value, .packets_lost = lost};
}

static ALWAYS_INLINE int64_t delta_of(const struct rdna_shape *shape, uint64_t word)
{
    return (int64_t)(word >> shape->delta_shift & shape->delta_mask) + shape->delta_bias;
}

/* Takes tokens from nibble `at` until about `limit` or an awkward one, with no branch on their kind. Each token's
 * place depends on the one before, so the bits wait in a register and are topped up off that chain. */
static size_t take_plain_tokens(struct rdna_tokenizer *tokenizer, const uint8_t *bytes, size_t at, size_t limit)
{
    const uint8_t *unread = bytes + at / 2 + 1, *end = bytes + limit / 2;
    struct rdna_token *next = tokenizer->tokens + tokenizer->count;
    int64_t clock = tokenizer->clock;
    unsigned held_bits = at & 1 ? 4 : 8;
    uint64_t held = unread[-1] >> (8 - held_bits);
    while (unread < end) {
        held |= load64(unread) << held_bits;
        unread += (63 - held_bits) / 8;
        held_bits |= TOPPED_UP_BITS;
        for (int i = 0; i < 2; i++) {
            const struct rdna_shape *shape = &tokenizer->shapes[held & 0xff];
            if (UNLIKELY(shape->is_awkward)) {
                end = bytes;
                break;
            }
            clock += delta_of(shape, held);
            *next = (struct rdna_token){held >> shape->padding_bits, clock};
            next += shape->is_kept;
            held >>= shape->bits;
            held_bits -= shape->bits;
        }
    }
    tokenizer->count = (size_t)(next - tokenizer->tokens);
    tokenizer->clock = clock;
    return 2 * (size_t)(unread - bytes) - held_bits / 4;
}

/* Before RDNA4, READY happened a cycle before its place in the stream, so before the other tokens of its cycle. */
static void insert_early(struct rdna_tokenizer *tokenizer, uint64_t word)
{
    size_t at = tokenizer->count++, earliest = at - MIN(at, RDNA_HELD_TOKENS);
    for (; at > earliest && tokenizer->tokens[at - 1].time == tokenizer->clock; at--)
        tokenizer->tokens[at] = tokenizer->tokens[at - 1];
    tokenizer->tokens[at] = (struct rdna_token){word, tokenizer->clock - 1};
}

/* Takes one token of any kind, or an extension byte. The file ends at nibble `end`. */
static size_t take_any_token(struct rdna_tokenizer *tokenizer, const uint8_t *bytes, size_t at, size_t end)
{
    struct att_stream *stream = tokenizer->stream;
    enum amdgpu_isa isa = stream->header.isa;
    uint64_t word = at & 1 ? load64(bytes + at / 2) >> 4 | (uint64_t)bytes[at / 2 + 8] << 60 : load64(bytes + at / 2);
    if (tokenizer->in_extension && (word & 1))
        return at + 2;
    const struct rdna_shape *shape = &tokenizer->shapes[word & 0xff];
    if (shape->padding_bits)
        return at + 1;
    /* The GPU can stop inside a token too, but only after a whole line of its buffer. */
    stream->ends_inside_token |=
        at + shape->bits / 4 > end && shape->kind != RDNA_NOP && stream->window.file_size % BUFFER_LINE_BYTES != 0;
    if (at + shape->bits / 4 > end && isa == AMDGPU_GFX12)
        return end; /* the other versions read a cut token as if zeros followed */
    tokenizer->in_extension = has_extension(shape) || (tokenizer->in_extension && shape->kind == RDNA_NOP);
    tokenizer->clock += delta_of(shape, word);

    uint64_t offset = window_offset(&stream->window) + at / 2;
    if (shape->kind == RDNA_INVALID)
        att_stream_damaged(stream, offset, "skipped bytes that are no token; records after them may be wrong");
    if (shape->kind == RDNA_STAMP)
        tokenizer->clock += (int64_t)rdna_read_stamp(isa, word).cycles;
    if (tokenizer->clock > ATT_MAX_CLOCK) {
        att_stream_damaged(stream, offset, "the clock jumps by years; the rest of the file is lost");
        tokenizer->ended = true;
        return end;
    }
    if (shape->kind == RDNA_READY && ready_is_early(isa))
        insert_early(tokenizer, word);
    else if (shape->is_kept)
        tokenizer->tokens[tokenizer->count++] = (struct rdna_token){word, tokenizer->clock};
    return at + shape->bits / 4;
}

static bool is_awkward_at(const struct rdna_tokenizer *tokenizer, const uint8_t *bytes, size_t at)
{
    return tokenizer->shapes[load16(bytes + at / 2) >> 4 * (at & 1) & 0xff].is_awkward;
}

static void take_block(struct rdna_tokenizer *tokenizer, size_t available)
{
    struct window *window = &tokenizer->stream->window;
    size_t at = tokenizer->odd_nibble, end = 2 * available, limit = 2 * MIN(available, RDNA_BLOCK_BYTES);
    size_t whole_limit = MIN(limit, 2 * (available - MIN(available, MAX_TOKEN_BYTES)));
    while (at < limit) {
        if (!tokenizer->in_extension)
            at = take_plain_tokens(tokenizer, window->at, at, whole_limit);
        /* Register tokens come in runs. */
        for (bool is_due = true; at < limit && is_due; is_due = is_awkward_at(tokenizer, window->at, at))
            at = take_any_token(tokenizer, window->at, at, end);
    }
    at = MIN(at, end);
    window->at += at / 2;
    tokenizer->odd_nibble = at & 1;
}

bool rdna_tokenize(struct rdna_tokenizer *tokenizer)
{
    if (tokenizer->ended)
        return false;
    array_drop_front(tokenizer->tokens, &tokenizer->count, tokenizer->handed_out, sizeof(struct rdna_token));
    size_t available = att_stream_fill(tokenizer->stream, RDNA_BLOCK_BYTES + MAX_TOKEN_BYTES);
    tokenizer->ended = available == 0;
    take_block(tokenizer, available);

    /* A READY in the next block may yet go before the tokens of this cycle. */
    size_t held = 0, count = tokenizer->count;
    while (!tokenizer->ended && held < MIN(count, RDNA_HELD_TOKENS) &&
           tokenizer->tokens[count - held - 1].time == tokenizer->clock)
        held++;
    tokenizer->handed_out = count - held;
    return true;
}
