/* The viewer's questions about a profile: its threads, its call tree for a range and some threads, and source lines. */
#ifndef APPLE_VIEW_PROFILE_QUERIES_H
#define APPLE_VIEW_PROFILE_QUERIES_H

#include "apple/analysis/profile/profile.h"
#include "family/request.h"

/* What a loader leaves in the model, for these queries and for the links of the Explain tab. */
struct apple_view {
    struct apple_profile *profile; /* its times are those of the timeline */
    struct id_map tracks;          /* the first track of each thread, by its id */
    int64_t shift;                 /* from the times of an activity to those of the timeline */
};

extern const struct query apple_queries[];

#endif
