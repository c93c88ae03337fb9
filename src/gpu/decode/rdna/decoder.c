#include "gpu/decode/rdna/decoder.h"

#include "base/cpu.h"
#include "gpu/decode/rdna/block.h"
#include "gpu/decode/rdna/wave.h"

enum { SLOTS = 32, SIMDS = 4, WGPS = 16, SHADER_ARRAYS = 2, RECENT_SLOTS = 6, NO_SLOT = 0xff };
/* A WAVE_START with a count in this range is part of a context switch. */
enum { FIRST_CONTEXT_COUNT = 66, LAST_RESTORE_COUNT = 75, LAST_CONTEXT_COUNT = 89 };
enum { VALU_WAVE64_BIT = 6 };
enum { SHADER_DATA_IMMEDIATE = 1, SHADER_DATA_FROM_TRAP_HANDLER = 2 };

/* Where the fields are that move between versions: the lowest bit of each. */
struct fields {
    uint8_t inst_slot, inst_op, inst_op_bits, immed_slot;
    uint8_t wgp_bits, start_slot, start_pipe;
    uint8_t end_place, end_slot;
    uint8_t context_save;
    uint8_t inst_wave64;
};

static const struct fields fields_by_isa[] = {
    [AMDGPU_GFX10] = {8, 13, 7, 7, 3, 13, 21, 8, 15, 19, 7},
    [AMDGPU_GFX11] = {8, 13, 7, 7, 3, 13, 21, 8, 15, 19, 7},
    [AMDGPU_GFX12] = {7, 12, 8, 7, 4, 15, 20, 8, 15, 19, 6},
    [AMDGPU_GFX1250] = {7, 12, 9, 10, 4, 15, 20, 10, 17, 12, 0},
};

struct resident {
    struct att_pc start; /* it outlasts a context save */
    bool running;
};

struct decoder {
    struct rdna_wave waves[SLOTS];
    uint8_t shortcuts[256]; /* by low byte: the kind, if the fast path may take it */
    struct att_stream *stream;
    struct fields fields;
    const struct rdna_shape *shapes;
    uint32_t valu_doubling, inst_doubling; /* masks for the token's bit that doubles its cycles, or 0 */
    uint8_t recent[RECENT_SLOTS];          /* gfx1250: slots by their latest VALU instruction */
    uint32_t slots_used;                   /* a bit for each that has had a traced wave */
    bool loss_unannounced;
    tks_gpu_realtime realtime; /* the latest sample, which the next may still change; 0 ticks if none */
    bool realtime_goes_back;   /* that sample lies before the one before it */
    uint32_t cus_seen;         /* a bit for each CU whose residents are set up */
    /* A dispatch can be dozens of tiny files, so what follows is not cleared as a whole. */
    struct rdna_op ops[RDNA_OP_COUNT];
    struct resident residents[SHADER_ARRAYS * WGPS][SIMDS][SLOTS];
    struct rdna_tokenizer tokenizer; /* it may be another thread's */
};

static ALWAYS_INLINE unsigned field(uint64_t word, unsigned low, unsigned width)
{
    return bits(word, low, low + width - 1);
}

/* A wave64 instruction can take two passes, which its token then says. */
static ALWAYS_INLINE unsigned cycles_of(uint64_t word, uint32_t doubling, unsigned cycles_of_a_pass)
{
    return cycles_of_a_pass << ((word & doubling) != 0);
}

/* Tokens name a place as shader array, SIMD and WGP from bit `low` on, and a slot elsewhere. */
static ALWAYS_INLINE struct att_sighting place_of(struct rdna_token token, unsigned low, unsigned wgp_bits,
                                                  unsigned slot_low)
{
    return (struct att_sighting){.time = token.time,
                                 .cu = att_rdna_cu(field(token.word, low, 1), field(token.word, low + 3, wgp_bits)),
                                 .simd = (uint8_t)field(token.word, low + 1, 2),
                                 .slot = (uint8_t)field(token.word, slot_low, 5)};
}

