/* Chooses which dispatches of two traces to compare. */
#include "base/map.h"
#include "gpu/analysis/diff/diff.h"
#include "gpu/analysis/explain.h"

#include <string.h>

struct keeper {
    gpu_explanations *all;
    bool out_of_memory;
};

static bool keep(void *user, struct gpu_explanation *explanation)
{
    struct keeper *keeper = user;
    if (ARRAY_PUSH(keeper->all, explanation))
        return true;
    gpu_explanation_free(explanation);
    keeper->out_of_memory = true;
    return false;
}

bool gpu_explain_all(tks_trace *trace, gpu_explanations *all, tks_error *error)
{
    struct keeper keeper = {.all = all};
    bool ok = gpu_explain(trace, &(struct gpu_explain_request){.user = &keeper, .take = keep}, error);
    if (keeper.out_of_memory)
        return fail_memory(error);
    return ok;
}

void gpu_explanations_free(gpu_explanations *all)
{
    for (size_t i = 0; i < all->count; i++)
        gpu_explanation_free(all->items[i]);
    free(all->items);
    *all = (gpu_explanations){0};
}

/* The only dispatch with waves, or the first if none has any. NULL if several have. */
static const struct gpu_explanation *only_one(const gpu_explanations *all)
{
    const struct gpu_explanation *found = NULL;
    for (size_t i = 0; i < all->count; i++) {
        if (all->items[i]->why_empty)
            continue;
        if (found)
            return NULL;
        found = all->items[i];
    }
    if (!found && all->count > 0)
        return all->items[0];
    return found;
}

struct comparison {
    bool (*take)(void *user, const struct gpu_diff *diff);
    void *user;
    tks_error *error;

    /* For each kernel, a list of its dispatches before that have waves and no partner yet. */
    struct map firsts;
    uint32_t *next;
};

static bool hand_over(const struct comparison *comparison, const struct gpu_explanation *before,
                      const struct gpu_explanation *after)
{
    struct gpu_diff diff;
    bool ok = true;
    if (!gpu_compare(before, after, &diff))
        ok = fail_memory(comparison->error);
    else if (!comparison->take(comparison->user, &diff))
        ok = fail_stopped(comparison->error);
    gpu_diff_free(&diff);
    return ok;
}

/* NULL when memory runs out. */
static uint32_t *first_of_kernel(struct comparison *comparison, const struct gpu_explanation *explanation)
{
    const char *kernel = gpu_kernel_of(explanation);
    return map_index(&comparison->firsts, kernel, strlen(kernel));
}

static bool list_by_kernel(struct comparison *comparison, const gpu_explanations *before)
{
    comparison->next = calloc(before->count + 1, sizeof *comparison->next);
    if (!comparison->next)
        return false;
    for (size_t i = before->count; i-- > 0;) {
        if (before->items[i]->why_empty)
            continue;
        uint32_t *first = first_of_kernel(comparison, before->items[i]);
        if (!first)
            return false;
        comparison->next[i] = *first;
        *first = (uint32_t)i;
    }
    return true;
}

static bool compare_by_kernel(struct comparison *comparison, const gpu_explanations sides[SIDES])
{
    if (!list_by_kernel(comparison, &sides[BEFORE]))
        return fail_memory(comparison->error);
    bool found_any = false;
    for (size_t i = 0; i < sides[AFTER].count; i++) {
        const struct gpu_explanation *after = sides[AFTER].items[i];
        uint32_t *first = first_of_kernel(comparison, after);
        if (!first)
            return fail_memory(comparison->error);
        if (*first == GPU_NONE || after->why_empty)
            continue;
        if (!hand_over(comparison, sides[BEFORE].items[*first], after))
            return false;
        *first = comparison->next[*first];
        found_any = true;
    }
    if (!found_any)
        return fail(comparison->error, TKS_ERROR_INPUT,
                    "the two captures have no traced kernel of the same name. To compare two dispatches "
                    "whatever their names, give an .att file or ui_output folder of each");
    return true;
}

bool gpu_compare_all(const gpu_explanations sides[SIDES], bool (*take)(void *user, const struct gpu_diff *diff),
                     void *user, tks_error *error)
{
    struct comparison comparison = {.take = take, .user = user, .error = error};
    const struct gpu_explanation *before = only_one(&sides[BEFORE]), *after = only_one(&sides[AFTER]);
    if (before && after)
        return hand_over(&comparison, before, after);
    bool ok = compare_by_kernel(&comparison, sides);
    free(comparison.next);
    map_free(&comparison.firsts);
    return ok;
}
