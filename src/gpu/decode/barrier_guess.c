/* A reading is one way to give the next records their instructions. Each s_barrier_wait splits a reading in two. All
 * readings take one record at a time, and those that it does not fit drop out, until the rest agree on the first wait.
 */
#include "gpu/decode/barrier_guess.h"

enum { MAX_READINGS = 16, MISFIT = -1 };
/* In real traces a wait that sends a token does so within 3 cycles of the record before it. */
enum { SHORT_PAUSE = 4, LONGEST_PAUSE = 1 << 24 };

struct reading {
    struct att_place next;
    bool wave_is_over;   /* it has passed s_endpgm */
    bool owns_first;     /* it gives the first wait the first record */
    int doubts;          /* records that fit their instructions only by an exception */
    int64_t silent_time; /* how well the trace's pauses suit the waits that it takes for silent */
};

struct readings {
    struct reading items[MAX_READINGS];
    size_t count;
};

static bool is_likelier(const struct reading *a, const struct reading *b)
{
    return a->doubts != b->doubts ? a->doubts < b->doubts : a->silent_time > b->silent_time;
}

/* Readings that have come to one place have the same future, so only the likelier one stays. */
static void keep(struct readings *readings, struct reading reading)
{
    for (size_t i = 0; i < readings->count; i++) {
        struct reading *other = &readings->items[i];
        if (other->next.function != reading.next.function || other->next.index != reading.next.index ||
            other->wave_is_over != reading.wave_is_over)
            continue;
        if (is_likelier(&reading, other))
            *other = reading;
        return;
    }
    if (readings->count < MAX_READINGS)
        readings->items[readings->count++] = reading;
}

/* 0 if the instruction usually gives this category, 1 if it can, and MISFIT if it cannot. */
static int doubt_of(const struct att_stitcher *stitcher, struct amdgpu_facts facts, unsigned category)
{
    unsigned expected = stitcher->category[facts.class];
    if (facts.flags & AMDGPU_ENDS_WAVE)
        return category == TKS_GPU_MESSAGE ? 0 : MISFIT;
    if (facts.class == AMDGPU_BRANCH)
        return category == TKS_GPU_JUMP || category == TKS_GPU_NEXT ? 0 : MISFIT;
    if (expected == TKS_GPU_IMMED && (category == TKS_GPU_IMMED || category == TKS_GPU_MESSAGE)) {
        unsigned usual = facts.flags & AMDGPU_SENDS_MESSAGE ? TKS_GPU_MESSAGE : TKS_GPU_IMMED;
        return category != usual;
    }
    if (category == expected || (stitcher->plain_fits[facts.class] >> category & 1))
        return 0;
    return category == TKS_GPU_IMMED && att_stitch_is_skippable(expected) ? 1 : MISFIT;
}

/* Gives the reading's next instruction a record of this category, if that fits. */
static void match(struct att_stitcher *stitcher, struct reading reading, unsigned category, struct readings *matched)
{
    struct amdgpu_facts facts = att_place_facts(reading.next);
    int doubt = doubt_of(stitcher, facts, category);
    if (doubt == MISFIT)
        return;
    reading.doubts += doubt;
    reading.wave_is_over = facts.flags & AMDGPU_ENDS_WAVE;
    if (!reading.wave_is_over)
        reading.next = att_stitch_follow(stitcher, reading.next, category == TKS_GPU_JUMP);
    keep(matched, reading);
}

/* Passes what can be silent before an instruction, and tries the record on each instruction that could own it. */
static void advance(struct att_stitcher *stitcher, struct reading reading, unsigned category, int64_t pause,
                    struct readings *matched)
{
    while (reading.next.function && !reading.wave_is_over && stitcher->passes_left > 0) {
        unsigned class = att_place_facts(reading.next).class;
        if (class != AMDGPU_SILENT && class != AMDGPU_BARRIER_WAIT) {
            match(stitcher, reading, category, matched);
            return;
        }
        if (class == AMDGPU_BARRIER_WAIT) {
            if (category == TKS_GPU_IMMED)
                match(stitcher, reading, category, matched);
            reading.silent_time += pause - SHORT_PAUSE;
        }
        reading.next = att_stitch_follow(stitcher, reading.next, false);
    }
}

/* From the end of the record before this one to its issue. */
static int64_t pause_before(const struct att_wave *wave, size_t index)
{
    const tks_gpu_record *record = &wave->records[index];
    int64_t previous_end = index > 0 ? att_record_end(record - 1) : wave->handed_on_end;
    int64_t pause = record->time + record->stall - previous_end;
    return MIN(MAX(pause, 0), LONGEST_PAUSE);
}

/* No reading can follow a computed jump, so the next anchor ends the records that count. */
static size_t end_of_evidence(const struct att_wave *wave, size_t first)
{
    size_t end = MIN(wave->count, first + ATT_HELD_RECORDS);
    size_t next;
    PARTITION_POINT(next, wave->anchors.count, i, wave->anchors.items[i].record <= wave->handed_on + first);
    if (next == wave->anchors.count)
        return end;
    return (size_t)MIN(end, wave->anchors.items[next].record - wave->handed_on);
}

static bool all_agree(const struct readings *readings)
{
    for (size_t i = 1; i < readings->count; i++)
        if (readings->items[i].owns_first != readings->items[0].owns_first)
            return false;
    return true;
}

/* s_endpgm has no record if the wave ends before its last instruction does. */
static bool can_end_here(struct att_stitcher *stitcher, const struct reading *reading)
{
    struct readings ended = {0};
    advance(stitcher, *reading, TKS_GPU_MESSAGE, 0, &ended);
    return reading->wave_is_over || (ended.count > 0 && ended.items[0].wave_is_over);
}

static const struct reading *likeliest(const struct readings *readings)
{
    const struct reading *best = readings->items;
    for (size_t i = 1; i < readings->count; i++)
        if (is_likelier(&readings->items[i], best))
            best = &readings->items[i];
    return best;
}

bool att_barrier_wait_owns(struct att_stitcher *stitcher, const struct att_wave *wave, size_t record)
{
    if (wave->records[record].category != TKS_GPU_IMMED)
        return false;
    struct att_place after_wait = att_stitch_follow(stitcher, wave->walk.next, false);
    int64_t pause = pause_before(wave, record);
    struct readings readings = {.items = {{.next = after_wait, .owns_first = true}}, .count = 1};
    struct reading silent = {.next = after_wait, .silent_time = pause - SHORT_PAUSE};
    advance(stitcher, silent, TKS_GPU_IMMED, pause, &readings);

    size_t end = end_of_evidence(wave, record);
    size_t next = record + 1;
    for (; next < end && !all_agree(&readings); next++) {
        unsigned category = wave->records[next].category;
        if (category == TKS_GPU_CONTEXT)
            continue;
        struct readings matched = {0};
        for (size_t i = 0; i < readings.count; i++)
            advance(stitcher, readings.items[i], category, pause_before(wave, next), &matched);
        if (matched.count == 0)
            break; /* the walk itself will find the misfit, and report it */
        readings = matched;
    }
    if (next == wave->count && wave->piece.complete)
        for (size_t i = 0; i < readings.count; i++)
            readings.items[i].doubts += !can_end_here(stitcher, &readings.items[i]);
    return likeliest(&readings)->owns_first;
}
