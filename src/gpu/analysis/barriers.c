/* Who was late to each barrier. A trace does not say which waves form a workgroup, so the waves of a CU that leave a
 * barrier at the same time are taken for one. */
#include "gpu/analysis/run.h"

/* A wave that comes last gets through in less. */
enum { MAX_PASSAGE_CYCLES = 64 };

struct arrival {
    struct gpu_place wait;
    const struct gpu_step *step;
};

/* Counts towards the most of something for one barrier. */
struct vote {
    uint32_t barrier, cause, row, producer;
};

struct meetings {
    struct gpu_explanation *explanation;
    uint32_t *barrier_of;    /* each row */
    int64_t *worst_lateness; /* of each barrier */
    ARRAY(struct arrival) arrivals;
    struct map votes;
    int64_t group_sizes[GPU_MAX_ARRIVALS + 1];
};

static int by_release(const void *left, const void *right)
{
    const struct gpu_place *a = left, *b = right;
    return a->end != b->end ? COMPARE(a->end, b->end) : COMPARE(a->wave, b->wave);
}

static int by_arrival(const void *left, const void *right)
{
    const struct gpu_place *a = left, *b = right;
    return a->begin != b->begin ? COMPARE(a->begin, b->begin) : COMPARE(a->wave, b->wave);
}

/* Returns the vote's new sum, or -1 when memory runs out. */
static int64_t add_vote(struct meetings *meetings, struct vote vote, int64_t weight)
{
    struct map_entry *entry = map_put(&meetings->votes, &vote, sizeof vote);
    if (entry && !entry->value)
        entry->value = arena_alloc(&meetings->votes.keys, sizeof(int64_t));
    if (!entry || !entry->value)
        return -1;
    int64_t *sum = entry->value;
    *sum += weight;
    return *sum;
}

static bool blame_last(struct meetings *meetings, uint32_t index, const struct arrival *first,
                       const struct arrival *last)
{
    struct gpu_explanation *explanation = meetings->explanation;
    struct gpu_barrier *barrier = &explanation->barriers.items[index];
    const struct gpu_wave *wave = &explanation->waves.items[last->wait.wave];
    int64_t lateness = last->wait.begin - first->wait.begin;
    if (lateness == 0)
        return true;
    /* Before its own previous barrier the wave cannot have been late for this one. */
    const struct gpu_step *earliest = last->step;
    while (earliest != wave->steps && earliest->tried > first->wait.begin &&
           explanation->rows.items[earliest[-1].row].kind != KIND_BARRIER)
        earliest--;
    int64_t since = earliest == wave->steps ? first->wait.begin : MAX(first->wait.begin, earliest[-1].tried);
    struct gpu_activity activity;
    gpu_activity_of(explanation, wave, last->step, since, last->wait.begin, false, &activity);
    int64_t times = add_vote(meetings, (struct vote){index, CAUSE_COUNT, wave->simd, wave->slot}, 1);
    int64_t cycles =
        add_vote(meetings, (struct vote){index, activity.cause, activity.row, activity.producer}, lateness);
    barrier->lateness += lateness;
    if (times > barrier->last_count) {
        barrier->last_count = times;
        barrier->last_simd = wave->simd;
        barrier->last_slot = wave->slot;
    }
    if (cycles > barrier->culprit_cycles) {
        barrier->culprit_cycles = cycles;
        barrier->culprit_cause = activity.cause;
        barrier->culprit = activity.row;
        barrier->culprit_producer = activity.producer;
    }
    return times >= 0 && cycles >= 0;
}

