#include "att/gfx9.h"

#include "att/gfx9_clock.h"
#include "att/gfx9_counters.h"
#include "att/gfx9_tokens.h"
#include "att/gfx9_wave.h"

enum { CUS = 16, SIMDS = 4, SLOTS = 10 };
enum { STATUS_STALL = 1, STATUS_ISSUE = 2, STATUS_IMMEDIATE = 3 };
/* A WAVE_START with a higher count is a context switch. */
enum { MAX_START_COUNT = 64 };
enum { REALTIME_FOLLOWS = 5 };

struct resident {
    struct att_pc start;
    bool running;
};

struct decoder {
    struct att_stream *stream;
    unsigned phase;
    uint32_t listening[SIMDS];          /* the status bits of the slots that hold a wave in normal mode */
    struct gfx9_wave waves[SIMDS * 16]; /* indexed as INST tokens name them */
    struct resident residents[CUS][SIMDS][SLOTS];
    int64_t now; /* when the current block began, with the corrections so far */
    struct gfx9_clock clock;
    struct gfx9_counters counters;
    uint32_t realtime_words[3];
    unsigned realtime_words_due;
    struct gfx9_block block;
};

static struct gfx9_wave *wave_at(struct decoder *decoder, unsigned simd, unsigned slot)
{
    return &decoder->waves[simd * 16 + slot];
}

static void update_listening(struct decoder *decoder, unsigned simd, unsigned slot)
{
    decoder->listening[simd] &= ~(3u << 2 * slot);
    decoder->listening[simd] |= wave_at(decoder, simd, slot)->mode == GFX9_NORMAL ? 3u << 2 * slot : 0;
}

static void begin_wave(struct decoder *decoder, unsigned simd, unsigned slot, int64_t time, struct att_pc start)
{
    tks_gpu_piece who = {
        .cu = decoder->stream->header.target_cu, .simd = (uint8_t)simd, .slot = (uint8_t)slot, .begin = time};
    gfx9_wave_begin(decoder->stream, wave_at(decoder, simd, slot), who, start);
}

static struct att_sighting place_of(uint64_t word, int64_t time)
{
    return (struct att_sighting){.time = time,
                                 .cu = (uint8_t)bits(word, 6, 9),
                                 .slot = (uint8_t)bits(word, 10, 13),
                                 .simd = (uint8_t)bits(word, 14, 15)};
}

static bool is_target(const struct decoder *decoder, uint64_t word)
{
    return bits(word, 5, 5) == 0 && bits(word, 6, 9) == decoder->stream->header.target_cu;
}

static void on_wave_start(struct decoder *decoder, uint64_t word, int64_t time)
{
    struct att_stream *stream = decoder->stream;
    struct att_sighting place = place_of(word, time);
    struct att_pc start =
        att_registers_program(&stream->registers, att_queue_index(bits(word, 18, 19), bits(word, 16, 17)));
    if (is_target(decoder, word)) {
        struct gfx9_wave *wave = wave_at(decoder, place.simd, place.slot);
        if (bits(word, 22, 28) > MAX_START_COUNT) {
            gfx9_wave_switch_context(stream, wave, time);
            return;
        }
        if (wave->mode == GFX9_ABSENT)
            begin_wave(decoder, place.simd, place.slot, time, start);
        update_listening(decoder, place.simd, place.slot);
    }
    struct resident *resident = &decoder->residents[place.cu][place.simd][place.slot];
    if (!resident->running) {
        att_stream_occupancy(stream, place, true, start);
        stream->running_waves++;
    }
    *resident = (struct resident){start, true};
}

static void on_wave_end(struct decoder *decoder, uint64_t word, int64_t time)
{
    struct att_stream *stream = decoder->stream;
    struct att_sighting place = place_of(word, time);
    if (is_target(decoder, word)) {
        struct gfx9_wave *wave = wave_at(decoder, place.simd, place.slot);
        if (wave->mode != GFX9_NORMAL)
            return;
        gfx9_wave_end(stream, wave, time);
        update_listening(decoder, place.simd, place.slot);
    }
    struct resident *resident = &decoder->residents[place.cu][place.simd][place.slot];
    if (resident->running) {
        att_stream_occupancy(stream, place, false, resident->start);
        stream->running_waves--;
    } else if (!stream->data_lost) {
        /* It began before the trace. */
        place.time = 0;
        att_stream_occupancy(stream, place, true, (struct att_pc){0});
        att_stream_occupancy(stream, place, false, (struct att_pc){0});
    }
    resident->running = false;
}

