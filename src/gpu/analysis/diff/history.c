/* Follows each dispatch of the newest trace back through the older ones. */
#include "gpu/analysis/diff/dispatches.h"

/* Finds the dispatches of one older trace. */
static bool add_version(const gpu_explanations *older, const gpu_explanations *newest, size_t version,
                        gpu_histories *histories)
{
    struct gpu_partner *partners = gpu_pair_dispatches(older, newest);
    if (!partners)
        return false;
    for (size_t i = 0; i < newest->count; i++) {
        if (partners[i].index == GPU_NONE)
            continue;
        histories->items[i].versions[version].explanation = older->items[partners[i].index];
        histories->items[i].is_guessed |= partners[i].is_guessed;
    }
    free(partners);
    return true;
}

/* A table needs only the figures, and the lists of a large kernel would add up over many versions. */
static bool compare_figures(const struct gpu_explanation *before, const struct gpu_explanation *after,
                            struct gpu_diff *diff)
{
    bool ok = gpu_compare(before, after, diff);
    free(diff->pairs.items);
    diff->pairs = (gpu_pairs){0};
    return ok;
}

bool gpu_compare_history(struct gpu_history *history)
{
    const struct gpu_explanation *first = NULL, *previous = NULL;
    for (struct gpu_version *version = history->versions; version != history->versions + history->count; version++) {
        if (!version->explanation)
            continue;
        if (previous && !compare_figures(previous, version->explanation, &version->since_previous))
            return false;
        if (first && !compare_figures(first, version->explanation, &version->since_first))
            return false;
        /* One without waves has nothing that a later one could be held against. */
        if (!version->explanation->why_empty) {
            previous = version->explanation;
            first = first ? first : previous;
        }
    }
    return true;
}

bool gpu_trace_histories(const gpu_explanations *traces, size_t count, gpu_histories *histories)
{
    const gpu_explanations *newest = &traces[count - 1];
    for (size_t i = 0; i < newest->count; i++) {
        struct gpu_history history = {.versions = calloc(count, sizeof *history.versions), count};
        if (!history.versions || !ARRAY_PUSH(histories, history)) {
            free(history.versions);
            return false;
        }
        history.versions[count - 1].explanation = newest->items[i];
    }
    for (size_t version = 0; version + 1 < count; version++)
        if (!add_version(&traces[version], newest, version, histories))
            return false;
    for (size_t i = 0; i < histories->count; i++)
        if (!gpu_compare_history(&histories->items[i]))
            return false;
    return true;
}

void gpu_history_free(struct gpu_history *history)
{
    for (size_t i = 0; i < history->count; i++) {
        gpu_diff_free(&history->versions[i].since_previous);
        gpu_diff_free(&history->versions[i].since_first);
    }
    free(history->versions);
}

void gpu_histories_free(gpu_histories *histories)
{
    for (size_t i = 0; i < histories->count; i++)
        gpu_history_free(&histories->items[i]);
    free(histories->items);
}
