#include "gpu/decode/barrier_wait.h"

void att_barrier_wait_note_gap(struct att_wave *wave, size_t record)
{
    struct att_gap gap = {record, att_place_instruction(wave->walk.next)};
    bool has_record_before = wave->handed_on + record > 0;
    bool repeats = wave->gaps.count > 0 && ARRAY_LAST(&wave->gaps)->record == record;
    if (has_record_before && !repeats && !ARRAY_PUSH(&wave->gaps, gap))
        fail_memory(wave->failure);
}

/* Moves the wave's spans from `*next` on that end at or before `time`. There is room. */
static void pass_spans(struct att_wave *wave, size_t *next, int64_t time, struct att_filled_piece *filled)
{
    for (; *next < wave->spans.count && wave->spans_begin + wave->spans.items[*next].cycles <= time; ++*next) {
        wave->spans_begin += wave->spans.items[*next].cycles;
        filled->spans.items[filled->spans.count++] = wave->spans.items[*next];
    }
}

/* Turns the barrier's time into WAIT, if one span covers all of it. */
static void split_span(struct att_wave *wave, size_t *next, const tks_gpu_record *barrier,
                       struct att_filled_piece *filled)
{
    pass_spans(wave, next, barrier->time, filled);
    if (*next == wave->spans.count)
        return;
    tks_gpu_span span = wave->spans.items[*next];
    int64_t before = barrier->time - wave->spans_begin, after = span.cycles - before - barrier->duration;
    if (before < 0 || after < 0)
        return;
    tks_gpu_span *parts = &filled->spans.items[filled->spans.count];
    parts[0] = (tks_gpu_span){before, span.state};
    parts[1] = (tks_gpu_span){barrier->duration, TKS_GPU_WAIT};
    parts[2] = (tks_gpu_span){after, span.state};
    filled->spans.count += 3;
    wave->spans_begin += span.cycles;
    ++*next;
}

static tks_gpu_record make_barrier(struct att_wave *wave, struct att_gap gap)
{
    tks_gpu_record *following = &wave->records[gap.record];
    int64_t time = gap.record > 0 ? att_record_end(following - 1) : wave->handed_on_end;
    if (following->time == time && following->duration > 1) {
        following->time++;
        following->duration--;
    }
    return (tks_gpu_record){
        .time = time, .duration = following->time - time, .instruction = gap.instruction, .category = TKS_GPU_IMMED};
}

void att_barrier_wait_fill(struct att_wave *wave, tks_gpu_piece *piece, struct att_filled_piece *filled)
{
    size_t count = piece->record_count, gap_count = wave->gaps.count;
    filled->records.count = filled->spans.count = wave->gaps.count = 0;
    if (!ARRAY_RESERVE(&filled->spans, wave->spans.count + 2 * gap_count) ||
        (gap_count > 0 && !ARRAY_RESERVE(&filled->records, count + gap_count))) {
        fail_memory(wave->failure);
        return;
    }
    size_t copied = 0, next_span = 0;
    for (size_t i = 0; i < gap_count; i++) {
        struct att_gap gap = wave->gaps.items[i];
        tks_gpu_record barrier = make_barrier(wave, gap);
        ARRAY_APPEND(&filled->records, wave->records + copied, gap.record - copied);
        filled->records.items[filled->records.count++] = barrier;
        copied = gap.record;
        split_span(wave, &next_span, &barrier, filled);
    }
    if (gap_count > 0) {
        ARRAY_APPEND(&filled->records, wave->records + copied, count - copied);
        piece->records = filled->records.items;
        piece->record_count = filled->records.count;
    }
    if (piece->last || count > 0)
        pass_spans(wave, &next_span, piece->last ? INT64_MAX : wave->records[count - 1].time, filled);
    ARRAY_DROP_FRONT(&wave->spans, next_span);
    piece->spans = filled->spans.items;
    piece->span_count = filled->spans.count;
}
