/* What the viewer keeps of NPU results for as long as its model lasts, and the parts of the loader that use it. */
#ifndef NPU_VIEW_VIEW_H
#define NPU_VIEW_VIEW_H

#include "model/model.h"
#include "npu/analysis/timing.h"

/* A track's tag. That of a counter of one channel adds the channel to TRACK_OF_CHANNEL. */
enum { TRACK_OF_RUNS, TRACK_OF_OUTLIERS, TRACK_OF_UC, TRACK_OF_COLUMN, TRACK_OF_CHANNEL };

/* A layer in one run, over all uCs. */
struct shown_layer {
    size_t run;
    double seconds, bytes[AIE_DIRECTIONS], rates[AIE_DIRECTIONS];
    struct aie_captured captured;
    tks_aie_verdict verdict;
    const char *reason;
    struct model_place place; /* on its slowest uC; without a track if its probes did not fire */

    /* Once all runs are read: */
    const tks_aie_layer *joined; /* the same layer over all runs */
    bool is_outlier;
};

struct shown_run {
    tks_aie_run info;
    const char *title;
    double seconds; /* NaN if it did not finish */
    bool clock_is_unknown;
    size_t first_layer;
    struct model_place place; /* up to its last probe that fired */

    /* Once all runs are read: */
    size_t outlier_count;
    const tks_aie_layer *longest_outlier;
};

struct aie_layer_row {
    size_t program, layer;
};

struct aie_view {
    pthread_mutex_t lock; /* for the runs and layers, which aie_describe() reads while they are loaded */
    ARRAY(struct shown_run) runs;
    ARRAY(struct shown_layer) layers;
    struct aie_timing timing;
    ARRAY(struct aie_layer_row) layer_rows;
    struct arena arena;
};

/* The run must have that layer. */
static inline struct shown_layer *aie_shown_layer(const struct aie_view *view, size_t run, size_t layer)
{
    return &view->layers.items[view->runs.items[run].first_layer + layer];
}

/* places.c. Takes what aie_link() takes. The place has no track if no run has it. */
struct model_place aie_place_of(const struct aie_view *view, size_t program, uint32_t layer, int64_t run);

/* describe.c; struct model_setup has the contract. */
void aie_describe(void *context, const struct model_track *track, size_t level, const struct model_item *item,
                  struct model_details *details);

/* notes.c and tables.c. Both need the report. */
void aie_add_notes(struct model *model, const struct aie_view *view);
void aie_add_tables(struct model *model, struct aie_view *view);

#endif
