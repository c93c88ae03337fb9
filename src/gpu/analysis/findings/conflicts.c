/* Bank conflicts in LDS. A trace has no addresses, but while the LDS queue is full, instructions enter it just as fast
 * as LDS serves them. That rate is held against the one without conflicts. */
#include "base/text.h"
#include "gpu/analysis/findings/patterns.h"

enum {
    PAIRS = 2,              /* of SIMDs, each with its own queue and bus */
    MAX_STEPS_BETWEEN = 3,  /* with more, the queue may have run empty */
    UNSTEADY_STALLS = 3,    /* the first of a burst also wait out the latency of LDS */
    LEAST_INTERVALS = 4,    /* of one instruction */
    MAX_ACCESSES = 1 << 17, /* of one CU; its later ones tell nothing new */
    LEAST_JUDGED_BYTES = 4, /* the rate of narrower accesses is not documented */
};

static const double least_stall_share = 0.005;

struct access {
    int64_t time;
    uint32_t row;
    uint8_t pair;
    /* Without conflicts, what it and all before it on its CU need. */
    double lds_cycles, bus_cycles[PAIRS];
};

struct rate {
    int64_t intervals;
    double cycles, cycles_without_conflicts;
};

struct meter {
    const struct gpu_run *run;
    ARRAY(struct access) accesses; /* of one CU, by time */
    int64_t until;                 /* they are complete up to here */
    struct rate *rates;            /* of each row */
};

static int by_time(const void *left, const void *right)
{
    const struct access *a = left, *b = right;
    return COMPARE(a->time, b->time);
}

static bool is_lds(const struct meter *meter, const struct gpu_step *step)
{
    return meter->run->explanation->rows.items[step->row].kind == KIND_LDS;
}

static bool add_wave(struct meter *meter, const struct gpu_wave *wave, size_t most)
{
    size_t count = 0;
    for (const struct gpu_step *step = wave->steps; step != wave->steps + wave->step_count; step++) {
        if (!is_lds(meter, step))
            continue;
        if (count++ == most || step_issued(step) > meter->until) {
            meter->until = MIN(meter->until, step_issued(step) - 1);
            break;
        }
        if (!ARRAY_PUSH(&meter->accesses,
                        (struct access){step_issued(step), step->row, .pair = wave->simd / 2 % PAIRS}))
            return false;
    }
    return true;
}

static void sum_accesses(struct meter *meter)
{
    const struct gpu_explanation *explanation = meter->run->explanation;
    struct access sum = {0};
    ARRAY_SORT(&meter->accesses, by_time);
    for (size_t i = 0; i < meter->accesses.count; i++) {
        struct access *access = &meter->accesses.items[i];
        const struct gpu_row *row = &explanation->rows.items[access->row];
        sum.lds_cycles += row->pipe_cycles;
        sum.bus_cycles[access->pair] += amdgpu_lds_bus_cycles(row->work, explanation->occupancy.resources.wave_size);
        access->lds_cycles = sum.lds_cycles;
        memcpy(access->bus_cycles, sum.bus_cycles, sizeof sum.bus_cycles);
    }
}

/* The last that was issued by then. There must be one. */
static const struct access *access_by(const struct meter *meter, int64_t time)
{
    size_t after;
    PARTITION_POINT(after, meter->accesses.count, i, meter->accesses.items[i].time <= time);
    return &meter->accesses.items[after - 1];
}

/* Both steps stalled, so the queue was full at both ends, and what entered it between them was also served. */
static void add_interval(struct meter *meter, const struct gpu_wave *wave, const struct gpu_step *from,
                         const struct gpu_step *to)
{
    const struct access *first = access_by(meter, step_issued(from)), *last = access_by(meter, step_issued(to));
    size_t pair = wave->simd / 2 % PAIRS;
    double lds = last->lds_cycles - first->lds_cycles;
    double bus = last->bus_cycles[pair] - first->bus_cycles[pair];
    double own = (double)(to->tried - step_issued(from));
    struct rate *rate = &meter->rates[to->row];
    rate->intervals++;
    rate->cycles += (double)(step_issued(to) - step_issued(from));
    rate->cycles_without_conflicts += MAX(MAX(lds, bus), own);
}

static void add_intervals(struct meter *meter, const struct gpu_wave *wave)
{
    const struct gpu_step *before = NULL;
    size_t stalls_in_a_row = 0;
    for (const struct gpu_step *step = wave->steps; step != wave->steps + wave->step_count; step++) {
        if (!is_lds(meter, step))
            continue;
        if (step_issued(step) > meter->until)
            break;
        bool follows = before && step - before <= MAX_STEPS_BETWEEN + 1;
        stalls_in_a_row = step->stall == 0 ? 0 : follows ? stalls_in_a_row + 1 : 1;
        if (follows && stalls_in_a_row > UNSTEADY_STALLS)
            add_interval(meter, wave, before, step);
        before = step;
    }
}

