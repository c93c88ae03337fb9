#include "att/gfx9_wave.h"

const struct gfx9_op gfx9_ops[32] = {
    [0] = {TKS_GPU_SMEM, 5, true},  /* read */
    [16] = {TKS_GPU_SMEM, 5, true}, /* write */
    [1] = {TKS_GPU_SALU, 5, true},
    [17] = {TKS_GPU_SALU, 5, true}, /* 64 bit */
    [2] = {TKS_GPU_VMEM, 0, true},  /* read */
    [3] = {TKS_GPU_VMEM, 0, true},  /* write */
    [14] = {TKS_GPU_FLAT, 0, true}, /* read; also global_* and scratch_* */
    [4] = {TKS_GPU_FLAT, 0, true},  /* write */
    [5] = {TKS_GPU_VALU, 2, true},
    [18] = {TKS_GPU_VALU, 2, true}, /* 64 bit */
    [28] = {TKS_GPU_VALU, 2, true}, /* matrix */
    [6] = {TKS_GPU_LDS, 1, true},
    [12] = {TKS_GPU_JUMP, 1, true},
    [13] = {TKS_GPU_NEXT, 1, true},
    [15] = {TKS_GPU_MESSAGE, 1, true},
    [GFX9_OP_WRITES_PC] = {TKS_GPU_SALU, 0, false},
    [GFX9_OP_TRAP] = {TKS_GPU_CONTEXT, 0, false},
};

enum { FIRST_REPLAY_OP = 19 };
static const uint8_t replayed_ops[] = {0, 16, 2, 3, 4, 14};

void gfx9_wave_begin(struct att_stream *stream, struct gfx9_wave *wave, tks_gpu_piece who, struct att_pc start)
{
    if (!att_wave_begin(&wave->wave, who, start, stream->keeps_spans, &stream->sink->failure))
        return;
    wave->mode = GFX9_NORMAL;
    wave->had_context = false;
    wave->open_head = wave->open_tail = wave->stall_head = wave->stall_tail = 0;
    wave->stalls[0] = ATT_MAX_CLOCK;
}

void gfx9_wave_make_room(struct att_stream *stream, struct gfx9_wave *wave)
{
    size_t settled = gfx9_wave_has_open(wave) ? wave->open[wave->open_head % GFX9_QUEUE] : wave->wave.count;
    size_t moved = att_stream_make_room(stream, &wave->wave, settled);
    while (gfx9_wave_has_open(wave) && wave->open[wave->open_head % GFX9_QUEUE] < moved)
        wave->open_head++;
    for (unsigned i = wave->open_head; i != wave->open_tail; i++)
        wave->open[i % GFX9_QUEUE] -= (uint32_t)moved;
}

/* A page fault makes the hardware issue a memory instruction again; the first attempt takes in all that time. */
static void stretch_replayed(struct att_wave *wave, const tks_gpu_record *replay, unsigned op, int64_t time)
{
    size_t index = (size_t)(replay - wave->records);
    for (size_t distance = 1; distance <= MIN(index, ATT_HELD_RECORDS); distance++) {
        tks_gpu_record *original = &wave->records[index - distance];
        if (original->reserved[GFX9_RECORD_OP] != op + 1)
            continue;
        int64_t growth = MAX(time + 4 - att_record_end(original), 0);
        if (distance > 1 && !original->reserved[GFX9_RECORD_REPLAYED]) {
            original->duration += growth;
            original->stall += growth;
        }
        original->reserved[GFX9_RECORD_REPLAYED] = true;
        return;
    }
}

static void delete_record(struct gfx9_wave *gfx9, tks_gpu_record *record)
{
    struct att_wave *wave = &gfx9->wave;
    size_t index = (size_t)(record - wave->records);
    memmove(record, record + 1, (--wave->count - index) * sizeof *record);
    for (unsigned i = gfx9->open_head; i != gfx9->open_tail; i++)
        gfx9->open[i % GFX9_QUEUE]--;
    for (size_t i = wave->anchors.count; i-- > 0 && wave->anchors.items[i].record > wave->handed_on + index;)
        wave->anchors.items[i].record--;
}

