/* Finding slices. Times are shown times. The caller holds the model's lock. */
#ifndef MODEL_SEARCH_H
#define MODEL_SEARCH_H

#include "model/model.h"

/* Slices are in order by start, then by the other three. */
struct model_slice {
    int64_t start;
    size_t track, level, index;
};

int model_slice_compare(const void *left, const void *right);

/* The slice at `time`, else the nearest within `reach`. Of overlapping ones, that of the wanted sub-row. */
bool model_slice_at(const struct model_track *track, size_t level, double time, double reach, int64_t stack,
                    struct model_slice *found);

struct model_filter {
    const struct label_set *labels;
    const struct model_track *track; /* NULL is all */
    size_t level;                    /* counts only with `track` */
};

/* The first slice after `from` that passes, or the last one before it. */
bool model_slice_next(const struct model *model, const struct model_filter *filter, struct model_slice from,
                      bool backwards, struct model_slice *found);

/* Slices in the order of a search. Free `items`. */
typedef ARRAY(struct model_slice) gathered_slices;

/* The first `most` slices after `from` and before `until`, or those before and after them, on the tracks that `takes`
 * accepts. The cost depends on `most` and the number of tracks, not on their length. False when memory runs out. */
bool model_slices_between(const struct model *model, bool (*takes)(const struct model_track *track),
                          struct model_slice from, struct model_slice until, bool backwards, size_t most,
                          gathered_slices *slices);

/* Whether the filter's track and level let this series through. */
bool model_searches(const struct model_filter *filter, const struct model_track *track, size_t level);

/* The index in LANE_WAVES of the wave that ran a lane's instruction; false while that wave is still loading. */
bool model_wave_of(const struct model_track *lane, size_t instruction, size_t *wave);
/* The instructions of a lane's wave are those from `*first` to before `*end`. */
void model_wave_range(const struct model_track *lane, size_t wave, size_t *first, size_t *end);

#endif
