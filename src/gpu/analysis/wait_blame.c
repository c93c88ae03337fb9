/* Names, for each wait that blocked, the memory instruction that it blocked on, and follows the loads in flight. */
#include "gpu/analysis/run.h"
#include "gpu/analysis/wait_replay.h"

#define COUNTER(name) (1u << AMDGPU_##name)

enum {
    FAMILIES = CAUSE_WAIT_OTHER - CAUSE_WAIT_MEMORY + 1,
    BARRIER_REACH = 4,
    LANE = 0, /* of the replay: the waves come one after the other */
    LOADS = COUNTER(VMCNT) | COUNTER(LOADCNT) | COUNTER(SAMPLECNT) | COUNTER(BVHCNT) | COUNTER(ASYNCCNT) |
            COUNTER(TENSORCNT),
    VECTOR_MEMORY = LOADS | COUNTER(VSCNT) | COUNTER(STORECNT),
};

/* Rough latencies in cycles, by family. They only choose between operations of different families. */
static const double typical_latencies[FAMILIES] = {600, 100, 200, 100};

struct row_use {
    struct wait_use_cache counters;
    uint8_t cause; /* of waiting for it; for a wait, of waiting on its counters */
    uint32_t latest_link;
};

/* What one wait retires of one family. */
struct retired {
    struct amdgpu_operation newest;
    unsigned count;
    bool in_doubt;
};

struct blamer {
    struct gpu_run *run;
    struct row_use *uses;
    struct map links;
    struct wait_replay replay;
};

static uint8_t cause_of(const struct gpu_row *row, const struct amdgpu_counter_use *use)
{
    if (row->kind == KIND_WAIT)
        return !use->waits                      ? CAUSE_WAIT_OTHER
               : !(use->waits & ~VECTOR_MEMORY) ? CAUSE_WAIT_MEMORY
               : use->waits == COUNTER(DSCNT)   ? CAUSE_WAIT_LDS
               : use->waits == COUNTER(KMCNT)   ? CAUSE_WAIT_SCALAR
                                                : CAUSE_WAIT_OTHER;
    return row->kind == KIND_MEMORY   ? CAUSE_WAIT_MEMORY
           : row->kind == KIND_LDS    ? CAUSE_WAIT_LDS
           : row->kind == KIND_SCALAR ? CAUSE_WAIT_SCALAR
                                      : CAUSE_WAIT_OTHER;
}

static void note_retired(const struct blamer *blamer, const struct amdgpu_wait_link *link,
                         struct retired families[FAMILIES])
{
    const struct amdgpu_operation *operation = &link->operation;
    const struct row_use *row = &blamer->uses[operation->instruction];
    struct retired *retired = &families[row->cause - CAUSE_WAIT_MEMORY];
    const struct amdgpu_operation *newest = &retired->newest;
    if (retired->count > 0 && operation->record != newest->record) {
        /* The newest is the last to return only within one sequence on one counter. */
        bool share_a_counter = row->counters.use.raises == blamer->uses[newest->instruction].counters.use.raises;
        retired->in_doubt |= !operation->sequence || operation->sequence != newest->sequence || !share_a_counter;
    }
    retired->in_doubt |= !link->certain;
    if (retired->count == 0 || operation->record > newest->record)
        retired->newest = *operation;
    retired->count++;
}

/* Of several families, the one whose operation would be the least overdue at the end of the wait. */
static const struct retired *likeliest(const struct retired families[FAMILIES], const struct gpu_step *steps,
                                       int64_t release, bool *in_doubt)
{
    const struct retired *best = NULL;
    double best_age = 0;
    for (size_t family = 0; family < FAMILIES; family++) {
        const struct retired *retired = &families[family];
        if (retired->count == 0)
            continue;
        double age = (double)(release - step_issued(&steps[retired->newest.record])) / typical_latencies[family];
        *in_doubt |= best || retired->in_doubt;
        if (!best || age < best_age) {
            best = retired;
            best_age = age;
        }
    }
    return best;
}

static bool find_link(struct blamer *blamer, uint32_t waiter, uint32_t producer, uint32_t *index)
{
    struct gpu_explanation *explanation = blamer->run->explanation;
    *index = blamer->uses[waiter].latest_link;
    if (*index != GPU_NONE && explanation->links.items[*index].producer == producer)
        return true;
    uint32_t *known = map_index(&blamer->links, (uint32_t[]){waiter, producer}, 2 * sizeof(uint32_t));
    if (!known)
        return false;
    if (*known == GPU_NONE) {
        *known = (uint32_t)explanation->links.count;
        uint8_t cause = blamer->uses[producer != GPU_NONE ? producer : waiter].cause;
        if (!ARRAY_PUSH(&explanation->links, (struct gpu_link){waiter, producer, .cause = cause}))
            return false;
    }
    *index = blamer->uses[waiter].latest_link = *known;
    return true;
}

static bool drains_before_barrier(const struct blamer *blamer, const struct gpu_wave *wave, size_t at)
{
    const struct amdgpu_counter_use *use = &blamer->uses[wave->steps[at].row].counters.use;
    bool drains = (use->waits & COUNTER(VMCNT) && use->counts[AMDGPU_VMCNT] == 0) ||
                  (use->waits & COUNTER(LOADCNT) && use->counts[AMDGPU_LOADCNT] == 0);
    for (size_t i = at + 1; drains && i <= at + BARRIER_REACH && i < wave->step_count; i++)
        if (blamer->run->explanation->rows.items[wave->steps[i].row].kind == KIND_BARRIER)
            return true;
    return false;
}

