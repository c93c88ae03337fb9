#include "npu/analysis/change.h"

#include <math.h>

/* The median of n values varies this many times as much as their mean does. */
static const double MEDIAN_TO_MEAN = 1.25;
/* Shares of the time: the least noise, and that which is assumed where neither side has a second run. */
static const double LEAST_NOISE = 0.002, ASSUMED_NOISE = 0.01;
/* A model has many layers, so one of them must stand out further than the whole. */
static const double WHOLE_MARGIN = 1, LAYER_MARGIN = 1.5;

bool aie_is_beyond_noise(struct aie_change change)
{
    return fabs(change.after - change.before) > change.noise;
}

const char *aie_change_verdict(struct aie_change change)
{
    if (isnan(change.noise))
        return NULL;
    if (!aie_is_beyond_noise(change))
        return "same";
    return change.after > change.before ? "slower" : "faster";
}

/* The standard deviation, as a share of the median. Few runs have too few deviations for a median, so their range
 * stands in; the table has the range that so many normal values are expected to have. */
static double relative_sigma(struct aie_spread runs)
{
    static const double expected_ranges[] = {[2] = 1.13, [3] = 1.69, [4] = 2.06};
    if (runs.count < 2 || runs.median <= 0)
        return 0;
    /* One cold run must not hide every change. */
    bool has_outlier = MAX(runs.most - runs.median, runs.median - runs.least) > aie_outlier_distance(runs);
    if (runs.count < COUNT_OF(expected_ranges) && !has_outlier)
        return (runs.most - runs.least) / expected_ranges[runs.count] / runs.median;
    return AIE_DEVIATION_TO_SIGMA * runs.deviation / runs.median;
}

static struct aie_change change_of(struct aie_spread before, struct aie_spread after, double margin)
{
    struct aie_change change = {before.median, after.median, NAN};
    if (before.count == 0 || after.count == 0)
        return change;
    double freedom_before = (double)before.count - 1, freedom_after = (double)after.count - 1;
    double freedom = freedom_before + freedom_after, share = ASSUMED_NOISE;
    if (freedom > 0) {
        double sigma_before = relative_sigma(before), sigma_after = relative_sigma(after);
        double variance =
            (freedom_before * sigma_before * sigma_before + freedom_after * sigma_after * sigma_after) / freedom;
        double standard_error = MEDIAN_TO_MEAN * sqrt(variance / (double)before.count + variance / (double)after.count);
        /* Like Student's t, this grows as the runs get few. */
        share = MAX((2.5 + 3 / freedom) * standard_error, LEAST_NOISE);
    }
    change.noise = margin * share * before.median;
    return change;
}

static struct aie_spread times_of(const tks_aie_layer *layer)
{
    if (!layer)
        return (struct aie_spread){.median = NAN};
    return (struct aie_spread){layer->runs, layer->seconds, layer->min_seconds, layer->max_seconds,
                               layer->deviation_seconds};
}

/* Pairs the things of two lists: the k-th of a name with the k-th of that name. Zeroed is empty. */
struct pairing {
    struct map first; /* by name: the first of the earlier list that is not yet paired */
    uint32_t *next;   /* for each of the earlier list: the next with its name */
    bool *is_paired;
};

typedef const char *name_fn(const void *list, size_t index);

static bool begin_pairing(struct pairing *pairing, const void *earlier, size_t count, name_fn *name_of)
{
    pairing->next = calloc(count + 1, sizeof *pairing->next);
    pairing->is_paired = calloc(count + 1, sizeof *pairing->is_paired);
    if (!pairing->next || !pairing->is_paired)
        return false;
    for (size_t i = count; i-- > 0;) {
        const char *name = name_of(earlier, i);
        uint32_t *first = map_index(&pairing->first, name, strlen(name));
        if (!first)
            return false;
        pairing->next[i] = *first;
        *first = (uint32_t)i;
    }
    return true;
}

/* The place in the earlier list, or AIE_NONE. */
static uint32_t take_partner(struct pairing *pairing, const char *name)
{
    uint32_t *first = map_get(&pairing->first, name, strlen(name));
    if (!first || *first == AIE_NONE)
        return AIE_NONE;
    uint32_t partner = *first;
    *first = pairing->next[partner];
    pairing->is_paired[partner] = true;
    return partner;
}

static void end_pairing(struct pairing *pairing)
{
    map_free(&pairing->first);
    free(pairing->next);
    free(pairing->is_paired);
}

static const char *layer_name(const void *program, size_t index)
{
    return ((const tks_aie_program *)program)->layers[index]->name;
}

