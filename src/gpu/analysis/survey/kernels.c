#include "gpu/analysis/survey/kernels.h"

#include "base/bytes.h"

/* Both tolerances together stay under the least factor of a slow rank, so that more work never passes for slowness. */
static const double same_size_tolerance = 0.02;
/* A short dispatch is at the mercy of a single cache miss. */
static const double noise_cycles = 200;
static const double busiest_factor = 1.2;

typedef const struct gpu_surveyed *entry;

/* A stretch of a sorted list of dispatches. */
struct group {
    entry *items;
    size_t count;
};

struct kernel_group {
    struct group group;
    int64_t cycles;
};

struct grouping {
    struct gpu_overview *overview;
    gpu_measures measures;
    int64_t *cycles;         /* room for those of all dispatches */
    size_t *seen_in_kernel;  /* for each rank, the last kernel that it ran, counted from 1 */
    int64_t heaviest_cycles; /* of a size of the kernel in hand */
};

static int by_kernel(const void *left, const void *right)
{
    entry a = *(const entry *)left, b = *(const entry *)right;
    int order = a->kernel == b->kernel ? 0 : strcmp(a->kernel, b->kernel);
    return order ? order : COMPARE(a->kernel_count > 1, b->kernel_count > 1);
}

/* Without both its time and its instructions, a dispatch cannot be held against another. */
static bool has_size(entry dispatch)
{
    return dispatch->cycles > 0 && dispatch->records > 0;
}

static int by_hardware(entry a, entry b)
{
    int order = COMPARE(has_size(b), has_size(a));
    order = order ? order : strcmp(a->family, b->family);
    order = order ? order : strcmp(a->chip, b->chip);
    return order ? order : COMPARE(a->whole_engines, b->whole_engines);
}

static int by_waves(const void *left, const void *right)
{
    entry a = *(const entry *)left, b = *(const entry *)right;
    int order = by_hardware(a, b);
    return order ? order : COMPARE(a->waves_per_engine, b->waves_per_engine);
}

static int by_records(const void *left, const void *right)
{
    entry a = *(const entry *)left, b = *(const entry *)right;
    return COMPARE(a->records_per_wave, b->records_per_wave);
}

static int by_cycles(const void *left, const void *right)
{
    entry a = *(const entry *)left, b = *(const entry *)right;
    int order = COMPARE(a->cycles, b->cycles);
    return order ? order : COMPARE(a->dispatch->index, b->dispatch->index);
}

static void sort_group(struct group group, int (*compare)(const void *, const void *))
{
    array_sort((void *)group.items, group.count, sizeof *group.items, compare);
}

static bool has_same_kernel(entry first, entry other)
{
    return by_kernel((const void *)&first, (const void *)&other) == 0;
}

static bool has_same_waves(entry first, entry other)
{
    return by_hardware(first, other) == 0 &&
           other->waves_per_engine <= first->waves_per_engine * (1 + same_size_tolerance);
}

static bool has_same_records(entry first, entry other)
{
    return other->records_per_wave <= first->records_per_wave * (1 + same_size_tolerance);
}

/* Takes the dispatches that are like the first off the front of `rest`, which is not empty. */
static struct group take_like(struct group *rest, bool (*is_like)(entry first, entry other))
{
    struct group taken = {rest->items, 1};
    while (taken.count < rest->count && is_like(rest->items[0], rest->items[taken.count]))
        taken.count++;
    rest->items += taken.count;
    rest->count -= taken.count;
    return taken;
}

static int64_t cycles_of(struct group group)
{
    int64_t sum = 0;
    for (size_t i = 0; i < group.count; i++)
        sum = wrapping_add(sum, group.items[i]->cycles);
    return sum;
}

/* The dispatch nearest to the median whose code is known, since only that can say what bounds it. */
static uint32_t typical_of(struct group size)
{
    sort_group(size, by_cycles);
    size_t middle = (size.count - 1) / 2;
    for (size_t distance = 0; middle + distance < size.count; distance++) {
        if (distance <= middle && size.items[middle - distance]->has_all_code)
            return (uint32_t)size.items[middle - distance]->dispatch->index;
        if (size.items[middle + distance]->has_all_code)
            return (uint32_t)size.items[middle + distance]->dispatch->index;
    }
    return (uint32_t)size.items[middle]->dispatch->index;
}