/* NULL unless the place is on the traced SIMD. */
static struct rdna_wave *traced_wave(struct decoder *decoder, struct att_sighting place)
{
    const struct att_header *header = &decoder->stream->header;
    return place.cu == header->target_cu && header->simd_mask >> place.simd & 1 ? &decoder->waves[place.slot] : NULL;
}

static struct resident *resident_at(struct decoder *decoder, struct att_sighting place)
{
    unsigned cu = place.cu / 128u * WGPS + place.cu % 128u;
    if (!(decoder->cus_seen >> cu & 1))
        memset(decoder->residents[cu], 0, sizeof decoder->residents[cu]);
    decoder->cus_seen |= 1u << cu;
    return &decoder->residents[cu][place.simd][place.slot];
}

static ALWAYS_INLINE void set_running(struct decoder *decoder, struct resident *resident, struct att_sighting place,
                                      bool running)
{
    att_stream_occupancy(decoder->stream, place, running, resident->start);
    decoder->stream->running_waves += running - resident->running;
    resident->running = running;
}

static void begin_wave(struct decoder *decoder, struct att_sighting place, struct att_pc start)
{
    tks_gpu_piece who = {.cu = place.cu, .simd = place.simd, .slot = place.slot, .begin = place.time};
    decoder->slots_used |= 1u << place.slot;
    rdna_wave_begin(decoder->stream, &decoder->waves[place.slot], who, start);
}

static void on_context_switch(struct decoder *decoder, struct att_sighting place, unsigned count)
{
    struct rdna_wave *wave = traced_wave(decoder, place);
    struct resident *resident = resident_at(decoder, place);
    if (count == 66 || count == 67 || count == 70 || count == 71) {
        if (wave)
            rdna_wave_save(decoder->stream, wave, place.time);
        if (resident->running)
            set_running(decoder, resident, place, false);
    } else if (count <= LAST_RESTORE_COUNT) {
        if (wave && ((wave->flags & RDNA_ABSENT) || wave->wave.piece.complete))
            begin_wave(decoder, place, (struct att_pc){0});
        if (wave)
            rdna_wave_restore(wave, place.time);
        set_running(decoder, resident, place, true);
    }
}

static NEVER_INLINE void on_wave_start(struct decoder *decoder, struct rdna_token token)
{
    const struct fields *fields = &decoder->fields;
    struct att_sighting place = place_of(token, 7, fields->wgp_bits, fields->start_slot);
    unsigned count = bits(token.word, 25, 31);
    if (count >= FIRST_CONTEXT_COUNT && count <= LAST_CONTEXT_COUNT) {
        on_context_switch(decoder, place, count);
        return;
    }
    struct resident *resident = resident_at(decoder, place);
    if (resident->running && decoder->loss_unannounced) {
        struct att_sighting lost_end = place;
        lost_end.time--;
        att_stream_occupancy(decoder->stream, lost_end, false, (struct att_pc){0});
    }
    unsigned queue =
        att_queue_index(field(token.word, fields->start_pipe + 2, 1), field(token.word, fields->start_pipe, 2));
    resident->start = att_registers_program(&decoder->stream->registers, queue);
    set_running(decoder, resident, place, true);
    if (traced_wave(decoder, place)) {
        begin_wave(decoder, place, resident->start);
        decoder->waves[place.slot].wave.piece.launch = att_registers_launch(&decoder->stream->registers, queue);
    }
}

static NEVER_INLINE void on_wave_end(struct decoder *decoder, struct rdna_token token)
{
    const struct fields *fields = &decoder->fields;
    struct att_sighting place = place_of(token, fields->end_place, fields->wgp_bits, fields->end_slot);
    struct resident *resident = resident_at(decoder, place);
    if (traced_wave(decoder, place))
        rdna_wave_end(decoder->stream, &decoder->waves[place.slot], token.time);
    if (!resident->running) {
        /* It began before the trace. */
        struct att_sighting lost_start = place;
        lost_start.time = 0;
        resident->start = (struct att_pc){0};
        set_running(decoder, resident, lost_start, true);
    }
    set_running(decoder, resident, place, false);
    resident->start = (struct att_pc){0};
}

