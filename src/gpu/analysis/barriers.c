/* Who was late to each barrier. Waves that leave a barrier at the same time are taken for one workgroup, unless their
 * starts name different ones. */
#include "gpu/analysis/lateness.h"

/* A wave that comes last gets through in less. */
enum { MAX_PASSAGE_CYCLES = 64 };
/* A wave's start has three bits for its workgroup. */
enum { WORKGROUP_NUMBERS = 8 };

/* Counts towards the most of something for one barrier. */
struct vote {
    uint32_t barrier, cause, row, producer;
};

/* The sum of equal votes, and the place of the heaviest. */
struct ballot {
    int64_t sum, heaviest;
    struct gpu_place place;
};

struct meetings {
    struct gpu_explanation *explanation;
    uint32_t *barrier_of;            /* each row */
    int64_t *worst_lateness;         /* of each barrier */
    int64_t (*balances)[PART_COUNT]; /* for gpu_find_delay() */
    ARRAY(struct gpu_arrival) arrivals;
    int64_t tolerance;
    unsigned least_wave_size;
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

/* NULL when memory runs out. */
static const struct ballot *add_vote(struct meetings *meetings, struct vote vote, int64_t weight,
                                     struct gpu_place place)
{
    struct map_entry *entry = map_put(&meetings->votes, &vote, sizeof vote);
    if (entry && !entry->value)
        entry->value = arena_alloc(&meetings->votes.keys, sizeof(struct ballot));
    if (!entry || !entry->value)
        return NULL;
    struct ballot *ballot = entry->value;
    ballot->sum += weight;
    if (weight > ballot->heaviest) {
        ballot->heaviest = weight;
        ballot->place = place;
    }
    return ballot;
}

static bool blame_last(struct meetings *meetings, uint32_t index, const struct gpu_arrival *first,
                       const struct gpu_arrival *last)
{
    struct gpu_explanation *explanation = meetings->explanation;
    struct gpu_barrier *barrier = &explanation->barriers.items[index];
    const struct gpu_wave *wave = &explanation->waves.items[last->wait.wave];
    int64_t lateness = last->wait.begin - first->wait.begin;
    if (lateness == 0)
        return true;
    struct gpu_delay delay = gpu_find_delay(explanation, meetings->balances, first, last);
    const struct ballot *times =
        add_vote(meetings, (struct vote){index, CAUSE_COUNT, wave->simd, wave->slot}, 1, last->wait);
    const struct ballot *cycles = add_vote(meetings, (struct vote){index, delay.cause, delay.row, delay.producer},
                                           MIN(delay.cycles, lateness), delay.place);
    if (!times || !cycles)
        return false;
    barrier->lateness += lateness;
    if (times->sum > barrier->last_count) {
        barrier->last_count = times->sum;
        barrier->last_simd = wave->simd;
        barrier->last_slot = wave->slot;
    }
    if (cycles->sum > barrier->culprit_cycles) {
        barrier->culprit_cycles = cycles->sum;
        barrier->culprit_place = cycles->place;
        barrier->culprit_cause = delay.cause;
        barrier->culprit = delay.row;
        barrier->culprit_producer = delay.producer;
    }
    return true;
}

/* In a ping-pong schedule, the waves that share a SIMD run a barrier apart. */
static bool is_staggered(const struct gpu_explanation *explanation, const struct gpu_arrival *arrivals, size_t count)
{
    const struct gpu_wave *waves = explanation->waves.items;
    for (size_t i = 1; i < count; i++)
        if (waves[arrivals[i].wait.wave].simd == waves[arrivals->wait.wave].simd &&
            arrivals[i].step->row != arrivals->step->row)
            return true;
    return false;
}

/* A wave's first release decides its group. */
static void form_group(struct gpu_explanation *explanation, const struct gpu_arrival *arrivals, size_t count)
{
    struct gpu_wave *waves = explanation->waves.items;
    uint32_t first = GPU_NONE;
    for (size_t i = 0; i < count; i++)
        if (waves[arrivals[i].wait.wave].group == GPU_NONE)
            first = MIN(first, arrivals[i].wait.wave);
    for (size_t i = 0; i < count; i++)
        if (waves[arrivals[i].wait.wave].group == GPU_NONE)
            waves[arrivals[i].wait.wave].group = first;
}

/* The waves of one release may stand at different instructions. */
static bool add_release(struct meetings *meetings, struct gpu_arrival *arrivals, size_t count)
{
    array_sort(arrivals, count, sizeof *arrivals, by_arrival);
    const struct gpu_arrival *last = &arrivals[count - 1];
    bool staggered = is_staggered(meetings->explanation, arrivals, count);
    meetings->group_sizes[count] += (int64_t)count;
    form_group(meetings->explanation, arrivals, count);
    for (size_t i = 0; i < count; i++) {
        size_t earlier = 0;
        while (arrivals[earlier].step->row != arrivals[i].step->row)
            earlier++;
        if (earlier < i)
            continue;
        uint32_t index = meetings->barrier_of[arrivals[i].step->row];
        struct gpu_barrier *barrier = &meetings->explanation->barriers.items[index];
        barrier->releases++;
        barrier->staggered += staggered;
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

static size_t release_size(const struct gpu_arrival *arrivals, size_t left, size_t most, int64_t tolerance)
{
    size_t count = 1;
    for (; count < MIN(left, most) && arrivals[count].wait.end - arrivals->wait.end <= tolerance; count++)
        for (size_t i = 0; i < count; i++)
            if (arrivals[i].wait.wave == arrivals[count].wait.wave)
                return count;
    return count;
}

static bool add_arrivals(struct meetings *meetings, uint32_t index)
{
    const struct gpu_wave *wave = &meetings->explanation->waves.items[index];
    for (const struct gpu_step *step = wave->steps; step != wave->steps + wave->step_count; step++) {
        if (meetings->barrier_of[step->row] == GPU_NONE)
            continue;
        if (!ARRAY_PUSH(&meetings->arrivals, (struct gpu_arrival){{index, step->tried, step_end(step)}, step}))
            return false;
    }
    return true;
}

/* Takes the waves of a CU whose starts name this workgroup. Where starts name none, all say 0. */
static bool measure_workgroup(struct meetings *meetings, size_t first, size_t end, unsigned workgroup)
{
    const struct gpu_wave *waves = meetings->explanation->waves.items;
    bool ok = true, runs_alone = true;
    meetings->arrivals.count = 0;
    for (size_t i = first; ok && i < end; i++) {
        if (waves[i].launch.workgroup != workgroup)
            continue;
        runs_alone &= waves[i].launch.workgroup_size > 0 && waves[i].launch.workgroup_size <= meetings->least_wave_size;
        ok = add_arrivals(meetings, (uint32_t)i);
    }
    ARRAY_SORT(&meetings->arrivals, by_release);
    for (size_t at = 0, count; ok && at < meetings->arrivals.count; at += count) {
        struct gpu_arrival *arrivals = &meetings->arrivals.items[at];
        size_t most = runs_alone ? 1 : GPU_MAX_ARRIVALS;
        count = release_size(arrivals, meetings->arrivals.count - at, most, meetings->tolerance);
        ok = add_release(meetings, arrivals, count);
    }
    return ok;
}

bool gpu_measure_barriers(struct gpu_run *run)
{
    struct gpu_explanation *explanation = run->explanation;
    struct meetings meetings = {explanation,
                                calloc(explanation->rows.count, sizeof(uint32_t)),
                                .worst_lateness = calloc(explanation->rows.count, sizeof(int64_t)),
                                .balances = calloc(explanation->rows.count, sizeof *meetings.balances),
                                .tolerance = gpu_release_tolerance(run),
                                .least_wave_size = run->isa == AMDGPU_GFX9 ? 64 : 32};
    bool ok = meetings.barrier_of && meetings.worst_lateness && meetings.balances;
    for (uint32_t row = 0; ok && row < explanation->rows.count; row++) {
        bool is_barrier = explanation->rows.items[row].kind == KIND_BARRIER;
        meetings.barrier_of[row] = is_barrier ? (uint32_t)explanation->barriers.count : GPU_NONE;
        ok = !is_barrier || ARRAY_PUSH(&explanation->barriers,
                                       (struct gpu_barrier){row, .culprit = GPU_NONE, .culprit_producer = GPU_NONE});
    }
    for (size_t first = 0, end; ok && explanation->barriers.count && first < explanation->waves.count; first = end) {
        end = gpu_cu_end(explanation, first);
        for (unsigned workgroup = 0; ok && workgroup < WORKGROUP_NUMBERS; workgroup++)
            ok = measure_workgroup(&meetings, first, end, workgroup);
    }
    for (uint32_t i = 0; i < explanation->waves.count; i++)
        if (explanation->waves.items[i].group == GPU_NONE)
            explanation->waves.items[i].group = i;
    /* Only on gfx9 are all SIMDs of a CU traced. */
    unsigned *usual = &explanation->occupancy.group_waves;
    for (unsigned size = 1; run->isa == AMDGPU_GFX9 && size <= GPU_MAX_ARRIVALS; size++)
        *usual = meetings.group_sizes[size] > meetings.group_sizes[*usual] ? size : *usual;
    free(meetings.barrier_of);
    free(meetings.worst_lateness);
    free(meetings.balances);
    free(meetings.arrivals.items);
    map_free(&meetings.votes);
    return ok;
}
