/* Which dispatches of several traces go together, and their diffs. */
#ifndef GPU_ANALYSIS_DIFF_DISPATCHES_H
#define GPU_ANALYSIS_DIFF_DISPATCHES_H

#include "gpu/analysis/diff/diff.h"

/* The explanations of all dispatches of a trace. */
typedef ARRAY(struct gpu_explanation *) gpu_explanations;

bool gpu_explain_all(tks_trace *trace, gpu_explanations *all, tks_error *error);
/* The same, and each loop keeps its excerpt. */
bool gpu_explain_all_with_excerpts(tks_trace *trace, gpu_explanations *all, tks_error *error);
void gpu_explanations_free(gpu_explanations *all);

/* What pairing needs to know of a dispatch. */
struct gpu_candidate {
    const tks_gpu_dispatch *dispatch;
    const char *kernel;
    uint64_t gpu_node;
    bool is_empty;
};

typedef ARRAY(struct gpu_candidate) gpu_candidates;

/* Adds one for each explanation. False when memory runs out. */
bool gpu_list_candidates(const gpu_explanations *all, gpu_candidates *candidates);

struct gpu_partner {
    uint32_t index;  /* among the dispatches before; GPU_NONE if there is none */
    bool is_guessed; /* several GPUs ran the kernel, and nothing says which is which */
};

/* Gives each dispatch after its partner: the next of the same kernel on the same GPU, else the next of the same kernel,
 * or the only one there. The result has one for each, and must be freed. NULL when memory runs out. */
struct gpu_partner *gpu_pair_candidates(const gpu_candidates *before, const gpu_candidates *after);
struct gpu_partner *gpu_pair_dispatches(const gpu_explanations *before, const gpu_explanations *after);

/* As gpu_compare(), and notes a pairing that is a guess. */
bool gpu_compare_paired(const struct gpu_explanation *before, const struct gpu_explanation *after, bool is_guessed,
                        struct gpu_diff *diff);
bool gpu_compare_partners(const gpu_explanations *before, struct gpu_partner partner,
                          const struct gpu_explanation *after, struct gpu_diff *diff);

/* One version of a kernel. The diffs are zeroed in the first version that has it. */
struct gpu_version {
    const struct gpu_explanation *explanation; /* NULL if this version lacks it */
    struct gpu_diff since_previous, since_first;
};

static inline bool gpu_was_compared(const struct gpu_diff *diff)
{
    return diff->sides[BEFORE] != NULL;
}

/* One dispatch through all versions, the oldest first. */
struct gpu_history {
    struct gpu_version *versions;
    size_t count;
    bool is_guessed; /* as a partner is */
};

/* Fills in the diffs between the versions that have an explanation. False when memory runs out. */
bool gpu_compare_history(struct gpu_history *history);
/* Leaves the explanations alone. */
void gpu_history_free(struct gpu_history *history);

typedef ARRAY(struct gpu_history) gpu_histories;

/* A history for each dispatch of the last trace. False when memory runs out. Must be freed. */
bool gpu_trace_histories(const gpu_explanations *traces, size_t count, gpu_histories *histories);
void gpu_histories_free(gpu_histories *histories);

#endif
