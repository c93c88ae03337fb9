#include "gpu/decode/barrier_wait.h"

/* What an s_barrier_wait has proved to be, for all waves of the stream. Only their addresses matter. */
static char proved_silent, proved_audible;

static bool could_be(const struct att_stitcher *stitcher, unsigned class, unsigned category)
{
    unsigned expected = stitcher->category[class];
    if (class == AMDGPU_BRANCH)
        return category == TKS_GPU_JUMP || category == TKS_GPU_NEXT;
    if (category == expected || (stitcher->plain_fits[class] >> category & 1))
        return true;
    if (category == TKS_GPU_MESSAGE)
        return expected == TKS_GPU_IMMED;
    return category == TKS_GPU_IMMED && att_stitch_is_skippable(expected);
}

/* Tests whether the IMMED at `first` belongs to an instruction after the barrier. Stepping over every other record is
 * surely a slip in AMD's decoder, but it decides that decoder's results. */
static bool fits_without_barrier(struct att_stitcher *stitcher, const struct att_wave *wave, size_t first)
{
    struct att_place place = att_stitch_follow(stitcher, wave->walk.next, false);
    size_t end = MIN(wave->count, first + ATT_HELD_RECORDS);
    unsigned telling_class = AMDGPU_END;
    for (size_t i = first; i < end && place.function;) {
        unsigned class = att_place_facts(place).class, category = wave->records[i].category;
        place = att_stitch_follow(stitcher, place, class == AMDGPU_BRANCH && category == TKS_GPU_JUMP);
        if (class == AMDGPU_SILENT) {
            i++;
            continue;
        }
        if (!could_be(stitcher, class, category))
            return false;
        if (category != TKS_GPU_IMMED && class != AMDGPU_VALU) {
            class = stitcher->category[class] == TKS_GPU_IMMED ? AMDGPU_IMMED : class;
            if (telling_class != AMDGPU_END && telling_class != class)
                break;
            telling_class = class;
        }
        i += 2;
    }
    return true;
}

enum att_barrier_guess att_barrier_wait_guess(struct att_stitcher *stitcher, struct att_wave *wave, size_t record)
{
    uint32_t instruction = att_place_instruction(wave->walk.next);
    struct map_entry *status = map_put(&stitcher->barrier_waits, &instruction, sizeof instruction);
    if (!status)
        fail_memory(wave->failure);
    if (!status || status->value == &proved_audible)
        return ATT_BARRIER_AUDIBLE;
    if (wave->records[record].category == TKS_GPU_IMMED && !fits_without_barrier(stitcher, wave, record)) {
        if (status->value == &proved_silent)
            return ATT_BARRIER_UNCLEAR;
        status->value = &proved_audible;
        return ATT_BARRIER_AUDIBLE;
    }
    status->value = &proved_silent;
    bool has_record_before = wave->handed_on + record > 0;
    bool repeats = wave->gaps.count > 0 && ARRAY_LAST(&wave->gaps)->record == record;
    if (has_record_before && !repeats && !ARRAY_PUSH(&wave->gaps, (struct att_gap){record, instruction}))
        fail_memory(wave->failure);
    return ATT_BARRIER_SILENT;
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