static bool blame(struct blamer *blamer, uint32_t wave_index, size_t at, struct wait_links links)
{
    struct gpu_explanation *explanation = blamer->run->explanation;
    const struct gpu_wave *wave = &explanation->waves.items[wave_index];
    struct gpu_step *step = &wave->steps[at];
    struct retired families[FAMILIES] = {0};
    for (size_t i = 0; i < links.count; i++)
        note_retired(blamer, &links.items[i], families);
    bool in_doubt = false;
    const struct retired *retired = likeliest(families, wave->steps, step_issued(step), &in_doubt);
    if (!find_link(blamer, step->row, retired ? retired->newest.instruction : GPU_NONE, &step->link))
        return false;
    struct gpu_link *link = &explanation->links.items[step->link];
    link->count++;
    link->uncertain += in_doubt;
    link->before_barrier += drains_before_barrier(blamer, wave, at);
    if (retired) {
        link->lead_instructions += (double)(at - retired->newest.record);
        link->lead_cycles += (double)(step->tried - step_issued(&wave->steps[retired->newest.record]));
    }
    keep_longer(&link->worst, (struct gpu_place){wave_index, step->tried, step_issued(step)});
    return true;
}

/* `shown` is the count of the wave's last mark. */
static bool mark_in_flight(struct blamer *blamer, uint32_t wave, int64_t time, unsigned count, unsigned *shown)
{
    if (count == *shown)
        return true;
    *shown = count;
    return gpu_mark(blamer->run, (struct gpu_mark){MARK_IN_FLIGHT, {wave, time, time}, GPU_NONE, GPU_NONE, count});
}

/* The loads of one wave that are not known to have returned. */
struct flight {
    int64_t since;
    unsigned bytes; /* of one lane */
};

static unsigned bytes_in_flight(const struct blamer *blamer)
{
    const struct amdgpu_outstanding *outstanding = blamer->replay.lanes[LANE];
    const struct gpu_row *rows = blamer->run->explanation->rows.items;
    unsigned bytes = 0;
    for (unsigned left = LOADS; left; left &= left - 1) {
        int counter = __builtin_ctz(left);
        for (size_t i = 0; i < outstanding->counts[counter]; i++) {
            struct amdgpu_work work = rows[outstanding->operations[counter][i].instruction].work;
            bytes += work.access == ACCESS_LOAD ? work.bytes : 0;
        }
    }
    return bytes;
}

/* For a step that the replay has just taken. */
static void follow_flight(const struct blamer *blamer, const struct gpu_step *step, struct flight *flight)
{
    struct gpu_row *row = &blamer->run->explanation->rows.items[step->row];
    bool is_load = row->work.access == ACCESS_LOAD;
    if (!is_load && !(blamer->uses[step->row].counters.use.waits & LOADS))
        return;
    if (flight->bytes > 0) {
        double cycles = (double)(step_issued(step) - flight->since);
        row->flight_cycles += cycles;
        row->flight_byte_cycles += cycles * flight->bytes;
    }
    flight->since = step_issued(step);
    flight->bytes = is_load ? flight->bytes + row->work.bytes : bytes_in_flight(blamer);
}

static bool blame_wave(struct blamer *blamer, uint32_t index)
{
    const struct gpu_explanation *explanation = blamer->run->explanation;
    const struct gpu_wave *wave = &explanation->waves.items[index];
    struct wait_replay *replay = &blamer->replay;
    if (!wait_replay_begin_wave(replay, LANE))
        return false;
    bool draws_marks = blamer->run->request->mark != NULL;
    unsigned shown = 0;
    struct flight flight = {0};
    for (size_t at = 0; at < wave->step_count; at++) {
        const struct gpu_step *step = &wave->steps[at];
        struct wait_step replayed = {&blamer->uses[step->row].counters.use, at, step->row};
        if (step_is_blocked_wait(explanation, step)) {
            if (!blame(blamer, index, at, wait_replay_step_with_links(replay, LANE, replayed)))
                return false;
        } else if (replayed.use->raises || replayed.use->waits) {
            wait_replay_step(replay, LANE, replayed);
        } else {
            continue;
        }
        follow_flight(blamer, step, &flight);
        if (draws_marks &&
            !mark_in_flight(blamer, index, step_issued(step), wait_replay_in_flight(replay, LANE, LOADS), &shown))
            return false;
    }
    return mark_in_flight(blamer, index, wave->end, 0, &shown);
}

bool gpu_blame_waits(struct gpu_run *run)
{
    const struct gpu_explanation *explanation = run->explanation;
    struct blamer blamer = {.run = run, .replay.isa = run->isa};
    blamer.uses = calloc(explanation->rows.count, sizeof *blamer.uses);
    if (!blamer.uses)
        return false;
    for (size_t i = 0; i < explanation->rows.count; i++) {
        const struct gpu_row *row = &explanation->rows.items[i];
        struct row_use *known = &blamer.uses[i];
        known->cause = cause_of(row, wait_replay_use(&blamer.replay, row->instruction, &known->counters));
        known->latest_link = GPU_NONE;
    }
    bool ok = true;
    for (uint32_t wave = 0; ok && wave < explanation->waves.count; wave++)
        ok = blame_wave(&blamer, wave);
    wait_replay_free(&blamer.replay);
    map_free(&blamer.links);
    free(blamer.uses);
    return ok;
}
