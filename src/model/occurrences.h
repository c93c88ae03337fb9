/* A page of the slices that have one label, in order of time over all tracks. The caller holds the model's lock. */
#ifndef MODEL_OCCURRENCES_H
#define MODEL_OCCURRENCES_H

#include "model/search.h"

typedef ARRAY(struct model_slice) model_slices;

/* Gives those numbered from `first` to before `end`, as far as there are any, and the `total`. With a `track` only its
 * first level counts. False when memory runs out. */
bool model_occurrences(const struct model *model, size_t label, const struct model_track *track, size_t first,
                       size_t end, model_slices *slices, size_t *total);

#endif