/* Where a CU runs many waves one after the other, the first of them are enough. */
static int64_t end_of_first_waves(const struct gpu_explanation *explanation, size_t first, size_t end)
{
    double accesses = explanation->bound.demand.mix[MIX_LDS] * (double)(end - first);
    if (accesses <= (double)MAX_ACCESSES)
        return INT64_MAX;
    int64_t earliest = INT64_MAX, latest = INT64_MIN;
    for (size_t i = first; i < end; i++) {
        earliest = MIN(earliest, explanation->waves.items[i].begin);
        latest = MAX(latest, explanation->waves.items[i].begin);
    }
    int64_t starts = (int64_t)((double)(latest - earliest) * (double)MAX_ACCESSES / accesses);
    return earliest + starts + explanation->lifetimes.most;
}

static bool measure_cu(struct meter *meter, size_t first, size_t end)
{
    const struct gpu_wave *waves = meter->run->explanation->waves.items;
    meter->accesses.count = 0;
    meter->until = end_of_first_waves(meter->run->explanation, first, end);
    for (size_t i = first; i < end; i++)
        if (!add_wave(meter, &waves[i], MAX_ACCESSES / MIN(end - first, GPU_MAX_ARRIVALS)))
            return false;
    sum_accesses(meter);
    for (size_t i = first; meter->accesses.count > 0 && i < end; i++)
        add_intervals(meter, &waves[i]);
    return true;
}

static bool can_conflict(const struct gpu_row *row)
{
    return row->work.access == ACCESS_LDS_READ || row->work.access == ACCESS_LDS_WRITE;
}

static bool measure_intervals(const struct gpu_run *run, struct gpu_trait *traits)
{
    const struct gpu_explanation *explanation = run->explanation;
    struct meter meter = {run, .rates = calloc(explanation->rows.count, sizeof *meter.rates)};
    bool ok = meter.rates != NULL;
    for (size_t first = 0, end; ok && first < explanation->waves.count; first = end) {
        end = gpu_cu_end(explanation, first);
        ok = measure_cu(&meter, first, end);
    }
    for (size_t i = 0; ok && i < explanation->rows.count; i++) {
        const struct gpu_row *row = &explanation->rows.items[i];
        const struct rate *rate = &meter.rates[i];
        if (can_conflict(row) && row->work.bytes >= LEAST_JUDGED_BYTES && rate->intervals >= LEAST_INTERVALS)
            traits[i].conflict_factor = rate->cycles / MAX(rate->cycles_without_conflicts, 1);
    }
    free(meter.accesses.items);
    free(meter.rates);
    return ok;
}

/* It counts the cycles that conflicts add. NULL if the capture lacks it. */
static const struct gpu_counter *conflict_counter(const struct gpu_explanation *explanation)
{
    for (size_t i = 0; i < GPU_MAX_COUNTERS; i++) {
        const struct gpu_counter *counter = &explanation->counters[i];
        if (counter->was_sampled && counter->name && text_starts(counter->name, "SQ_LDS_BANK_CONFLICT"))
            return counter;
    }
    return NULL;
}

/* The counter knows whether there are conflicts at all, and the intervals know where. */
static void apply_counter(const struct gpu_explanation *explanation, int64_t added_cycles, struct gpu_trait *traits)
{
    double cycles = explanation->bound.demand.cycles[UNIT_LDS] * (double)explanation->waves.count;
    struct gpu_trait counted = {.conflict_factor = 1 + (double)added_cycles / MAX(cycles, 1),
                                .factor_is_counted = true};
    bool is_placed = false;
    for (size_t i = 0; i < explanation->rows.count; i++)
        is_placed |= gpu_has_conflicts(&traits[i]);
    if (is_placed && added_cycles > 0)
        return;
    for (size_t i = 0; i < explanation->rows.count; i++) {
        if (can_conflict(&explanation->rows.items[i])) {
            traits[i].conflict_factor = counted.conflict_factor;
            traits[i].factor_is_counted = true;
        }
    }
}

bool gpu_measure_conflicts(const struct gpu_run *run, struct gpu_trait *traits)
{
    const struct gpu_explanation *explanation = run->explanation;
    double stall_share = ratio(explanation->budget[CAUSE_STALL_LDS].cycles, explanation->total.cycles);
    /* Only on gfx9 does a trace show all who use the LDS. */
    if (run->isa == AMDGPU_GFX9 && stall_share >= least_stall_share && !measure_intervals(run, traits))
        return false;
    const struct gpu_counter *counter = conflict_counter(explanation);
    if (counter)
        apply_counter(explanation, counter->total, traits);
    return true;
}
