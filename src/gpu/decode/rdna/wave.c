#include "gpu/decode/rdna/wave.h"

void rdna_wave_deliver(struct att_stream *stream, struct rdna_wave *wave)
{
    if (wave->flags & RDNA_ABSENT)
        return;
    if (!wave->wave.piece.complete)
        wave->wave.piece.end = wave->last_inst_time;
    att_stream_end_wave(stream, &wave->wave, false);
    wave->flags = RDNA_ABSENT;
}

void rdna_wave_begin(struct att_stream *stream, struct rdna_wave *wave, tks_gpu_piece who, struct att_pc start)
{
    rdna_wave_deliver(stream, wave);
    if (!att_wave_begin(&wave->wave, who, start, stream->keeps_spans, &stream->sink->failure))
        return;
    wave->flags = 0;
    wave->last_inst_time = 0;
    wave->replay_end = INT64_MIN;
}

bool rdna_wave_resume(struct rdna_wave *rdna, int64_t time)
{
    struct att_wave *wave = &rdna->wave;
    if ((rdna->flags & RDNA_AT_BARRIER) && att_wave_last(wave)->category == TKS_GPU_IMMED) {
        tks_gpu_record *barrier = att_wave_last(wave);
        att_wave_enter(wave, TKS_GPU_WAIT, att_record_end(barrier));
        att_wave_enter(wave, TKS_GPU_EXEC, time + 1);
        barrier->duration = MAX(time - barrier->time, 0);
        barrier->category = TKS_GPU_MESSAGE;
    }
    rdna->flags &= ~(unsigned)RDNA_AT_BARRIER;
    return !(rdna->flags & (RDNA_ABSENT | RDNA_SUSPENDED));
}

static struct att_wave *with_room(struct att_stream *stream, struct rdna_wave *wave)
{
    if (wave->wave.count == wave->wave.capacity)
        att_stream_make_room(stream, &wave->wave, wave->wave.count);
    return &wave->wave;
}

void rdna_wave_valu(struct att_stream *stream, struct rdna_wave *wave, unsigned cycles, int64_t time)
{
    if (rdna_wave_resume(wave, time))
        rdna_wave_add_executed(with_room(stream, wave), TKS_GPU_VALU, cycles, time, stream->keeps_spans);
}

void rdna_wave_immediate(struct att_stream *stream, struct rdna_wave *wave, int64_t time)
{
    if (rdna_wave_resume(wave, time))
        rdna_wave_add_immediate(with_room(stream, wave), time, stream->keeps_spans);
}

static void lengthen_context(struct att_wave *wave, int64_t time)
{
    tks_gpu_record *last = att_wave_last(wave);
    if (last->category == TKS_GPU_CONTEXT)
        last->duration = MAX(last->duration, time + 1 - last->time);
}

static void suspend(struct att_stream *stream, struct rdna_wave *wave, int64_t time)
{
    att_wave_append(with_room(stream, wave), TKS_GPU_CONTEXT, time, 1, 0);
    wave->flags |= RDNA_SUSPENDED;
}

static void rewind_states(struct att_wave *wave, int64_t time)
{
    for (int64_t excess = wave->since - time; excess > 0 && wave->spans.count > 0;) {
        tks_gpu_span *last = ARRAY_LAST(&wave->spans);
        int64_t taken = MIN(excess, last->cycles);
        excess -= taken;
        last->cycles -= taken;
        wave->spans.count -= last->cycles == 0;
    }
    wave->since = MIN(wave->since, MAX(time, wave->piece.begin));
}

/* A page fault makes the hardware run the last memory instruction again, which then shows as one long stall. */
static void replay(struct rdna_wave *rdna)
{
    struct att_wave *wave = &rdna->wave;
    while (att_wave_last(wave)->category == TKS_GPU_IMMED)
        wave->count--;
    if (wave->count > 0) {
        unsigned category = att_wave_last(wave)->category;
        rewind_states(wave, att_wave_last(wave)->time - 1);
        wave->count -= category == TKS_GPU_VMEM || category == TKS_GPU_LDS || category == TKS_GPU_SMEM;
    }
    wave->state = TKS_GPU_STALL;
    rdna->flags |= RDNA_REPLAYING;
}

