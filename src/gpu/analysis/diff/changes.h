/* The changes of many dispatches, summed up by kernel and by rank. */
#ifndef GPU_ANALYSIS_DIFF_CHANGES_H
#define GPU_ANALYSIS_DIFF_CHANGES_H

#include "gpu/analysis/diff/series.h"
#include "gpu/analysis/survey/outliers.h"

/* Of one dispatch of the newest trace, since the oldest that has it. */
struct gpu_change {
    uint32_t candidate; /* of the newest trace */
    uint32_t kernel;
    bool is_compared; /* otherwise nothing below is set */
    enum gpu_verdict verdict;
    double percent;
    double cycles; /* after */
};

struct gpu_kernel_change {
    const char *name;
    size_t pairs, compared, verdicts[VERDICT_SLOWER + 1];
    /* The median one and the slowest, or any if none was compared. They are set by gpu_changes_finish(). */
    const struct gpu_change *median, *worst;
    double changed_cycles, cycles; /* of its pairs: those beyond the noise, and all */
};

/* Zeroed is empty. The subjects of its outliers are indexes of `pairs`. */
struct gpu_changes {
    ARRAY(struct gpu_change) pairs;
    ARRAY(struct gpu_kernel_change) kernels;
    struct map kernels_by_name;
    size_t guessed; /* pairs */
    struct gpu_outliers outliers;
};

/* These return false when memory runs out. */
bool gpu_changes_add(struct gpu_changes *changes, const struct gpu_series *series, size_t candidate,
                     const struct gpu_history *history);
bool gpu_changes_finish(struct gpu_changes *changes, const struct gpu_series *series);
void gpu_changes_free(struct gpu_changes *changes);

/* The diff of the history's newest version with its oldest. */
const struct gpu_diff *gpu_overall_diff(const struct gpu_history *history);

#endif