/* A GPU whose clock is held down takes no more cycles, so seconds are compared wherever all dispatches have them. */
static bool add_size(struct grouping *grouping, struct gpu_kernel *kernel, struct group size)
{
    bool has_clocks = true;
    for (size_t i = 0; i < size.count; i++)
        has_clocks &= size.items[i]->clock_hz > 0;
    for (size_t i = 0; i < size.count; i++) {
        entry each = size.items[i];
        struct gpu_measure measure = {.subject = (uint32_t)each->dispatch->index,
                                      .kernel = (uint32_t)grouping->overview->kernels.count,
                                      .rank = (uint32_t)each->dispatch->rank,
                                      .size = (uint32_t)kernel->sizes,
                                      .value = (double)each->cycles / (has_clocks ? each->clock_hz : 1),
                                      .noise = noise_cycles / (double)each->cycles};
        if (!ARRAY_PUSH(&grouping->measures, measure))
            return false;
    }
    kernel->sizes++;
    if (cycles_of(size) > grouping->heaviest_cycles) {
        grouping->heaviest_cycles = cycles_of(size);
        kernel->typical = typical_of(size);
    }
    return true;
}

static bool add_sizes(struct grouping *grouping, struct gpu_kernel *kernel, struct group rest)
{
    grouping->heaviest_cycles = 0;
    sort_group(rest, by_waves);
    while (rest.count > 0 && has_size(rest.items[0])) {
        struct group same_waves = take_like(&rest, has_same_waves);
        sort_group(same_waves, by_records);
        while (same_waves.count > 0)
            if (!add_size(grouping, kernel, take_like(&same_waves, has_same_records)))
                return false;
    }
    return true;
}

static bool add_kernel(struct grouping *grouping, struct kernel_group given)
{
    struct gpu_overview *overview = grouping->overview;
    struct group group = given.group;
    struct gpu_kernel kernel = {.name = group.items[0]->kernel,
                                .has_others = group.items[0]->kernel_count > 1,
                                .dispatches = group.count,
                                .cycles = given.cycles,
                                .typical = GPU_NONE};
    sort_group(group, by_cycles);
    uint64_t most_records = 0;
    for (size_t i = 0; i < group.count; i++) {
        entry each = group.items[i];
        size_t *seen = &grouping->seen_in_kernel[each->dispatch->rank];
        kernel.ranks += *seen != overview->kernels.count + 1;
        *seen = overview->kernels.count + 1;
        kernel.synthetic |= each->dispatch->synthetic;
        if (each->cycles > 0)
            grouping->cycles[kernel.timed++] = each->cycles;
        /* This stands in where no dispatch has a size. */
        if (each->records > most_records)
            kernel.typical = (uint32_t)each->dispatch->index;
        most_records = MAX(most_records, each->records);
    }
    kernel.spread = spread_of(grouping->cycles, kernel.timed);
    return add_sizes(grouping, &kernel, group) && ARRAY_PUSH(&overview->kernels, kernel);
}

static int by_weight(const void *left, const void *right)
{
    const struct kernel_group *a = left, *b = right;
    int order = COMPARE(b->cycles, a->cycles);
    return order ? order : by_kernel((const void *)a->group.items, (const void *)b->group.items);
}

static bool add_kernels(struct grouping *grouping, struct group rest)
{
    ARRAY(struct kernel_group) kernels = {0};
    bool ok = true;
    sort_group(rest, by_kernel);
    while (ok && rest.count > 0) {
        struct group group = take_like(&rest, has_same_kernel);
        ok = ARRAY_PUSH(&kernels, (struct kernel_group){group, cycles_of(group)});
    }
    ARRAY_SORT(&kernels, by_weight);
    for (size_t i = 0; ok && i < kernels.count; i++)
        ok = add_kernel(grouping, kernels.items[i]);
    free(kernels.items);
    return ok;
}

static bool add_to_rank(struct gpu_overview *overview, entry each)
{
    while (overview->ranks.count <= each->dispatch->rank)
        if (!ARRAY_PUSH(&overview->ranks, (struct gpu_rank_totals){0}))
            return false;
    struct gpu_rank_totals *rank = &overview->ranks.items[each->dispatch->rank];
    if (!rank->first) {
        rank->first = each->dispatch;
        overview->picked_ranks++;
    }
    rank->dispatches++;
    rank->gpu_node = MAX(rank->gpu_node, each->gpu_node);
    rank->cycles = wrapping_add(rank->cycles, each->cycles);
    rank->work += each->waves_per_engine * each->records_per_wave;
    overview->cycles = wrapping_add(overview->cycles, each->cycles);
    overview->timed += each->cycles > 0;
    overview->synthetic |= each->dispatch->synthetic;
    return true;
}

static int by_rank_cycles(const void *left, const void *right)
{
    const struct gpu_rank_totals *a = left, *b = right;
    int order = COMPARE(a->cycles, b->cycles);
    return order ? order : COMPARE(a->first->rank, b->first->rank);
}

