/* The slices that have one label, in order of time over all tracks. The caller holds the model's lock. */
#ifndef MODEL_OCCURRENCES_H
#define MODEL_OCCURRENCES_H

#include "model/search.h"

typedef ARRAY(struct model_slice) model_slices;

struct occurrence_filter {
    size_t label;
    int64_t from, to;                /* those that start from `from` to before `to`, in shown time */
    const struct model_track *track; /* only its first level counts; NULL is all tracks */
    size_t first_index, end_index;   /* those with an index from the first to before the end */
};

/* Lets all slices with the label pass. */
static inline struct occurrence_filter occurrences_of(size_t label)
{
    return (struct occurrence_filter){label, -MODEL_FOREVER, MODEL_FOREVER, NULL, 0, SIZE_MAX};
}

/* Both return false when memory runs out. */

/* Gives those numbered from `first` to before `end`, as far as there are any, and the `total`. */
bool model_occurrences(const struct model *model, const struct occurrence_filter *filter, size_t first, size_t end,
                       model_slices *slices, size_t *total);

/* Counts those that come before a slice, which need not exist, and tells whether it is one of them itself. */
bool model_occurrences_before(const struct model *model, const struct occurrence_filter *filter,
                              struct model_slice slice, size_t *count, bool *is_one);

#endif
