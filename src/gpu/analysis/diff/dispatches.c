#include "gpu/analysis/diff/dispatches.h"

#include "base/map.h"
#include "gpu/analysis/explain.h"
#include "os/folder.h"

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

static bool explain_all(tks_trace *trace, bool wants_excerpts, gpu_explanations *all, tks_error *error)
{
    if (!gpu_require_records(trace, error))
        return false;
    struct keeper keeper = {.all = all};
    struct gpu_explain_request request = {.user = &keeper, .take = keep, .wants_excerpts = wants_excerpts};
    bool ok = gpu_explain(trace, &request, error);
    if (keeper.out_of_memory)
        return fail_memory(error);
    return ok;
}

bool gpu_explain_all(tks_trace *trace, gpu_explanations *all, tks_error *error)
{
    return explain_all(trace, false, all, error);
}

bool gpu_explain_all_with_excerpts(tks_trace *trace, gpu_explanations *all, tks_error *error)
{
    return explain_all(trace, true, all, error);
}

void gpu_explanations_free(gpu_explanations *all)
{
    for (size_t i = 0; i < all->count; i++)
        gpu_explanation_free(all->items[i]);
    free(all->items);
    *all = (gpu_explanations){0};
}

/* The only dispatch with waves, or the first if none has any. GPU_NONE if several have. */
static uint32_t only_one(const gpu_candidates *all)
{
    uint32_t found = GPU_NONE;
    for (uint32_t i = 0; i < all->count; i++) {
        if (all->items[i].is_empty)
            continue;
        if (found != GPU_NONE)
            return GPU_NONE;
        found = i;
    }
    return found == GPU_NONE && all->count > 0 ? 0 : found;
}

/* What partners share besides their kernel, from the surest on. rocprofv3 adds a random number to the agents of each
 * process, so those of two runs agree only where another tool or the user named the files. */
enum likeness { SAME_NODE, SAME_AGENT, SAME_FOLDER_NAME, SAME_KERNEL, LIKENESSES };

struct pairing {
    const gpu_candidates *before, *after;
    struct gpu_partner *partners;
    bool *is_taken; /* of each dispatch before */
    uint32_t *next; /* of each, the next that is like it and still free */
    struct map firsts;
};

/* 0 if the dispatch does not have this mark. */
static uint64_t mark_of(const struct gpu_candidate *candidate, enum likeness likeness)
{
    const tks_gpu_dispatch *dispatch = candidate->dispatch;
    const char *folder = path_name(dispatch->path);
    switch (likeness) {
    case SAME_NODE:
        return candidate->gpu_node;
    case SAME_AGENT:
        return dispatch->agent;
    case SAME_FOLDER_NAME:
        return hash_bytes(0, folder, strlen(folder)) | 1;
    default:
        return 1;
    }
}

/* The head of the list of dispatches that are like this one. NULL when memory runs out. */
static uint32_t *first_like(struct pairing *pairing, const struct gpu_candidate *candidate, enum likeness likeness)
{
    const char *kernel = candidate->kernel;
    const uint64_t key[] = {likeness, mark_of(candidate, likeness), hash_bytes(0, kernel, strlen(kernel))};
    return map_index(&pairing->firsts, key, sizeof key);
}

static bool pair_alike(struct pairing *pairing, enum likeness likeness)
{
    for (size_t i = pairing->before->count; i-- > 0;) {
        const struct gpu_candidate *before = &pairing->before->items[i];
        if (before->is_empty || pairing->is_taken[i] || !mark_of(before, likeness))
            continue;
        uint32_t *first = first_like(pairing, before, likeness);
        if (!first)
            return false;
        pairing->next[i] = *first;
        *first = (uint32_t)i;
    }
    for (size_t i = 0; i < pairing->after->count; i++) {
        if (pairing->after->items[i].is_empty || pairing->partners[i].index != GPU_NONE)
            continue;
        uint32_t *first = first_like(pairing, &pairing->after->items[i], likeness);
        if (!first)
            return false;
        if (*first == GPU_NONE)
            continue;
        pairing->partners[i] = (struct gpu_partner){*first, .is_guessed = likeness > SAME_AGENT};
        pairing->is_taken[*first] = true;
        *first = pairing->next[*first];
    }
    return true;
}

static bool has_several_agents(const gpu_candidates *all)
{
    for (size_t i = 1; i < all->count; i++)
        if (all->items[i].dispatch->agent != all->items[0].dispatch->agent)
            return true;
    return false;
}

static bool pair_by_kernel(struct pairing *pairing)
{
    pairing->is_taken = calloc(pairing->before->count + 1, sizeof *pairing->is_taken);
    pairing->next = calloc(pairing->before->count + 1, sizeof *pairing->next);
    bool ok = pairing->is_taken && pairing->next;
    for (enum likeness likeness = 0; ok && likeness < LIKENESSES; likeness++)
        ok = pair_alike(pairing, likeness);
    bool has_choice = has_several_agents(pairing->before) || has_several_agents(pairing->after);
    for (size_t i = 0; i < pairing->after->count; i++)
        pairing->partners[i].is_guessed &= has_choice;
    free(pairing->is_taken);
    free(pairing->next);
    map_free(&pairing->firsts);
    return ok;
}

struct gpu_partner *gpu_pair_candidates(const gpu_candidates *before, const gpu_candidates *after)
{
    struct pairing pairing = {before, after, .partners = calloc(after->count + 1, sizeof *pairing.partners)};
    if (!pairing.partners)
        return NULL;
    for (size_t i = 0; i < after->count; i++)
        pairing.partners[i].index = GPU_NONE;
    uint32_t only_before = only_one(before), only_after = only_one(after);
    if (only_before != GPU_NONE && only_after != GPU_NONE) {
        pairing.partners[only_after].index = only_before;
    } else if (!pair_by_kernel(&pairing)) {
        free(pairing.partners);
        return NULL;
    }
    return pairing.partners;
}

bool gpu_list_candidates(const gpu_explanations *all, gpu_candidates *candidates)
{
    for (size_t i = 0; i < all->count; i++) {
        const struct gpu_explanation *each = all->items[i];
        struct gpu_candidate candidate = {each->summary.dispatch, gpu_kernel_of(each), each->gpu_node,
                                          each->why_empty != NULL};
        if (!ARRAY_PUSH(candidates, candidate))
            return false;
    }
    return true;
}

struct gpu_partner *gpu_pair_dispatches(const gpu_explanations *before, const gpu_explanations *after)
{
    gpu_candidates sides[SIDES] = {0};
    bool ok = gpu_list_candidates(before, &sides[BEFORE]) && gpu_list_candidates(after, &sides[AFTER]);
    struct gpu_partner *partners = ok ? gpu_pair_candidates(&sides[BEFORE], &sides[AFTER]) : NULL;
    free(sides[BEFORE].items);
    free(sides[AFTER].items);
    return partners;
}

bool gpu_compare_paired(const struct gpu_explanation *before, const struct gpu_explanation *after, bool is_guessed,
                        struct gpu_diff *diff)
{
    if (!gpu_compare(before, after, diff))
        return false;
    if (!is_guessed)
        return true;
    return gpu_diff_note(diff, "That these two ran on the same GPU is a guess, from the names of their folders or from "
                               "their order. The results files of rocprofv3 beside the streams would tell.");
}

bool gpu_compare_partners(const gpu_explanations *before, struct gpu_partner partner,
                          const struct gpu_explanation *after, struct gpu_diff *diff)
{
    return gpu_compare_paired(before->items[partner.index], after, partner.is_guessed, diff);
}
