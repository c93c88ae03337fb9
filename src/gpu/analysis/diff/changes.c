#include "gpu/analysis/diff/changes.h"

#include <math.h>
#include <string.h>

const struct gpu_diff *gpu_overall_diff(const struct gpu_history *history)
{
    const struct gpu_version *newest = &history->versions[history->count - 1];
    return history->count > SIDES ? &newest->since_first : &newest->since_previous;
}

/* GPU_NONE when memory runs out. */
static uint32_t kernel_named(struct gpu_changes *changes, const char *name)
{
    uint32_t *index = map_index(&changes->kernels_by_name, name, strlen(name));
    if (!index)
        return GPU_NONE;
    if (*index == GPU_NONE && ARRAY_PUSH(&changes->kernels, (struct gpu_kernel_change){.name = name}))
        *index = (uint32_t)changes->kernels.count - 1;
    return *index;
}

bool gpu_changes_add(struct gpu_changes *changes, const struct gpu_series *series, size_t candidate,
                     const struct gpu_history *history)
{
    const struct gpu_diff *diff = gpu_overall_diff(history);
    if (!gpu_was_compared(diff))
        return true;
    struct gpu_change change = {.candidate = (uint32_t)candidate,
                                .kernel = kernel_named(changes, gpu_series_newest(series)->items[candidate].kernel),
                                .is_compared = !diff->why_not};
    if (change.kernel == GPU_NONE)
        return false;
    struct gpu_kernel_change *kernel = &changes->kernels.items[change.kernel];
    kernel->pairs++;
    changes->guessed += history->is_guessed;
    if (change.is_compared) {
        change.verdict = gpu_diff_verdict(diff);
        change.percent = diff->time.change;
        change.cycles = (double)MAX(gpu_elapsed_cycles(diff->sides[AFTER]), 1);
        kernel->compared++;
        kernel->verdicts[change.verdict]++;
        kernel->cycles += change.cycles;
        if (change.verdict != VERDICT_SAME)
            kernel->changed_cycles += change.cycles * fabs(change.percent) / 100;
    }
    return ARRAY_PUSH(&changes->pairs, change);
}

/* Within a kernel, those that were compared come first. */
static int by_kernel_then_percent(const void *left, const void *right)
{
    const struct gpu_change *a = left, *b = right;
    int order = COMPARE(a->kernel, b->kernel);
    order = order ? order : COMPARE(b->is_compared, a->is_compared);
    order = order ? order : COMPARE(a->percent, b->percent);
    return order ? order : COMPARE(a->candidate, b->candidate);
}

/* A change has no size, so all pairs of a kernel are held against each other. */
static bool find_outliers(struct gpu_changes *changes, const struct gpu_series *series)
{
    static const double least_factor = 1e-6;
    gpu_measures measures = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < changes->pairs.count; i++) {
        const struct gpu_change *change = &changes->pairs.items[i];
        size_t rank = gpu_series_newest(series)->items[change->candidate].dispatch->rank;
        struct gpu_measure measure = {i, change->kernel, (uint32_t)rank,
                                      .value = fmax(1 + change->percent / 100, least_factor)};
        if (change->is_compared)
            ok = ARRAY_PUSH(&measures, measure);
    }
    if (ok)
        ok = gpu_find_outliers(&measures, &changes->outliers);
    free(measures.items);
    return ok;
}

bool gpu_changes_finish(struct gpu_changes *changes, const struct gpu_series *series)
{
    ARRAY_SORT(&changes->pairs, by_kernel_then_percent);
    const struct gpu_change *first = changes->pairs.items;
    for (size_t i = 0; i < changes->kernels.count; i++) {
        struct gpu_kernel_change *kernel = &changes->kernels.items[i];
        size_t last = MAX(kernel->compared, 1) - 1;
        kernel->median = first + last / 2;
        kernel->worst = first + last;
        first += kernel->pairs;
    }
    return find_outliers(changes, series);
}

void gpu_changes_free(struct gpu_changes *changes)
{
    free(changes->pairs.items);
    free(changes->kernels.items);
    map_free(&changes->kernels_by_name);
    gpu_outliers_free(&changes->outliers);
}