/* Real time comes as a marker and then low, high, low again, to show whether the low word wrapped meanwhile. */
static void on_realtime_word(struct decoder *decoder, uint32_t value, int64_t time)
{
    uint32_t *words = decoder->realtime_words;
    if (decoder->realtime_words_due == 0) {
        decoder->realtime_words_due = value == REALTIME_FOLLOWS ? 3 : 0;
        return;
    }
    words[3 - decoder->realtime_words_due--] = value;
    if (decoder->realtime_words_due == 0) {
        tks_gpu_realtime sample = {time, ((uint64_t)words[1] + (words[2] < words[0])) << 32 | words[2]};
        att_sink_event(decoder->stream->sink, TKS_GPU_REALTIME, &sample);
    }
}

/* Register tokens number the micro engines the other way round from WAVE_START. */
static unsigned register_queue(uint64_t word)
{
    return att_queue_index(bits(word, 7, 8) + 1, bits(word, 5, 6));
}

static void on_register(struct decoder *decoder, uint64_t word, int64_t time)
{
    struct att_stream *stream = decoder->stream;
    if (bits(word, 16, 31) == ATT_USERDATA2) {
        att_stream_write_userdata(stream, register_queue(word), bits(word, 32, 63));
        if (stream->registers.counter_interval != decoder->counters.interval)
            gfx9_counters_set_interval(&decoder->counters, stream->sink, stream->registers.counter_interval);
    } else if (bits(word, 16, 31) == ATT_USERDATA3 && stream->registers.signature_seen) {
        on_realtime_word(decoder, bits(word, 32, 63), time);
    }
}

static void on_context_save(struct decoder *decoder)
{
    for (size_t i = 0; i < COUNT_OF(decoder->waves); i++)
        if (decoder->waves[i].mode != GFX9_ABSENT)
            decoder->waves[i].mode = GFX9_SAVE_REQUESTED;
    memset(decoder->listening, 0, sizeof decoder->listening);
}

static void on_inst(struct decoder *decoder, uint64_t word, int64_t time)
{
    unsigned slot = bits(word, 5, 8), simd = bits(word, 9, 10);
    struct gfx9_wave *wave = wave_at(decoder, simd, slot);
    if (wave->mode == GFX9_ABSENT)
        begin_wave(decoder, simd, slot, time, (struct att_pc){0}); /* its start was lost */
    gfx9_wave_inst(wave, bits(word, 11, 15), time, &decoder->phase);
    update_listening(decoder, simd, slot);
}

static void on_inst_pc(struct decoder *decoder, uint64_t word)
{
    struct gfx9_wave *wave = wave_at(decoder, bits(word, 9, 10), bits(word, 5, 8));
    if (wave->mode == GFX9_NORMAL)
        att_wave_fill_anchor(&wave->wave, att_registers_jump_target(&decoder->stream->registers, word >> 16));
}

static void on_shader_data(struct decoder *decoder, uint64_t word, int64_t time)
{
    struct att_sighting place = place_of(word, time);
    tks_gpu_shader_data data = {time, bits(word, 16, 47), place.cu, place.simd, place.slot, 0};
    att_sink_event(decoder->stream->sink, TKS_GPU_SHADER_DATA, &data);
}

/* Any bytes tokenize, so an impossible slot is the only sign of damage. */
static bool names_a_real_slot(uint64_t word)
{
    switch (bits(word, 0, 3)) {
    case GFX9_WAVE_START:
    case GFX9_WAVE_ALLOC:
    case GFX9_WAVE_END:
    case GFX9_SHADERDATA:
        return bits(word, 10, 13) < SLOTS;
    case GFX9_INST:
    case GFX9_INST_PC:
        return bits(word, 5, 8) < SLOTS;
    default:
        return true;
    }
}

/* All tokens but ISSUE and the plain INST. False ends the decoding. */
static NEVER_INLINE bool on_rare_token(struct decoder *decoder, gfx9_token token, int64_t time)
{
    struct att_stream *stream = decoder->stream;
    uint64_t word = load64(stream->window.at + gfx9_token_offset(token));
    uint64_t offset = window_offset(&stream->window) + gfx9_token_offset(token);
    unsigned type = bits(word, 0, 3);
    if (!names_a_real_slot(word)) {
        att_stream_damaged(stream, offset,
                           "a token names a wave slot that does not exist; the rest of the file is lost");
        return false;
    }
    if (type == GFX9_TIME || gfx9_is_misc(word, GFX9_TIME_RESET))
        decoder->now += gfx9_clock_correction(&decoder->clock, &stream->window, word, offset, time);
    else if (gfx9_is_misc(word, GFX9_PACKETS_LOST))
        att_stream_data_lost(stream, offset);
    else if (gfx9_is_misc(word, GFX9_CONTEXT_SAVE))
        on_context_save(decoder);
    else if (type == GFX9_WAVE_START)
        on_wave_start(decoder, word, time);
    else if (type == GFX9_WAVE_END)
        on_wave_end(decoder, word, time);
    else if (type == GFX9_INST)
        on_inst(decoder, word, time);
    else if (type == GFX9_INST_PC)
        on_inst_pc(decoder, word);
    else if (type == GFX9_REG)
        on_register(decoder, word, time);
    else if (type == GFX9_REG_CS || type == GFX9_REG_CS_PRIV)
        att_registers_write_compute(&stream->registers, register_queue(word), bits(word, 9, 15), bits(word, 16, 47));
    else if (type == GFX9_SHADERDATA)
        on_shader_data(decoder, word, time);
    else if (type == GFX9_PERF)
        gfx9_counters_sample(&decoder->counters, stream->sink, word, time);
    return true;
}

