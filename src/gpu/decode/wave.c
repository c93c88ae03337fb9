#include "gpu/decode/wave.h"

enum { SENTINELS = 2, FIRST_CAPACITY = 2048, MAX_ANCHORS = 2 * ATT_MAX_HELD_RECORDS };

static bool resize(struct att_wave *wave, size_t capacity)
{
    tks_gpu_record *block = wave->records ? wave->records - SENTINELS : NULL;
    block = realloc(block, (SENTINELS + capacity) * sizeof *block);
    if (!block)
        return fail_memory(wave->failure);
    wave->records = block + SENTINELS;
    wave->capacity = capacity;
    return true;
}

static void add_anchor(struct att_wave *wave, struct att_anchor anchor)
{
    if (wave->anchors.count < MAX_ANCHORS && !ARRAY_PUSH(&wave->anchors, anchor))
        fail_memory(wave->failure);
    wave->ever_anchored = true;
}

bool att_wave_begin(struct att_wave *wave, tks_gpu_piece who, struct att_pc start, bool keeps_spans, tks_error *failure)
{
    wave->failure = failure;
    if (wave->capacity != FIRST_CAPACITY && !resize(wave, FIRST_CAPACITY))
        return false;
    wave->records[-1] = wave->records[-2] = (tks_gpu_record){.time = INT64_MIN / 4, .category = TKS_GPU_UNFINISHED};
    wave->count = wave->spans.count = wave->anchors.count = wave->gaps.count = 0;
    wave->state = TKS_GPU_IDLE;
    wave->since = wave->handed_on_end = wave->spans_begin = who.begin;
    wave->keeps_spans = keeps_spans;
    wave->piece = who;
    wave->piece.lane = (uint8_t)(who.simd * 32 + who.slot);
    wave->piece.first = true;
    wave->handed_on = 0;
    wave->ever_anchored = false;
    wave->walk = (struct att_walk){0};
    if (!att_pc_is_null(start))
        add_anchor(wave, (struct att_anchor){.pc = start, .is_wave_start = true});
    return true;
}

bool att_wave_grow(struct att_wave *wave)
{
    return wave->capacity < ATT_MAX_HELD_RECORDS && resize(wave, 2 * wave->capacity);
}

void att_wave_free(struct att_wave *wave)
{
    if (wave->records)
        free(wave->records - SENTINELS);
    free(wave->spans.items);
    free(wave->anchors.items);
    free(wave->gaps.items);
}

void att_wave_expect_anchor(struct att_wave *wave, size_t record)
{
    add_anchor(wave, (struct att_anchor){.record = wave->handed_on + record});
}

void att_wave_fill_anchor(struct att_wave *wave, struct att_pc pc)
{
    if (!wave->ever_anchored)
        return;
    /* Anchors fill in order, so the empty ones are a run at the end. */
    size_t first_empty;
    PARTITION_POINT(first_empty, wave->anchors.count, i, !att_pc_is_null(wave->anchors.items[i].pc));
    if (first_empty < wave->anchors.count)
        wave->anchors.items[first_empty].pc = pc;
    else
        add_anchor(wave, (struct att_anchor){.record = wave->handed_on + wave->count, .pc = pc});
}
