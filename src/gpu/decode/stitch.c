#include "gpu/decode/stitch.h"

#include "gpu/decode/barrier_guess.h"
#include "gpu/decode/barrier_wait.h"

enum { MAX_MISSES = 1000, MFMA_SCALE_CYCLES = 4 };

/* One call of att_stitch(). */
struct pass {
    struct att_stitcher *stitcher;
    struct att_wave *wave;
    size_t record;
    size_t unplaced;
};

static void disagree(struct pass *pass)
{
    struct att_fit *fit = pass->stitcher->fit;
    struct att_place place = pass->wave->walk.next;
    if (fit->disagreements++ == 0)
        fit->first_disagreement = &place.function->instructions[place.index];
}

static void stop(struct att_walk *walk)
{
    walk->mode = ATT_STOPPED;
    walk->gave_up = true;
}

static void miss(struct pass *pass)
{
    struct att_walk *walk = &pass->wave->walk;
    uint64_t record = pass->wave->handed_on + pass->record;
    walk->misses = walk->missed_record == record ? walk->misses + 1 : 1;
    walk->missed_record = record;
    if (walk->misses >= MAX_MISSES)
        stop(walk);
}

static void pass_instruction(struct pass *pass)
{
    pass->wave->walk.next = att_stitch_follow(pass->stitcher, pass->wave->walk.next, false);
}

/* Gives the record the walk's instruction, and moves both on. */
static void match(struct pass *pass)
{
    struct att_wave *wave = pass->wave;
    struct att_place place = wave->walk.next;
    tks_gpu_record *record = &wave->records[pass->record++];
    unsigned class = att_place_facts(place).class;
    record->instruction = att_place_instruction(place);
    wave->walk.next =
        att_stitch_follow(pass->stitcher, place, class == AMDGPU_BRANCH && record->category == TKS_GPU_JUMP);

    /* On gfx9 a barrier can be two records: arriving, and leaving. */
    bool arrives = class == AMDGPU_BARRIER && record->category == TKS_GPU_MESSAGE && pass->stitcher->isa == AMDGPU_GFX9;
    if (arrives && pass->record < wave->count) {
        pass->record++;
        if (record[1].category == TKS_GPU_IMMED)
            record[1].instruction = record->instruction;
        else
            pass->unplaced++;
    }
}

/* v_mfma_scale hides a scale load that sends no token. It gets its cycles where the neighbours leave room. */
static ALWAYS_INLINE void add_scale_load(const struct att_wave *wave, size_t index)
{
    tks_gpu_record *record = &wave->records[index];
    int64_t before = index > 0 ? att_record_end(record - 1) : wave->handed_on_end;
    int64_t after = index + 1 < wave->count ? record[1].time : wave->piece.end;
    int64_t room_after = after - att_record_end(record);
    bool starts_earlier = record->time > before;
    bool ends_later = room_after >= (starts_earlier ? 1 : MFMA_SCALE_CYCLES);
    record->time -= starts_earlier ? MFMA_SCALE_CYCLES : 0;
    record->duration += (int64_t)(starts_earlier + ends_later) * MFMA_SCALE_CYCLES;
}

/* On gfx9 an immediate can overtake the issue before it. */
static bool swap_if_overtaken(struct pass *pass, unsigned category)
{
    struct att_wave *wave = pass->wave;
    tks_gpu_record *record = &wave->records[pass->record];
    if (pass->record + 1 >= wave->count || record[1].category != category)
        return false;
    struct att_place following = att_stitch_follow(pass->stitcher, wave->walk.next, false);
    if (!following.function || pass->stitcher->category[att_place_facts(following).class] != record->category)
        return false;
    tks_gpu_record first = record[0];
    record[0] = record[1];
    record[1] = first;
    return true;
}

static void mend_misfit(struct pass *pass, struct amdgpu_facts facts, unsigned category)
{
    struct att_walk *walk = &pass->wave->walk;
    unsigned expected = pass->stitcher->category[facts.class];
    bool gfx9 = pass->stitcher->isa == AMDGPU_GFX9;
    if (gfx9 && swap_if_overtaken(pass, expected)) {
        miss(pass);
    } else if (!gfx9 && category == TKS_GPU_IMMED && att_stitch_is_skippable(expected)) {
        walk->skipped_credit++;
        match(pass);
    } else if ((facts.flags & AMDGPU_IS_WAITCNT) && walk->skipped_credit > 0) {
        walk->skipped_credit--;
        match(pass);
    } else if (facts.class == AMDGPU_BRANCH || (facts.flags & (AMDGPU_IS_WAITCNT | AMDGPU_IS_LOAD))) {
        disagree(pass);
        stop(walk);
    } else {
        disagree(pass);
        miss(pass);
        pass_instruction(pass);
    }
}

