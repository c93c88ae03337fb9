/* Finds the script that made each result, and reads the result with it. */
#ifndef NPU_RESULTS_MATCH_H
#define NPU_RESULTS_MATCH_H

#include "npu/results/series_search.h"
#include "os/window.h"

struct aie_matcher {
    /* The caller sets these up, and zeroes the rest: */
    struct aie_plans plans;
    const struct input *script; /* for all runs, or NULL */

    size_t runs_with_given;                /* that have been read with that script */
    const struct aie_plan *first_own_plan; /* that one of them would have had without it */
    struct aie_progress progress;
    struct aie_code only_code; /* of an ELF with one instance, once a result without a script needs it */
    struct window window;      /* on the last result, since one file may hold many */
    uint64_t text_start;
    struct arena arena;
};

/* It must get the runs in the order of their starts. */
bool aie_match_run(struct aie_matcher *matcher, const struct aie_run *run, struct aie_match *match, tks_error *error);
void aie_matcher_free(struct aie_matcher *matcher);

#endif