static ALWAYS_INLINE void on_issue(struct decoder *decoder, uint32_t word, int64_t time)
{
    unsigned simd = bits(word, 5, 6);
    for (uint32_t statuses = word >> 8 & decoder->listening[simd]; statuses;) {
        unsigned shift = (unsigned)__builtin_ctz(statuses) & ~1u, status = statuses >> shift & 3;
        struct gfx9_wave *wave = wave_at(decoder, simd, shift / 2);
        statuses ^= status << shift;
        if (status == STATUS_ISSUE)
            gfx9_wave_issue(decoder->stream, wave, time);
        else if (status == STATUS_STALL)
            gfx9_wave_stall(wave, time);
        else
            gfx9_wave_immediate(decoder->stream, wave, time);
    }
}

static ALWAYS_INLINE bool on_plain_inst(struct decoder *decoder, uint32_t word, int64_t time)
{
    struct gfx9_wave *wave = &decoder->waves[bits(word, 5, 10)];
    unsigned op = bits(word, 11, 15);
    if (UNLIKELY(wave->mode != GFX9_NORMAL || !gfx9_wave_has_open(wave) || !gfx9_ops[op].is_plain))
        return false;
    tks_gpu_record *record = gfx9_wave_take_open(wave, &decoder->phase);
    gfx9_wave_identify(wave, record, op, time, decoder->phase);
    return true;
}

static bool apply_block(struct decoder *decoder)
{
    const uint8_t *bytes = decoder->stream->window.at;
    const gfx9_token *end = decoder->block.tokens + decoder->block.count;
    for (const gfx9_token *token = decoder->block.tokens; token < end; token++) {
        uint32_t word = load32(bytes + gfx9_token_offset(*token));
        int64_t time = decoder->now + gfx9_token_cycles(*token);
        if (bits(word, 0, 3) == GFX9_ISSUE)
            on_issue(decoder, word, time);
        else if ((bits(word, 0, 3) != GFX9_INST || !on_plain_inst(decoder, word, time)) &&
                 !on_rare_token(decoder, *token, time))
            return false;
    }
    decoder->now += decoder->block.cycles;
    return true;
}

static void apply_all(struct decoder *decoder)
{
    struct att_stream *stream = decoder->stream;
    struct gfx9_block *block = &decoder->block;
    stream->window.at += ATT_HEADER_BYTES;
    for (size_t available; (available = att_stream_fill(stream, GFX9_BLOCK_BYTES + GFX9_MAX_TOKEN_BYTES)) > 0;) {
        gfx9_tokenize(stream->window.at, MIN(available & ~(size_t)1, GFX9_BLOCK_BYTES), block);
        bool is_cut = block->bytes > available || available == 1;
        block->count -= block->bytes > available;
        if (!apply_block(decoder))
            return;
        if (is_cut) {
            stream->ends_inside_token = true;
            return;
        }
        stream->window.at += block->bytes;
    }
}

void att_gfx9_decode(struct att_stream *stream)
{
    struct decoder *decoder = calloc(1, sizeof *decoder);
    if (!decoder) {
        fail_memory(&stream->sink->failure);
        return;
    }
    decoder->stream = stream;
    decoder->phase = 15;
    apply_all(decoder);
    for (size_t i = 0; i < COUNT_OF(decoder->waves); i++) {
        struct gfx9_wave *wave = &decoder->waves[i];
        if (wave->mode != GFX9_ABSENT) {
            att_stream_end_wave(stream, &wave->wave, wave->had_context);
            stream->running_waves -= wave->had_context; /* it may have moved to another CU */
        }
        att_wave_free(&wave->wave);
    }
    gfx9_counters_finish(&decoder->counters, stream->sink);
    free(decoder);
}