static NEVER_INLINE void on_shader_data(struct decoder *decoder, struct rdna_token token, bool is_wide)
{
    unsigned value_low = is_wide ? 22 : 20;
    bool is_immediate = field(token.word, is_wide ? 6 : 4, 1);
    unsigned value_bits = is_immediate ? 8 : 32;
    if (decoder->stream->header.isa == AMDGPU_GFX11 && bits(token.word, 14, 14))
        return; /* marked invalid */
    struct att_sighting place = is_wide ? place_of(token, 10, 4, 17) : place_of(token, 8, 3, 15);
    bool from_trap_handler = is_wide && field(token.word, value_low + value_bits, 2) != 0;
    tks_gpu_shader_data data = {
        token.time,
        field(token.word, value_low, value_bits),
        place.cu,
        place.simd,
        place.slot,
        (is_immediate ? SHADER_DATA_IMMEDIATE : 0) | (from_trap_handler ? SHADER_DATA_FROM_TRAP_HANDLER : 0)};
    att_sink_event(decoder->stream->sink, TKS_GPU_SHADER_DATA, &data);
}

static void deliver_realtime(struct decoder *decoder)
{
    if (decoder->realtime.ticks)
        att_sink_event(decoder->stream->sink, TKS_GPU_REALTIME, &decoder->realtime);
}

static void on_realtime(struct decoder *decoder, tks_gpu_realtime sample)
{
    tks_gpu_realtime *latest = &decoder->realtime;
    bool advances = !latest->ticks || (sample.time > latest->time && sample.ticks > latest->ticks);
    if (!advances && decoder->stream->header.isa >= AMDGPU_GFX12) {
        *latest = (tks_gpu_realtime){(latest->time + sample.time) / 2, (latest->ticks + sample.ticks) / 2};
        return;
    }
    decoder->realtime_goes_back = sample.ticks < latest->ticks;
    deliver_realtime(decoder);
    *latest = sample;
}

static void on_packet_loss(struct decoder *decoder)
{
    att_stream_data_lost(decoder->stream, decoder->stream->found.offset);
}

static NEVER_INLINE void on_stamp(struct decoder *decoder, struct rdna_token token)
{
    struct rdna_stamp stamp = rdna_read_stamp(decoder->stream->header.isa, token.word);
    if (stamp.realtime)
        on_realtime(decoder, (tks_gpu_realtime){token.time, stamp.realtime});
    if (stamp.packets_lost)
        on_packet_loss(decoder);
    decoder->loss_unannounced |= stamp.packets_lost;
}

static void on_misc(struct decoder *decoder, uint64_t word)
{
    if (decoder->stream->header.isa == AMDGPU_GFX10 && bits(word, 16, 16))
        on_packet_loss(decoder);
    for (unsigned slot = 0; slot < SLOTS && field(word, decoder->fields.context_save, 1); slot++)
        decoder->waves[slot].flags |= RDNA_SUSPENDED;
}

static void on_register(struct att_stream *stream, uint64_t word)
{
    unsigned queue = att_queue_index(bits(word, 9, 10), bits(word, 7, 8)), address = bits(word, 16, 31);
    bool is_compute = bits(word, 15, 15);
    if (address == ATT_USERDATA2 && (!is_compute || stream->header.isa == AMDGPU_GFX10))
        att_stream_write_userdata(stream, queue, bits(word, 32, 63));
    else if (is_compute)
        att_registers_write_compute(&stream->registers, queue, address, bits(word, 32, 63));
}

static void make_most_recent(struct decoder *decoder, unsigned slot)
{
    unsigned position = 0;
    while (position < RECENT_SLOTS - 1 && decoder->recent[position] != slot)
        position++;
    memmove(decoder->recent + 1, decoder->recent, position);
    decoder->recent[0] = (uint8_t)slot;
}

static NEVER_INLINE void on_recent_valu(struct decoder *decoder, struct rdna_token token)
{
    unsigned code = bits(token.word, 4, 7), slot = decoder->recent[code < 12 ? code / 4 : code / 2 - 3];
    if (slot == NO_SLOT)
        return;
    make_most_recent(decoder, slot);
    rdna_wave_valu(decoder->stream, &decoder->waves[slot], 1, token.time);
}

