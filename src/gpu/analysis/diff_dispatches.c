/* Chooses which dispatches of two traces to compare. */
#include "base/map.h"
#include "gpu/analysis/diff.h"
#include "gpu/analysis/explain.h"

#include <string.h>

struct keeper {
    gpu_explanations *all;
    bool out_of_memory;
};

static bool keep(void *user, struct gpu_explanation *explanation)
{
    struct keeper *keeper = user;
    if ((keeper->out_of_memory = !ARRAY_PUSH(keeper->all, explanation)))
        gpu_explanation_free(explanation);
    return !keeper->out_of_memory;
}

bool gpu_explain_all(tks_trace *trace, gpu_explanations *all, tks_error *error)
{
    struct keeper keeper = {.all = all};
    bool ok = gpu_explain(trace, &(struct gpu_explain_request){.user = &keeper, .take = keep}, error);
    return keeper.out_of_memory ? fail_memory(error) : ok;
}

void gpu_explanations_free(gpu_explanations *all)
{
    for (size_t i = 0; i < all->count; i++)
        gpu_explanation_free(all->items[i]);
    free(all->items);
    *all = (gpu_explanations){0};
}

/* The only dispatch with waves, or else the only one. */
static const struct gpu_explanation *only_one(const gpu_explanations *all)
{
    const struct gpu_explanation *found = NULL;
    for (size_t i = 0; i < all->count; i++) {
        if (found && !all->items[i]->why_empty)
            return NULL;
        found = all->items[i]->why_empty ? found : all->items[i];
    }
    return found || all->count == 0 ? found : all->items[0];
}

static uint32_t *first_of_kernel(struct map *firsts, const struct gpu_explanation *explanation)
{
    const char *kernel = gpu_kernel_of(explanation);
    return map_index(firsts, kernel, strlen(kernel));
}

static bool hand_over(const struct gpu_explanation *before, const struct gpu_explanation *after,
                      bool (*take)(void *user, const struct gpu_diff *diff), void *user, tks_error *error)
{
    struct gpu_diff diff;
    bool ok = gpu_compare(before, after, &diff) ? take(user, &diff) || fail_stopped(error) : fail_memory(error);
    gpu_diff_free(&diff);
    return ok;
}

bool gpu_compare_all(const gpu_explanations sides[SIDES], bool (*take)(void *user, const struct gpu_diff *diff),
                     void *user, tks_error *error)
{
    const struct gpu_explanation *before = only_one(&sides[BEFORE]), *after = only_one(&sides[AFTER]);
    if (before && after)
        return hand_over(before, after, take, user, error);
    struct map firsts = {0};
    uint32_t *next = calloc(sides[BEFORE].count + 1, sizeof *next), *first;
    bool ok = next != NULL, any = false;
    for (size_t i = sides[BEFORE].count; ok && i-- > 0;)
        if (!sides[BEFORE].items[i]->why_empty && (ok = (first = first_of_kernel(&firsts, sides[BEFORE].items[i])))) {
            next[i] = *first;
            *first = (uint32_t)i;
        }
    ok = ok || fail_memory(error);
    for (size_t i = 0; ok && i < sides[AFTER].count; i++) {
        after = sides[AFTER].items[i];
        if (!(first = first_of_kernel(&firsts, after))) {
            ok = fail_memory(error);
        } else if (*first != GPU_NONE && !after->why_empty) {
            ok = hand_over(sides[BEFORE].items[*first], after, take, user, error);
            *first = next[*first];
            any = true;
        }
    }
    free(next);
    map_free(&firsts);
    return ok && (any || fail(error, TKS_ERROR_INPUT,
                              "the two captures have no traced kernel of the same name. To compare two dispatches "
                              "whatever their names, give an .att file or ui_output folder of each"));
}
