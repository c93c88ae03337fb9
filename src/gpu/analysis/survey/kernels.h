/* A run by kernel and by rank. docs/runs.md defines the terms. */
#ifndef GPU_ANALYSIS_SURVEY_KERNELS_H
#define GPU_ANALYSIS_SURVEY_KERNELS_H

#include "gpu/analysis/survey/outliers.h"
#include "gpu/analysis/survey/survey.h"

struct gpu_kernel {
    const char *name;
    bool has_others; /* further kernels ran in its captures, and the time is that of all */
    bool synthetic;  /* any of its dispatches is */
    size_t dispatches, ranks, sizes;
    size_t timed; /* the dispatches whose cycles are known */
    int64_t cycles;
    struct spread spread;
    uint32_t typical; /* the median dispatch of the size that takes the most time; GPU_NONE if none has records */

    /* From the explanation of that dispatch; see gpu_explain_kernel(). */
    bool is_judged;
    const char *bound_by; /* a key of gpu_units; NULL if it is not known */
};

struct gpu_rank_totals {
    const tks_gpu_dispatch *first; /* NULL if the options pick none of its dispatches */
    size_t dispatches;
    uint64_t gpu_node;
    int64_t cycles;
    double work; /* the instructions of an engine, if all waves ran as many as the traced ones */
};

/* The subjects of its outliers are indexes of dispatches. */
struct gpu_overview {
    struct gpu_survey survey;
    ARRAY(struct gpu_kernel) kernels;    /* most cycles first */
    ARRAY(struct gpu_rank_totals) ranks; /* by tks_gpu_dispatch.rank */
    size_t picked_ranks;
    size_t usable, timed; /* dispatches */
    int64_t cycles;
    bool synthetic;
    struct gpu_outliers outliers;
    /* A rank that takes longer than the others because it has more to do; GPU_NONE if there is none. */
    uint32_t busiest_rank;
    double busiest_work, busiest_cycles; /* as factors over the median rank */
};

/* Fails as gpu_survey_read() does. The overview must be freed either way. */
bool gpu_overview_read(struct gpu_overview *overview, tks_trace *trace, tks_error *error);
void gpu_overview_free(struct gpu_overview *overview);

/* Explains the kernel's typical dispatch, and notes what bounds it. `*explanation` is the caller's to free. It is NULL
 * if the kernel has no records, or more than the analyses hold. */
bool gpu_explain_kernel(struct gpu_overview *overview, size_t kernel, struct gpu_explanation **explanation,
                        tks_error *error);
/* Does that for the first `count` kernels, and keeps only what bounds them. */
bool gpu_judge_kernels(struct gpu_overview *overview, size_t count, tks_error *error);
/* As gpu_survey_explain(), but a dispatch that cannot be analysed gives NULL and is no failure. */
bool gpu_explain_if_possible(const struct gpu_overview *overview, uint32_t dispatch,
                             struct gpu_explanation **explanation, tks_error *error);

#endif
