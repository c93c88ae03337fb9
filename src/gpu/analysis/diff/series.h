/* Two or more traces, the oldest first, compared one dispatch at a time. Of a trace with many dispatches it holds only
 * a small record of each, and explains a dispatch when its turn comes. */
#ifndef GPU_ANALYSIS_DIFF_SERIES_H
#define GPU_ANALYSIS_DIFF_SERIES_H

#include "gpu/analysis/diff/dispatches.h"
#include "gpu/analysis/survey/survey.h"

/* The usable dispatches of one trace. */
struct gpu_roster {
    gpu_candidates candidates;
    struct gpu_partner *partners; /* among these, of each candidate of the newest trace. NULL in that one */
    bool holds_all;
    gpu_explanations held;    /* with `holds_all`, of each candidate */
    struct gpu_survey survey; /* otherwise */
};

struct gpu_series {
    struct gpu_roster *rosters;
    size_t count;
};

/* Reads the traces and pairs their dispatches. The series must be freed either way. */
bool gpu_series_read(struct gpu_series *series, tks_trace *const *traces, size_t count, tks_error *error);
void gpu_series_free(struct gpu_series *series);

static inline const gpu_candidates *gpu_series_newest(const struct gpu_series *series)
{
    return &series->rosters[series->count - 1].candidates;
}

/* Whether any older trace has a partner for this candidate of the newest. */
bool gpu_series_has_partner(const struct gpu_series *series, size_t candidate);
/* For each candidate of this version, whether it has a partner. The list must be freed. NULL when memory runs out. */
bool *gpu_series_paired(const struct gpu_series *series, size_t version);

/* Compares a candidate of the newest trace with its partners. Of two traces, the history has the whole diff as
 * `since_previous`, and no `since_first`. It must be released either way. */
bool gpu_series_compare(const struct gpu_series *series, size_t candidate, struct gpu_history *history,
                        tks_error *error);
void gpu_series_release(const struct gpu_series *series, struct gpu_history *history);

/* NULL on failure. The explanation must be released. */
const struct gpu_explanation *gpu_roster_explain(const struct gpu_roster *roster, size_t candidate, tks_error *error);
void gpu_roster_release(const struct gpu_roster *roster, const struct gpu_explanation *explanation);

#endif