static bool add_layer(struct aie_program_change *program, const tks_aie_layer *before, const tks_aie_layer *after)
{
    struct aie_change time = change_of(times_of(before), times_of(after), LAYER_MARGIN);
    return ARRAY_PUSH(&program->layers, (struct aie_layer_change){before, after, time});
}

static bool compare_layers(struct aie_program_change *program)
{
    const tks_aie_program *before = program->before, *after = program->after;
    struct pairing pairing = {0};
    bool ok = begin_pairing(&pairing, before, before->layer_count, layer_name);
    for (size_t i = 0; ok && i < after->layer_count; i++) {
        uint32_t partner = take_partner(&pairing, after->layers[i]->name);
        ok = add_layer(program, partner == AIE_NONE ? NULL : before->layers[partner], after->layers[i]);
    }
    for (size_t i = 0; ok && i < before->layer_count; i++)
        ok = pairing.is_paired[i] || add_layer(program, before->layers[i], NULL);
    end_pairing(&pairing);
    return ok;
}

/* Either place may be AIE_NONE. */
static bool add_program(struct aie_comparison *comparison, const struct aie_timing *before, uint32_t place_before,
                        const struct aie_timing *after, uint32_t place_after)
{
    struct aie_program_change program = {.place_after = place_after};
    struct aie_spread time_before = {.median = NAN}, time_after = {.median = NAN};
    if (place_before != AIE_NONE) {
        program.before = before->report->programs[place_before];
        time_before = before->times[place_before];
    }
    if (place_after != AIE_NONE) {
        program.after = after->report->programs[place_after];
        time_after = after->times[place_after];
    }
    program.runs_before = time_before.count;
    program.runs_after = time_after.count;
    program.time = change_of(time_before, time_after, WHOLE_MARGIN);
    if (!ARRAY_PUSH(&comparison->programs, program))
        return false;
    return !program.before || !program.after || compare_layers(ARRAY_LAST(&comparison->programs));
}

static const char *kernel_name(const void *report, size_t index)
{
    return ((const tks_aie_report *)report)->programs[index]->kernel;
}

static bool compare_programs(const struct aie_timing *before, const struct aie_timing *after,
                             struct aie_comparison *comparison)
{
    size_t count_before = before->report->program_count, count_after = after->report->program_count;
    if (count_before == 1 && count_after == 1)
        return add_program(comparison, before, 0, after, 0);
    struct pairing pairing = {0};
    bool ok = begin_pairing(&pairing, before->report, count_before, kernel_name);
    for (uint32_t i = 0; ok && i < count_after; i++)
        ok = add_program(comparison, before, take_partner(&pairing, kernel_name(after->report, i)), after, i);
    for (uint32_t i = 0; ok && i < count_before; i++)
        ok = pairing.is_paired[i] || add_program(comparison, before, i, after, AIE_NONE);
    end_pairing(&pairing);
    return ok;
}

bool aie_compare(const struct aie_timing *before, const struct aie_timing *after, struct aie_comparison *comparison,
                 tks_error *error)
{
    if (!compare_programs(before, after, comparison))
        return fail_memory(error);
    struct aie_change *whole = &comparison->whole;
    bool has_pair = false;
    for (size_t i = 0; i < comparison->programs.count; i++) {
        const struct aie_program_change *program = &comparison->programs.items[i];
        if (!program->before || !program->after)
            continue;
        has_pair = true;
        if (program->before->clock_is_unknown != program->after->clock_is_unknown)
            return fail(error, TKS_ERROR_INPUT,
                        "the results are of different devices, and the clock of one is not known, so their times "
                        "cannot be compared");
        struct aie_change time = program->time;
        if (isnan(time.noise))
            continue;
        *whole = (struct aie_change){whole->before + time.before, whole->after + time.after,
                                     hypot(whole->noise, time.noise)};
        if (aie_is_beyond_noise(time))
            comparison->slowdown = MAX(comparison->slowdown, 100 * (time.after - time.before) / time.before);
    }
    if (!has_pair)
        return fail(error, TKS_ERROR_INPUT, "the results have no kernel in common, so they cannot be compared");
    return whole->before > 0 ||
           fail(error, TKS_ERROR_INPUT,
                "no kernel has a run that finished in both results, so their times cannot be compared");
}

void aie_comparison_free(struct aie_comparison *comparison)
{
    for (size_t i = 0; i < comparison->programs.count; i++)
        free(comparison->programs.items[i].layers.items);
    free(comparison->programs.items);
    *comparison = (struct aie_comparison){0};
}
