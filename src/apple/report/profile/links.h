/* Where the blocks of an Apple report lead in the viewer. */
#ifndef APPLE_REPORT_PROFILE_LINKS_H
#define APPLE_REPORT_PROFILE_LINKS_H

#include "apple/analysis/profile/profile.h"
#include "family/page.h"

/* A link's `item`, which says what its subject is. All but the first lead to a call tree of all running samples. */
enum apple_link_kind {
    APPLE_LINK_PLACE,    /* a thread, or the explanation where the place has none */
    APPLE_LINK_SAMPLES,  /* the profile: the top of the bottom-up tree */
    APPLE_LINK_FUNCTION, /* a function with weight of its own: its row of the bottom-up tree */
    APPLE_LINK_CALLER,   /* a function without: its heaviest call in the top-down tree */
    APPLE_LINK_PROCESS,  /* a process: its row of the top-down tree */
};

void lead_to_samples(struct page_block *block, const struct apple_profile *profile);
/* `frame` is of this profile, or NULL for what has no row in its tree. `own` is the function's own weight. */
void lead_to_function(struct page_block *block, const struct apple_profile *profile, const struct apple_frame *frame,
                      uint64_t own);
void lead_to_process(struct page_block *block, const struct apple_profile *profile,
                     const struct kdebug_process *process);

#endif