static ALWAYS_INLINE unsigned op_number(const struct decoder *decoder, uint64_t word)
{
    return field(word, decoder->fields.inst_op, decoder->fields.inst_op_bits);
}

static NEVER_INLINE void on_inst(struct decoder *decoder, struct rdna_token token)
{
    struct att_stream *stream = decoder->stream;
    unsigned slot = field(token.word, decoder->fields.inst_slot, 5), number = op_number(decoder, token.word);
    const struct rdna_op *op = &decoder->ops[number];
    if (stream->header.isa == AMDGPU_GFX1250 && (number & 0xff) - 10 <= 4)
        make_most_recent(decoder, slot);
    if (op->effect == RDNA_OP_OTHER_SIMD) {
        tks_gpu_other_simd event = {token.time, op->cycles, stream->header.target_cu, op->category};
        att_sink_event(stream->sink, TKS_GPU_OTHER_SIMD, &event);
    } else {
        struct rdna_op timed = *op;
        timed.cycles = (uint16_t)cycles_of(token.word, decoder->inst_doubling, op->cycles);
        rdna_wave_inst(stream, &decoder->waves[slot], timed, token.time);
    }
}

static ALWAYS_INLINE void on_ready(struct decoder *decoder, uint64_t word, int64_t time)
{
    for (unsigned mask = bits(word, 8, 23) & decoder->slots_used; mask; mask &= mask - 1)
        rdna_wave_ready(&decoder->waves[__builtin_ctz(mask)], time);
}

static NEVER_INLINE void on_immediates(struct decoder *decoder, unsigned mask, int64_t time)
{
    for (; mask; mask &= mask - 1)
        rdna_wave_immediate(decoder->stream, &decoder->waves[__builtin_ctz(mask)], time);
}

/* Any token, by the full rules. */
static ALWAYS_INLINE void take_token(struct decoder *decoder, struct rdna_token token)
{
    unsigned kind = decoder->shapes[token.word & 0xff].kind;
    switch (kind) {
    case RDNA_VALU:
        rdna_wave_valu(decoder->stream, &decoder->waves[bits(token.word, 7, 11)],
                       cycles_of(token.word, decoder->valu_doubling, 1), token.time);
        break;
    case RDNA_VALU_RECENT:
        on_recent_valu(decoder, token);
        break;
    case RDNA_INST:
        on_inst(decoder, token);
        break;
    case RDNA_READY:
        on_ready(decoder, token.word, token.time);
        break;
    case RDNA_IMMED_ONE:
        on_immediates(decoder, 1u << field(token.word, decoder->fields.immed_slot, 5), token.time);
        break;
    case RDNA_IMMED_MASK:
        on_immediates(decoder, bits(token.word, 8, 23), token.time);
        break;
    case RDNA_NEW_PC:
        rdna_wave_new_pc(&decoder->waves[bits(token.word, 11, 15)],
                         att_registers_jump_target(&decoder->stream->registers, token.word >> 16), token.time);
        break;
    case RDNA_WAVE_START:
        on_wave_start(decoder, token);
        break;
    case RDNA_WAVE_END:
        on_wave_end(decoder, token);
        break;
    case RDNA_SHADERDATA:
    case RDNA_SHADERDATA_WIDE:
        on_shader_data(decoder, token, kind == RDNA_SHADERDATA_WIDE);
        break;
    case RDNA_MISC:
        on_misc(decoder, token.word);
        break;
    case RDNA_REG:
        on_register(decoder->stream, token.word);
        break;
    case RDNA_STAMP:
        on_stamp(decoder, token);
        break;
    default:
        decoder->loss_unannounced = false;
        break;
    }
}

/* Whether the wave can take a record with nothing else to do. */
static ALWAYS_INLINE bool is_plain(const struct rdna_wave *wave)
{
    return LIKELY(!wave->flags) && LIKELY(wave->wave.count < wave->wave.capacity);
}

