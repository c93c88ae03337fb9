/* What changed between two profiles, in the samples of running threads. */
#ifndef APPLE_ANALYSIS_PROFILE_CHANGE_H
#define APPLE_ANALYSIS_PROFILE_CHANGE_H

#include "apple/analysis/profile/ranking.h"

/* A weight before and after. Its noise is half of the 95% interval of the difference, if samples fall at random. */
struct weight_change {
    uint64_t before, after;
    double variance;
};

double change_of(struct weight_change change);
double noise_of(struct weight_change change);
bool is_beyond_noise(struct weight_change change);

struct weight_change profile_whole_change(const struct apple_profile *before, const struct apple_profile *after);

/* Functions pair up by name. Code without one has other addresses in another build, so it pairs up by image. */
struct function_change {
    const struct apple_frame *frame; /* of the later side, if that has it; NULL for the samples without a stack */
    struct weight_change own, total; /* code without a name has no total */
};

struct profile_change {
    struct weight_change whole;
    ARRAY(struct function_change *) functions; /* by the size of the change in their own weight */
    double common_share;                       /* of the smaller profile, in functions that both have */
    struct map by_name;
    struct arena arena;
};

/* False when memory runs out. `change` must be freed either way. */
bool profile_compare(const struct apple_profile *before, const struct apple_profile *after,
                     struct profile_change *change);
void profile_change_free(struct profile_change *change);

#endif
