#include "gpu/decode/gfx9/decoder.h"

#include "base/cpu.h"
#include "gpu/decode/gfx9/counters.h"
#include "gpu/decode/gfx9/shortcut.h"

enum { CUS = 16, WAVE_SIZE = 64 };
/* A WAVE_START with a higher count is a context switch. */
enum { MAX_START_COUNT = 64 };
enum { REALTIME_FOLLOWS = 5 };
/* Of a token that concerns all waves, or ends its block. */
enum { WIDE_TOKEN_WORK = 16 };

struct resident {
    struct att_pc start;
    bool running;
};

struct decoder {
    struct att_stream *stream;
    const struct gfx9_block *block;
    bool takes_shortcuts;
    struct gfx9_waves traced;
    struct resident residents[CUS][GFX9_SIMDS][GFX9_SLOTS];
    struct gfx9_counters counters;
    uint32_t realtime_words[3];
    unsigned realtime_words_due;
    struct gfx9_tokenizer tokenizer; /* it may be another thread's */
};

static const gfx9_mark no_statuses[GFX9_END_MARKS] = {GFX9_NO_MARK, GFX9_NO_MARK, GFX9_NO_MARK};

static struct gfx9_wave *wave_at(struct decoder *decoder, unsigned simd, unsigned slot)
{
    return &decoder->traced.waves[gfx9_wave_number(simd, slot)];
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

static tks_gpu_launch launch_of(const struct decoder *decoder, unsigned queue, uint64_t wave_start)
{
    tks_gpu_launch launch = att_registers_launch(&decoder->stream->registers, queue);
    /* Workgroups of one wave all say 0. */
    launch.has_workgroup = launch.workgroup_size > WAVE_SIZE;
    launch.workgroup = launch.has_workgroup ? (uint8_t)bits(wave_start, 29, 31) : 0;
    return launch;
}

static void on_wave_start(struct decoder *decoder, uint64_t word, int64_t time)
{
    struct att_stream *stream = decoder->stream;
    struct att_sighting place = place_of(word, time);
    unsigned queue = att_queue_index(bits(word, 18, 19), bits(word, 16, 17));
    struct att_pc start = att_registers_program(&stream->registers, queue);
    if (is_target(decoder, word)) {
        struct gfx9_wave *wave = wave_at(decoder, place.simd, place.slot);
        if (bits(word, 22, 28) > MAX_START_COUNT) {
            gfx9_wave_switch_context(stream, wave, time);
            return;
        }
        if (wave->mode == GFX9_ABSENT) {
            begin_wave(decoder, place.simd, place.slot, time, start);
            wave->wave.piece.launch = launch_of(decoder, queue, word);
        }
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
    decoder->stream->other_work += WIDE_TOKEN_WORK;
    for (size_t i = 0; i < GFX9_WAVES; i++)
        if (decoder->traced.waves[i].mode != GFX9_ABSENT)
            decoder->traced.waves[i].mode = GFX9_SAVE_REQUESTED;
}

static void on_inst(struct decoder *decoder, uint64_t word, int64_t time)
{
    unsigned slot = bits(word, 5, 8), simd = bits(word, 9, 10);
    struct gfx9_wave *wave = wave_at(decoder, simd, slot);
    if (wave->mode == GFX9_ABSENT)
        begin_wave(decoder, simd, slot, time, (struct att_pc){0}); /* its start was lost */
    gfx9_wave_inst(wave, bits(word, 11, 15), time, &decoder->traced.phase);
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

enum { NO_WAVE = GFX9_WAVES, IMPOSSIBLE_WAVE };

/* The traced wave that a token is about. Any bytes tokenize, so an impossible slot is the only sign of damage. */
static unsigned wave_number_in(const struct decoder *decoder, uint64_t word)
{
    switch (bits(word, 0, 3)) {
    case GFX9_WAVE_START:
    case GFX9_WAVE_ALLOC:
    case GFX9_WAVE_END:
    case GFX9_SHADERDATA:
        if (bits(word, 10, 13) >= GFX9_SLOTS)
            return IMPOSSIBLE_WAVE;
        return is_target(decoder, word) ? bits(word, 10, 15) : NO_WAVE;
    case GFX9_INST:
    case GFX9_INST_PC:
        return bits(word, 5, 8) < GFX9_SLOTS ? bits(word, 5, 10) : IMPOSSIBLE_WAVE;
    default:
        return NO_WAVE;
    }
}

static void apply_token(struct decoder *decoder, uint64_t word, int64_t time, uint64_t offset)
{
    struct att_stream *stream = decoder->stream;
    unsigned type = bits(word, 0, 3);
    if (type == GFX9_INST)
        on_inst(decoder, word, time);
    else if (type == GFX9_WAVE_START)
        on_wave_start(decoder, word, time);
    else if (type == GFX9_WAVE_END)
        on_wave_end(decoder, word, time);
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
    else if (gfx9_is_misc(word, GFX9_PACKETS_LOST))
        att_stream_data_lost(stream, offset);
    else if (gfx9_is_misc(word, GFX9_CONTEXT_SAVE))
        on_context_save(decoder);
}

/* Brings a wave up to `mark`, for the plain path. A wave takes its statuses only when a token is about it. */
static void catch_up(struct decoder *decoder, unsigned number, gfx9_mark mark)
{
    struct gfx9_cursor *cursor = &decoder->traced.cursors[number];
    struct gfx9_wave *wave = &decoder->traced.waves[number];
    gfx9_cursor_close(cursor, wave);
    cursor->statuses = gfx9_wave_catch_up(decoder->stream, wave, cursor->statuses, decoder->block->begin, mark);
}

static void allow_shortcuts(struct decoder *decoder, unsigned number)
{
    if (decoder->takes_shortcuts)
        gfx9_cursor_open(&decoder->traced.cursors[number], &decoder->traced.waves[number]);
}

/* Any token, by the full rules. False ends the decoding. */
static bool take_token(struct decoder *decoder, gfx9_mark mark)
{
    const struct gfx9_block *block = decoder->block;
    uint64_t word = load64(block->bytes + gfx9_mark_offset(mark)), offset = block->offset + gfx9_mark_offset(mark);
    unsigned number = wave_number_in(decoder, word);
    if (number < NO_WAVE)
        catch_up(decoder, number, mark);
    else if (number == IMPOSSIBLE_WAVE || gfx9_is_misc(word, GFX9_CONTEXT_SAVE))
        for (unsigned each = 0; each < GFX9_WAVES; each++)
            catch_up(decoder, each, mark);
    if (number == IMPOSSIBLE_WAVE) {
        att_stream_damaged(decoder->stream, offset,
                           "a token names a wave slot that does not exist; the rest of the file is lost");
        decoder->stream->found.ends_inside_token = false;
        return false;
    }
    apply_token(decoder, word, block->begin + gfx9_mark_cycles(mark), offset);
    if (number < NO_WAVE)
        allow_shortcuts(decoder, number);
    return true;
}

static bool take_block(void *taker, const void *made)
{
    struct decoder *decoder = taker;
    const struct gfx9_block *block = decoder->block = made;
    struct gfx9_cursor *cursors = decoder->traced.cursors;
    if (!att_stream_begin_block(decoder->stream, &block->found))
        return false;
    decoder->stream->other_work += WIDE_TOKEN_WORK;
    for (uint64_t left = block->waves_with_statuses; left; left &= left - 1)
        cursors[__builtin_ctzll(left)].statuses = block->statuses + block->first_status[__builtin_ctzll(left)];
    const gfx9_mark *token = block->tokens, *end = token + block->token_count;
    while ((token = gfx9_take_shortcuts(decoder->stream, &decoder->traced, block, token)) < end)
        if (!take_token(decoder, *token++))
            return false;
    for (uint64_t left = block->waves_with_statuses; left; left &= left - 1) {
        unsigned number = (unsigned)__builtin_ctzll(left);
        catch_up(decoder, number, GFX9_NO_MARK);
        allow_shortcuts(decoder, number);
        cursors[number].statuses = no_statuses;
    }
    return true;
}

void att_gfx9_decode(struct att_stream *stream, struct att_source *source)
{
    struct decoder *decoder = malloc(sizeof *decoder);
    if (!decoder) {
        fail_memory(&stream->sink->failure);
        return;
    }
    memset(decoder, 0, offsetof(struct decoder, tokenizer));
    decoder->stream = stream;
    decoder->takes_shortcuts = cpu_allows_fast_paths();
    decoder->traced.phase = 15;
    for (size_t i = 0; i < GFX9_WAVES; i++)
        decoder->traced.cursors[i].statuses = no_statuses;
    gfx9_tokenizer_init(&decoder->tokenizer, source);

    att_stream_run(stream, (struct pipeline){sizeof(struct gfx9_block), gfx9_make_block, &decoder->tokenizer,
                                             take_block, .taker = decoder});

    for (size_t i = 0; i < GFX9_WAVES; i++) {
        struct gfx9_wave *wave = &decoder->traced.waves[i];
        gfx9_cursor_close(&decoder->traced.cursors[i], wave);
        if (wave->mode != GFX9_ABSENT) {
            att_stream_end_wave(stream, &wave->wave, wave->had_context);
            stream->running_waves -= wave->had_context; /* it may have moved to another CU */
        }
        if (wave->dropped_issues)
            warn(&stream->sink->warnings, "TOO_MANY",
                 "%s: a wave has more than the limit of %d issues that no token identifies; the oldest stay UNFINISHED",
                 stream->name, GFX9_QUEUE);
        att_wave_free(&wave->wave);
    }
    gfx9_counters_finish(&decoder->counters, stream->sink);
    free(decoder);
}