static void enter_trap(struct gfx9_wave *gfx9)
{
    struct att_wave *wave = &gfx9->wave;
    gfx9->mode = GFX9_RETURNING;
    gfx9->had_context = true;
    if (wave->anchors.count > 0 && ARRAY_LAST(&wave->anchors)->record + 1 == wave->handed_on + wave->count)
        ARRAY_LAST(&wave->anchors)->record++;
}

static void return_from_trap(struct gfx9_wave *gfx9, int64_t time)
{
    tks_gpu_record *last = att_wave_last(&gfx9->wave);
    gfx9->mode = GFX9_NORMAL;
    att_wave_expect_anchor(&gfx9->wave, gfx9->wave.count);
    if (last->category == TKS_GPU_CONTEXT)
        last->duration = time + 4 - last->time;
}

void gfx9_wave_inst(struct gfx9_wave *wave, unsigned op, int64_t time, unsigned *phase)
{
    if (wave->mode == GFX9_RETURNING && op == GFX9_OP_WRITES_PC) {
        return_from_trap(wave, time);
        return;
    }
    if (wave->mode != GFX9_NORMAL || !gfx9_wave_has_open(wave))
        return;
    tks_gpu_record *record = gfx9_wave_take_open(wave, phase);
    if (gfx9_ops[op].category == TKS_GPU_NONE) {
        if (op - FIRST_REPLAY_OP < COUNT_OF(replayed_ops))
            stretch_replayed(&wave->wave, record, replayed_ops[op - FIRST_REPLAY_OP], time);
        delete_record(wave, record);
        return;
    }
    gfx9_wave_identify(wave, record, op, time, *phase);
    if (op == GFX9_OP_WRITES_PC)
        att_wave_expect_anchor(&wave->wave, (size_t)(record - wave->wave.records) + 1);
    else if (op == GFX9_OP_TRAP)
        enter_trap(wave);
}

void gfx9_wave_switch_context(struct att_stream *stream, struct gfx9_wave *wave, int64_t time)
{
    if (wave->mode == GFX9_SAVED) {
        wave->mode = GFX9_RETURNING;
    } else if (wave->mode == GFX9_SAVE_REQUESTED) {
        if (wave->wave.count == wave->wave.capacity)
            gfx9_wave_make_room(stream, wave);
        att_wave_append(&wave->wave, TKS_GPU_CONTEXT, time, 4, 0);
        att_wave_count_context(&wave->wave);
        wave->mode = GFX9_SAVED;
        wave->had_context = true;
    }
}

/* Decoder 0.1.6 charges s_endpgm with the wait before it. */
static void end_as_0_1_6(struct att_wave *wave, int64_t time)
{
    tks_gpu_record *last = att_wave_last(wave);
    if (last->category != TKS_GPU_MESSAGE) {
        att_wave_close_state(wave, time);
        return;
    }
    if (wave->handed_on + wave->count == 1) {
        wave->count = 0;
        wave->state = TKS_GPU_IDLE;
        att_wave_close_state(wave, time);
        return;
    }
    bool stalled = last->stall > 0;
    int64_t waited = stalled ? last->stall : last->time - att_record_end(last - 1);
    if (!stalled)
        last->time -= waited;
    last->duration = waited + 4;
    if (wave->spans.count > 0)
        ARRAY_LAST(&wave->spans)->cycles = wrapping_add(ARRAY_LAST(&wave->spans)->cycles, -waited);
    att_wave_add_span(wave, stalled ? TKS_GPU_STALL : TKS_GPU_WAIT, last->duration);
    if (time > att_record_end(last))
        att_wave_add_span(wave, TKS_GPU_IDLE, time - att_record_end(last));
}

void gfx9_wave_end(struct att_stream *stream, struct gfx9_wave *gfx9, int64_t time)
{
    struct att_wave *wave = &gfx9->wave;
    wave->piece.complete = true;
    wave->piece.end = stream->rules_0_1_6 ? time : time + 4;
    if (stream->rules_0_1_6)
        end_as_0_1_6(wave, time);
    else if (wave->count > 0 && wave->spans.count > 0 && wave->piece.end > wave->since)
        att_wave_add_span(wave, wave->state, wave->piece.end - wave->since);
    att_stream_end_wave(stream, wave, false);
    gfx9->mode = GFX9_ABSENT;
}