/* It must stand out from the second too: ranks that all differ have no straggler. */
static bool find_busiest_rank(struct gpu_overview *overview)
{
    ARRAY(struct gpu_rank_totals) ranks = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < overview->ranks.count; i++)
        if (overview->ranks.items[i].work > 0 && overview->ranks.items[i].cycles > 0)
            ok = ARRAY_PUSH(&ranks, overview->ranks.items[i]);
    if (ok && ranks.count > 2) {
        ARRAY_SORT(&ranks, by_rank_cycles);
        const struct gpu_rank_totals *last = ARRAY_LAST(&ranks), *second = last - 1;
        const struct gpu_rank_totals *middle = &ranks.items[(ranks.count - 1) / 2];
        overview->busiest_work = last->work / middle->work;
        overview->busiest_cycles = ratio(last->cycles, middle->cycles);
        if (ratio(last->cycles, second->cycles) >= busiest_factor && overview->busiest_work >= busiest_factor)
            overview->busiest_rank = (uint32_t)last->first->rank;
    }
    free(ranks.items);
    return ok;
}

static bool sum_up(struct gpu_overview *overview)
{
    const struct gpu_survey *survey = &overview->survey;
    for (size_t i = 0; i < survey->dispatches.count; i++)
        if (!add_to_rank(overview, &survey->dispatches.items[i]))
            return false;
    struct grouping grouping = {.overview = overview,
                                .cycles = calloc(survey->dispatches.count + 1, sizeof *grouping.cycles),
                                .seen_in_kernel = calloc(overview->ranks.count + 1, sizeof *grouping.seen_in_kernel)};
    struct group usable = {.items = (entry *)calloc(survey->dispatches.count + 1, sizeof *usable.items)};
    bool ok = grouping.cycles && grouping.seen_in_kernel && usable.items;
    for (size_t i = 0; ok && i < survey->dispatches.count; i++)
        if (survey->dispatches.items[i].usable)
            usable.items[usable.count++] = &survey->dispatches.items[i];
    overview->usable = usable.count;
    ok = ok && add_kernels(&grouping, usable);
    ok = ok && gpu_find_outliers(&grouping.measures, &overview->outliers);
    free(grouping.measures.items);
    free(grouping.cycles);
    free(grouping.seen_in_kernel);
    free((void *)usable.items);
    return ok && find_busiest_rank(overview);
}

bool gpu_overview_read(struct gpu_overview *overview, tks_trace *trace, tks_error *error)
{
    *overview = (struct gpu_overview){.busiest_rank = GPU_NONE};
    tks_error failure = {0};
    gpu_survey_read(&overview->survey, trace, &failure);
    /* `info` still describes a run of which no file could be used. */
    bool was_read = failure.status == TKS_OK || failure.status == TKS_ERROR_INPUT;
    if (was_read && !sum_up(overview))
        return fail_memory(error);
    return error_hand_over(&failure, error) == TKS_OK;
}

void gpu_overview_free(struct gpu_overview *overview)
{
    gpu_survey_free(&overview->survey);
    free(overview->kernels.items);
    free(overview->ranks.items);
    gpu_outliers_free(&overview->outliers);
}

bool gpu_explain_if_possible(const struct gpu_overview *overview, uint32_t dispatch,
                             struct gpu_explanation **explanation, tks_error *error)
{
    tks_error failure = {0};
    *explanation = dispatch != GPU_NONE ? gpu_survey_explain(&overview->survey, dispatch, &failure) : NULL;
    if (*explanation && (*explanation)->why_empty) {
        gpu_explanation_free(*explanation);
        *explanation = NULL;
    }
    return failure.status == TKS_ERROR_INPUT || error_hand_over(&failure, error) == TKS_OK;
}

bool gpu_explain_kernel(struct gpu_overview *overview, size_t index, struct gpu_explanation **explanation,
                        tks_error *error)
{
    struct gpu_kernel *kernel = &overview->kernels.items[index];
    if (!gpu_explain_if_possible(overview, kernel->typical, explanation, error))
        return false;
    kernel->is_judged = true;
    if (*explanation && gpu_main_bound(*explanation)->is_known)
        kernel->bound_by = gpu_units[gpu_main_bound(*explanation)->by].key;
    return true;
}

bool gpu_judge_kernels(struct gpu_overview *overview, size_t count, tks_error *error)
{
    for (size_t i = 0; i < MIN(count, overview->kernels.count); i++) {
        struct gpu_explanation *explanation = NULL;
        if (!overview->kernels.items[i].is_judged && !gpu_explain_kernel(overview, i, &explanation, error))
            return false;
        gpu_explanation_free(explanation);
    }
    return true;
}
