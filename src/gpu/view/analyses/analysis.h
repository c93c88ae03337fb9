/* The analyses of the dispatch that a session shows. */
#ifndef GPU_VIEW_ANALYSES_ANALYSIS_H
#define GPU_VIEW_ANALYSES_ANALYSIS_H

#include "family/viewer.h"
#include "gpu/analysis/diff/dispatches.h"
#include "gpu/analysis/diff/side_by_side.h"
#include "gpu/analysis/explain.h"

/* A lane, and the tracks that the analyses draw for it. */
struct lane_tracks {
    const struct model_track *lane;
    int64_t loaded_until; /* on the engine's own clock. The analyses also see what an event limit cut off */
    size_t phase_level;
    struct model_track *in_flight;
    struct model_item held; /* the count in flight, until it changes */
};

struct analysis {
    struct model *model;
    struct gpu_explanation *explanation; /* NULL after a failure */
    tks_error failure;

    /* The explanations of each baseline, and last a list that borrows the one above. NULL without a baseline. */
    gpu_explanations *versions;
    size_t baseline_count;
    gpu_histories histories; /* with several baselines, one; otherwise none */
    struct gpu_diff diff;    /* against the last baseline */
    tks_error no_diff;       /* why there is none, though there is a baseline */
    /* By baseline. Either is zeroed where there is none. */
    struct gpu_diff *older_diffs; /* against each but the last */
    struct gpu_side_by_side *columns;

    struct map lanes, first_labels; /* by engine, SIMD and slot; by function */
    struct map drawn;               /* tracks that several lanes share */
    bool has_drawn;
};

/* From analysis.c; struct family_analyses has the contracts. */
void *analysis_run(tks_trace *trace, struct model *model, const struct analysis_wish *wish);
void analysis_free(void *result);
/* The diff against a baseline, whose versions count from 1. NULL if there is none, or the two cannot be compared. */
const struct gpu_diff *analysis_diff_against(const struct analysis *analysis, size_t version);
/* Adds the member "link", to a row and a place of the shown dispatch, unless the model has neither. */
void analysis_write_link(struct json_writer *json, const struct analysis *analysis, uint32_t row,
                         struct gpu_place place);

/* From tracks.c. Finds the model's lanes and functions; false when memory runs out. */
bool analysis_survey(struct analysis *analysis);
bool analysis_draw(struct analysis *analysis, const struct gpu_explanation *explanation, const struct gpu_mark *mark);
/* NULL, or 0, for what the model has not loaded. */
struct lane_tracks *analysis_lane(const struct analysis *analysis, const struct gpu_wave *wave);
/* The wave's lane, but NULL unless that was loaded up to `end`. */
const struct model_track *analysis_lane_until(const struct analysis *analysis, const struct gpu_wave *wave,
                                              int64_t end);
int64_t analysis_label(const struct analysis *analysis, const struct gpu_explanation *explanation, uint32_t index);

#endif