/* The fast path, for the tokens of most instructions. False if the token is still to be taken. */
static ALWAYS_INLINE bool take_shortcut(struct decoder *decoder, uint64_t word, int64_t time, bool keeps_spans)
{
    unsigned kind = decoder->shortcuts[word & 0xff];
    if (kind == RDNA_VALU) {
        struct rdna_wave *wave = &decoder->waves[bits(word, 7, 11)];
        if (!is_plain(wave))
            return false;
        rdna_wave_add_executed(&wave->wave, TKS_GPU_VALU, cycles_of(word, decoder->valu_doubling, 1), time,
                               keeps_spans);
    } else if (kind == RDNA_INST) {
        struct rdna_wave *wave = &decoder->waves[field(word, decoder->fields.inst_slot, 5)];
        const struct rdna_op *op = &decoder->ops[op_number(decoder, word)];
        if (op->effect != RDNA_OP_PLAIN || !is_plain(wave))
            return false;
        wave->last_inst_time = time;
        rdna_wave_add_executed(&wave->wave, op->category, cycles_of(word, decoder->inst_doubling, op->cycles), time,
                               keeps_spans);
    } else if (kind == RDNA_READY) {
        on_ready(decoder, word, time);
    } else if (kind == RDNA_IMMED_ONE) {
        struct rdna_wave *wave = &decoder->waves[field(word, decoder->fields.immed_slot, 5)];
        if (!is_plain(wave))
            return false;
        rdna_wave_add_immediate(&wave->wave, time, keeps_spans);
    } else {
        return false;
    }
    return true;
}

static ALWAYS_INLINE void take_tokens(struct decoder *decoder, const struct rdna_block *block, bool keeps_spans)
{
    for (const struct rdna_token *token = block->tokens, *end = token + block->count; token < end; token++)
        if (!take_shortcut(decoder, token->word, token->time, keeps_spans))
            take_token(decoder, *token);
}

static bool take_block(void *taker, const void *made)
{
    struct decoder *decoder = taker;
    const struct rdna_block *block = made;
    if (!att_stream_begin_block(decoder->stream, &block->found))
        return false;
    if (decoder->stream->keeps_spans)
        take_tokens(decoder, block, true);
    else
        take_tokens(decoder, block, false);
    return true;
}

void att_rdna_decode(struct att_stream *stream, struct att_source *source)
{
    struct decoder *decoder = malloc(sizeof *decoder);
    if (!decoder) {
        fail_memory(&stream->sink->failure);
        return;
    }
    memset(decoder, 0, offsetof(struct decoder, ops));
    decoder->stream = stream;
    decoder->fields = fields_by_isa[stream->header.isa];
    memset(decoder->recent, NO_SLOT, sizeof decoder->recent);
    for (unsigned slot = 0; slot < SLOTS; slot++)
        decoder->waves[slot].flags = RDNA_ABSENT;
    rdna_make_ops(&stream->header, stream->rules_0_1_6, decoder->ops);
    /* Later decoders ignore the bit, and gfx1250 has no wave64. */
    if (stream->rules_0_1_6 && stream->header.isa != AMDGPU_GFX1250) {
        decoder->valu_doubling = 1u << VALU_WAVE64_BIT;
        decoder->inst_doubling = 1u << decoder->fields.inst_wave64;
    }
    decoder->shapes = rdna_shapes(stream->header.isa);
    /* On gfx1250 every instruction can reorder the recent slots. */
    if (cpu_allows_fast_paths() && stream->header.isa != AMDGPU_GFX1250)
        for (unsigned byte = 0; byte < 256; byte++)
            decoder->shortcuts[byte] = decoder->shapes[byte].kind;
    rdna_tokenizer_init(&decoder->tokenizer, source, stream->header.isa);

    att_stream_run(stream, (struct pipeline){sizeof(struct rdna_block), rdna_make_block, &decoder->tokenizer,
                                             take_block, .taker = decoder});

    /* The end of a file can cut a sample, which then seems to lie in the past. */
    if (!decoder->realtime_goes_back)
        deliver_realtime(decoder);
    for (uint32_t left = decoder->slots_used; left; left &= left - 1) {
        rdna_wave_deliver(stream, &decoder->waves[__builtin_ctz(left)]);
        att_wave_free(&decoder->waves[__builtin_ctz(left)].wave);
    }
    free(decoder);
}