static void execute(struct att_stream *stream, struct rdna_wave *wave, struct rdna_op op, int64_t time)
{
    int64_t scale_cycles = (wave->flags & RDNA_SCALE_DUE) != 0;
    wave->flags &= ~(unsigned)RDNA_SCALE_DUE;
    rdna_wave_add_executed(with_room(stream, wave), op.category, op.cycles + scale_cycles, time - scale_cycles,
                           stream->keeps_spans);
    if ((wave->flags & RDNA_REPLAYING) && att_wave_last(&wave->wave)->stall > 0) {
        wave->flags &= ~(unsigned)RDNA_REPLAYING;
        wave->replay_end = time;
    }
    if (op.effect == RDNA_OP_WRITES_PC)
        att_wave_expect_anchor(&wave->wave, wave->wave.count);
}

void rdna_wave_inst(struct att_stream *stream, struct rdna_wave *wave, struct rdna_op op, int64_t time)
{
    if (wave->flags & RDNA_ABSENT)
        return;
    bool is_running = rdna_wave_resume(wave, time);
    if (op.effect == RDNA_OP_TRAP) {
        suspend(stream, wave, time);
        return;
    }
    if (op.effect == RDNA_OP_TRAP_RETURN) {
        wave->flags &= ~(unsigned)RDNA_SUSPENDED;
        att_wave_expect_anchor(&wave->wave, wave->wave.count);
        lengthen_context(&wave->wave, time);
        return;
    }
    if (!is_running)
        return;
    wave->last_inst_time = time;
    if (op.effect == RDNA_OP_BARRIER) {
        rdna_wave_immediate(stream, wave, time);
        /* Before RDNA4 the token marks the arrival at the barrier, not the departure. */
        if (stream->header.isa <= AMDGPU_GFX11 && !stream->rules_0_1_6)
            wave->flags |= RDNA_AT_BARRIER;
    } else if (op.effect == RDNA_OP_SCALE_LOAD) {
        wave->flags |= RDNA_SCALE_DUE;
    } else if (op.effect == RDNA_OP_REPLAY) {
        replay(wave);
    } else if (op.effect != RDNA_OP_UNKNOWN) {
        execute(stream, wave, op, time);
    }
}

void rdna_wave_new_pc(struct rdna_wave *wave, struct att_pc pc, int64_t time)
{
    if (rdna_wave_resume(wave, time))
        att_wave_fill_anchor(&wave->wave, pc);
}

void rdna_wave_save(struct att_stream *stream, struct rdna_wave *wave, int64_t time)
{
    if (wave->flags & RDNA_ABSENT)
        return;
    suspend(stream, wave, time);
    att_wave_count_context(&wave->wave);
}

void rdna_wave_restore(struct rdna_wave *wave, int64_t time)
{
    if (wave->flags & RDNA_ABSENT)
        return;
    lengthen_context(&wave->wave, time);
    wave->flags |= RDNA_SUSPENDED;
    att_wave_count_context(&wave->wave);
}

void rdna_wave_end(struct att_stream *stream, struct rdna_wave *rdna, int64_t time)
{
    struct att_wave *wave = &rdna->wave;
    if (rdna->flags & RDNA_ABSENT)
        return;
    /* s_endpgm sends no token; the time since the last record is its. */
    int64_t last_end = att_record_end(att_wave_last(wave));
    if (wave->count > 0 && last_end < time && !(rdna->flags & RDNA_SUSPENDED))
        att_wave_append(with_room(stream, rdna), TKS_GPU_MESSAGE, last_end, time - last_end, 0);
    att_wave_enter(wave, TKS_GPU_EMPTY, time);
    wave->piece.complete = true;
    wave->piece.end = time;
    /* Later decoders keep it until the slot's next wave, since a NEW_PC can still follow. */
    if (stream->rules_0_1_6)
        rdna_wave_deliver(stream, rdna);
}