static bool may_be_silent_wait(const struct att_stitcher *stitcher, struct amdgpu_facts facts)
{
    return facts.class == AMDGPU_BARRIER_WAIT && stitcher->silent_barrier_waits;
}

static void step_at_barrier_wait(struct pass *pass)
{
    if (att_barrier_wait_owns(pass->stitcher, pass->wave, pass->record)) {
        match(pass);
        return;
    }
    att_barrier_wait_note_gap(pass->wave, pass->record);
    pass_instruction(pass);
}

/* One step of the walk by the full rules. */
static NEVER_INLINE void step(struct pass *pass)
{
    struct att_walk *walk = &pass->wave->walk;
    tks_gpu_record *record = &pass->wave->records[pass->record];
    unsigned category = record->category;
    if (category == TKS_GPU_CONTEXT) {
        pass->record++;
        pass->unplaced++;
        return;
    }
    pass->stitcher->ran_out |= pass->stitcher->passes_left <= 0;
    if (!walk->next.function || category == TKS_GPU_UNFINISHED || pass->stitcher->ran_out) {
        stop(walk);
        return;
    }
    struct amdgpu_facts facts = att_place_facts(walk->next);
    if (facts.class == AMDGPU_END) {
        pass->stitcher->passes_left--;
        walk->next = att_stitch_locate(pass->stitcher, walk->next.function, walk->next.function->end);
    } else if (facts.class == AMDGPU_SILENT) {
        pass_instruction(pass);
    } else if (may_be_silent_wait(pass->stitcher, facts)) {
        step_at_barrier_wait(pass);
    } else if ((facts.class == AMDGPU_BRANCH && category == TKS_GPU_JUMP) ||
               (facts.class == AMDGPU_BARRIER && category == TKS_GPU_MESSAGE)) {
        match(pass);
    } else if (facts.class == AMDGPU_MOV64 && category == TKS_GPU_VALU) {
        record->duration = MAX(record->duration, record->stall + 2);
        match(pass);
    } else {
        mend_misfit(pass, facts, category);
    }
}

/* Takes the steps that need nothing but the current function, which are nearly all. */
static void walk_plainly(struct pass *pass, size_t limit)
{
    struct att_wave *wave = pass->wave;
    const uint16_t *plain_fits = pass->stitcher->plain_fits;
    const struct amdgpu_step *steps = wave->walk.next.function->steps;
    tks_gpu_record *records = wave->records;
    uint32_t first = wave->walk.next.function->info.first_instruction, at = wave->walk.next.index;
    int64_t passes_left = pass->stitcher->passes_left;
    size_t i = pass->record;
    while (i < limit) {
        unsigned class = steps[at].facts.class, category = records[i].category;
        if (LIKELY(plain_fits[class] >> category & 1)) {
            records[i++].instruction = first + at++;
        } else if (class == AMDGPU_SILENT && passes_left > 0) {
            passes_left--;
            at++;
        } else if (class == AMDGPU_MFMA_SCALE && category == TKS_GPU_VALU) {
            add_scale_load(wave, i);
            records[i++].instruction = first + at++;
        } else if (category == TKS_GPU_JUMP && class == AMDGPU_BRANCH && steps[at].target != TKS_NO_INSTRUCTION) {
            records[i++].instruction = first + at;
            at = steps[at].target;
        } else {
            break;
        }
    }
    wave->walk.next.index = at;
    pass->stitcher->passes_left = passes_left;
    pass->record = i;
}

static void walk_to(struct pass *pass, size_t limit)
{
    struct att_walk *walk = &pass->wave->walk;
    while (pass->record < limit && walk->mode == ATT_WALKING) {
        if (walk->next.function)
            walk_plainly(pass, limit);
        if (pass->record < limit)
            step(pass);
    }
    if (pass->record < limit) {
        pass->unplaced += limit - pass->record;
        pass->record = limit;
    }
}