/* The waves of one release may stand at different instructions. */
static bool add_release(struct meetings *meetings, struct arrival *arrivals, size_t count)
{
    array_sort(arrivals, count, sizeof *arrivals, by_arrival);
    const struct arrival *last = &arrivals[count - 1];
    meetings->group_sizes[count] += (int64_t)count;
    for (size_t i = 0; i < count; i++) {
        size_t earlier = 0;
        while (arrivals[earlier].step->row != arrivals[i].step->row)
            earlier++;
        if (earlier < i)
            continue;
        uint32_t index = meetings->barrier_of[arrivals[i].step->row];
        struct gpu_barrier *barrier = &meetings->explanation->barriers.items[index];
        barrier->releases++;
        if (place_cycles(arrivals[i].wait) > meetings->worst_lateness[index] || barrier->arrival_count == 0) {
            meetings->worst_lateness[index] = place_cycles(arrivals[i].wait);
            for (barrier->arrival_count = 0; barrier->arrival_count < count; barrier->arrival_count++)
                barrier->arrivals[barrier->arrival_count] = arrivals[barrier->arrival_count].wait;
        }
        if (place_cycles(last->wait) > MAX_PASSAGE_CYCLES)
            barrier->untraced++;
        else if (!blame_last(meetings, index, &arrivals[i], last))
            return false;
    }
    return true;
}

static size_t release_size(const struct arrival *arrivals, size_t left, int64_t tolerance)
{
    size_t count = 1;
    for (; count < MIN(left, GPU_MAX_ARRIVALS) && arrivals[count].wait.end - arrivals->wait.end <= tolerance; count++)
        for (size_t i = 0; i < count; i++)
            if (arrivals[i].wait.wave == arrivals[count].wait.wave)
                return count;
    return count;
}

static bool measure_cu(struct meetings *meetings, size_t first, size_t end, int64_t tolerance)
{
    const struct gpu_explanation *explanation = meetings->explanation;
    bool ok = true;
    meetings->arrivals.count = 0;
    for (size_t i = first; i < end; i++) {
        const struct gpu_wave *wave = &explanation->waves.items[i];
        for (const struct gpu_step *step = wave->steps; ok && step != wave->steps + wave->step_count; step++)
            if (meetings->barrier_of[step->row] != GPU_NONE)
                ok =
                    ARRAY_PUSH(&meetings->arrivals, (struct arrival){{(uint32_t)i, step->tried, step_end(step)}, step});
    }
    ARRAY_SORT(&meetings->arrivals, by_release);
    for (size_t at = 0, count; ok && at < meetings->arrivals.count; at += count) {
        count = release_size(&meetings->arrivals.items[at], meetings->arrivals.count - at, tolerance);
        ok = add_release(meetings, &meetings->arrivals.items[at], count);
    }
    return ok;
}

bool gpu_measure_barriers(struct gpu_run *run)
{
    struct gpu_explanation *explanation = run->explanation;
    struct meetings meetings = {explanation, calloc(explanation->rows.count, sizeof(uint32_t)),
                                .worst_lateness = calloc(explanation->rows.count, sizeof(int64_t))};
    bool ok = meetings.barrier_of && meetings.worst_lateness;
    for (uint32_t row = 0; ok && row < explanation->rows.count; row++) {
        bool is_barrier = explanation->rows.items[row].kind == KIND_BARRIER;
        meetings.barrier_of[row] = is_barrier ? (uint32_t)explanation->barriers.count : GPU_NONE;
        ok = !is_barrier || ARRAY_PUSH(&explanation->barriers,
                                       (struct gpu_barrier){row, .culprit = GPU_NONE, .culprit_producer = GPU_NONE});
    }
    for (size_t first = 0, end; ok && explanation->barriers.count && first < explanation->waves.count; first = end) {
        end = gpu_cu_end(explanation, first);
        ok = measure_cu(&meetings, first, end, run->isa == AMDGPU_GFX9 ? 8 : 16);
    }
    /* Only on gfx9 are all SIMDs of a CU traced. */
    unsigned *usual = &explanation->occupancy.group_waves;
    for (unsigned size = 1; run->isa == AMDGPU_GFX9 && size <= GPU_MAX_ARRIVALS; size++)
        *usual = meetings.group_sizes[size] > meetings.group_sizes[*usual] ? size : *usual;
    free(meetings.barrier_of);
    free(meetings.worst_lateness);
    free(meetings.arrivals.items);
    map_free(&meetings.votes);
    return ok;
}
