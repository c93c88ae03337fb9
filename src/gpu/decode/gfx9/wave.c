#include "gpu/decode/gfx9/wave.h"

#define OP(number, category, delay, is_plain)                                                                          \
    [number] = {ATT_RECORD_TAIL(TKS_GPU_##category, (number) + 1), delay, is_plain}

const struct gfx9_op gfx9_ops[32] = {
    OP(0, SMEM, 5, true),  /* read */
    OP(16, SMEM, 5, true), /* write */
    OP(1, SALU, 5, true),
    OP(17, SALU, 5, true), /* 64 bit */
    OP(2, VMEM, 0, true),  /* read */
    OP(3, VMEM, 0, true),  /* write */
    OP(14, FLAT, 0, true), /* read; also global_* and scratch_* */
    OP(4, FLAT, 0, true),  /* write */
    OP(5, VALU, 2, true),
    OP(18, VALU, 2, true), /* 64 bit */
    OP(28, VALU, 2, true), /* matrix */
    OP(6, LDS, 1, true),
    OP(12, JUMP, 1, true),
    OP(13, NEXT, 1, true),
    OP(15, MESSAGE, 1, true),
    OP(GFX9_OP_WRITES_PC, SALU, 0, false),
    OP(GFX9_OP_TRAP, CONTEXT, 0, false),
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

static void make_room(struct att_stream *stream, struct gfx9_wave *wave)
{
    size_t settled = gfx9_wave_has_open(wave) ? wave->open[wave->open_head % GFX9_QUEUE] : wave->wave.count;
    size_t moved = att_stream_make_room(stream, &wave->wave, settled);
    while (gfx9_wave_has_open(wave) && wave->open[wave->open_head % GFX9_QUEUE] < moved)
        wave->open_head++;
    for (unsigned i = wave->open_head; i != wave->open_tail; i++)
        wave->open[i % GFX9_QUEUE] -= (uint32_t)moved;
}

static void stall(struct gfx9_wave *wave, int64_t time)
{
    wave->stalls[wave->stall_tail++ % GFX9_QUEUE] = time;
    wave->stall_head += wave->stall_tail - wave->stall_head == GFX9_QUEUE;
    wave->stalls[wave->stall_tail % GFX9_QUEUE] = ATT_MAX_CLOCK;
    att_wave_enter(&wave->wave, TKS_GPU_STALL, time);
}

/* There must be room. */
static void issue(struct gfx9_wave *wave, int64_t time)
{
    if (wave->open_tail - wave->open_head == GFX9_QUEUE) {
        wave->open_head++;
        wave->dropped_issues = true;
    }
    wave->open[wave->open_tail++ % GFX9_QUEUE] = (uint32_t)wave->wave.count;
    att_wave_append(&wave->wave, TKS_GPU_UNFINISHED, time, 0, 0);
    att_wave_enter(&wave->wave, TKS_GPU_EXEC, time);
}

const gfx9_mark *gfx9_wave_catch_up(struct att_stream *stream, struct gfx9_wave *wave, const gfx9_mark *statuses,
                                    int64_t begin, gfx9_mark mark)
{
    for (; *statuses < mark; statuses++) {
        enum gfx9_status status = gfx9_mark_status(*statuses);
        int64_t time = begin + gfx9_mark_cycles(*statuses);
        if (wave->mode != GFX9_NORMAL)
            continue;
        if (wave->wave.count == wave->wave.capacity && status != GFX9_STALLS)
            make_room(stream, wave);
        if (status == GFX9_STALLS)
            stall(wave, time);
        else if (status == GFX9_ISSUES)
            issue(wave, time);
        else
            gfx9_wave_immediate(stream, &wave->wave, time);
    }
    return statuses;
}

/* Takes the stalls before the record's issue. Returns when its instruction was first tried. */
static int64_t take_stalls(struct gfx9_wave *wave, const tks_gpu_record *record)
{
    int64_t from = record->time;
    while (wave->stalls[wave->stall_head % GFX9_QUEUE] < record->time) {
        from = MAX(wave->stalls[wave->stall_head % GFX9_QUEUE], att_record_end(record - 1));
        wave->stall_head++;
    }
    return from;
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
    tks_gpu_record *record = &wave->wave.records[wave->open[wave->open_head++ % GFX9_QUEUE]];
    *phase += record->time < att_record_end(att_wave_last(&wave->wave) - 1);
    gfx9_clip(record - 1, record->time);
    if (!gfx9_ops[op].tail) {
        if (op - FIRST_REPLAY_OP < COUNT_OF(replayed_ops))
            stretch_replayed(&wave->wave, record, replayed_ops[op - FIRST_REPLAY_OP], time);
        delete_record(wave, record);
        return;
    }
    int64_t issued = record->time, from = take_stalls(wave, record);
    int64_t finish = gfx9_finish(&gfx9_ops[op], issued, time, *phase + wave->wave.piece.simd);
    att_record_set(record, from, MAX(finish - from, 4), MAX(issued - from, 0), gfx9_ops[op].tail);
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
            make_room(stream, wave);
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
