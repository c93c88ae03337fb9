/* Own and total weight by function, source line or image. A sample is a function's own if that is its innermost frame,
 * and counts once towards the total of each that is anywhere on its stack. */
#ifndef APPLE_ANALYSIS_PROFILE_RANKING_H
#define APPLE_ANALYSIS_PROFILE_RANKING_H

#include "apple/analysis/profile/profile.h"

enum profile_grouping { BY_FUNCTION, BY_LINE, BY_IMAGE };

struct ranked_row {
    /* The first frame that fell into the row. NULL in the row of the samples without a stack. By line, the frames
     * without one have a row for each function. */
    const struct apple_frame *frame;
    uint64_t own, total;
    /* The sums of the samples' squared weights, which is the variance that sampling gives the two. */
    double own_variance, total_variance;
    size_t last_stack;
};

struct ranking {
    ARRAY(struct ranked_row *) rows; /* by own weight, then by total */
    struct arena arena;
};

/* False when memory runs out. `ranking` must be freed either way. */
bool profile_rank(const struct weighed_stacks *weighed, enum profile_grouping grouping, struct ranking *ranking);
void ranking_free(struct ranking *ranking);

/* The samples of one stack are taken to weigh the same. */
static inline double variance_of(const struct weighed_stack *weighed)
{
    return (double)weighed->weight * (double)weighed->weight / (double)weighed->count;
}

#endif