/* Leaves out all that a rule could explain: skipped and overtaken instructions, and classes with rules of their own. */
static bool plainly_misfits(const struct att_stitcher *stitcher, unsigned class, unsigned category)
{
    const unsigned units = ATT_BIT(SMEM) | ATT_BIT(SALU) | ATT_BIT(VMEM) | ATT_BIT(FLAT) | ATT_BIT(LDS) | ATT_BIT(VALU);
    unsigned fits = stitcher->plain_fits[class];
    return (units >> category & 1) && (fits & units) && !(fits >> category & 1);
}

/* The record at an anchor gets its address whatever its category. */
static void land(struct pass *pass, struct att_place place, bool is_wave_start)
{
    struct att_walk *walk = &pass->wave->walk;
    tks_gpu_record *record = &pass->wave->records[pass->record];
    walk->mode = ATT_WALKING;
    walk->gave_up = false;
    if (record->category == TKS_GPU_CONTEXT) {
        record->instruction = att_place_instruction(place);
        pass->record++;
        return;
    }
    walk->next = place;
    while ((att_place_facts(walk->next).flags & AMDGPU_IS_SKIPPED_AT_ANCHOR) && pass->stitcher->passes_left > 0) {
        struct att_place following = att_stitch_follow(pass->stitcher, walk->next, false);
        if (!following.function)
            break;
        walk->next = following;
    }
    if (may_be_silent_wait(pass->stitcher, att_place_facts(walk->next)))
        return; /* the record need not be its own, which the walk decides */
    if (is_wave_start && plainly_misfits(pass->stitcher, att_place_facts(walk->next).class, record->category))
        disagree(pass);
    match(pass);
}

/* Acts on the anchor of the current record. False if that has to wait for later tokens. */
static bool take_anchor(struct pass *pass, size_t index, enum att_patience patience)
{
    struct att_wave *wave = pass->wave;
    struct att_walk *walk = &wave->walk;
    const struct att_anchor *anchor = &wave->anchors.items[index];
    bool is_last = index + 1 == wave->anchors.count;
    struct att_locator *locator = pass->stitcher->locator;
    struct att_pc pc = att_locator_explain(locator, anchor->pc, anchor->is_wave_start);
    struct att_place place = att_locator_find(locator, pc, anchor->is_wave_start ? ATT_WAVE_START : ATT_JUMP_TARGET);
    if (anchor->is_wave_start)
        walk->starts_in_known_object = pc.object != 0;

    if (place.function) {
        /* Of several anchors on one record the last counts. */
        if (is_last || anchor[1].record != anchor->record || att_pc_is_null(anchor[1].pc))
            land(pass, place, anchor->is_wave_start);
        return true;
    }
    /* Unknown code: with a later anchor the walk resumes there; with none it goes on as if this one were absent. */
    bool undecided = att_pc_is_null(pc) || (is_last && walk->next.function);
    if (undecided && patience == ATT_MAY_WAIT)
        return false;
    walk->mode = is_last && patience == ATT_WAVE_OVER ? ATT_WALKING : ATT_SEEKING_ANCHOR;
    walk->gave_up = is_last && walk->mode == ATT_SEEKING_ANCHOR;
    return true;
}

size_t att_stitch(struct att_stitcher *stitcher, struct att_wave *wave, size_t limit, enum att_patience patience,
                  size_t *placed)
{
    struct pass pass = {.stitcher = stitcher, .wave = wave};
    size_t anchor = 0;
    while (pass.record < limit) {
        uint64_t here = wave->handed_on + pass.record;
        uint64_t anchored = anchor < wave->anchors.count ? wave->anchors.items[anchor].record : UINT64_MAX;
        if (anchored > here)
            walk_to(&pass, (size_t)MIN(anchored - wave->handed_on, limit));
        else if (anchored < here || wave->walk.mode == ATT_STOPPED || take_anchor(&pass, anchor, patience))
            anchor++;
        else
            break;
    }
    ARRAY_DROP_FRONT(&wave->anchors, anchor);
    stitcher->passes_left += ATT_PASSES_PER_RECORD * (int64_t)pass.record;
    *placed += pass.record - pass.unplaced;
    return pass.record;
}
