/* Finds the script that made each result, and reads the result with it. */
#ifndef NPU_RESULTS_MATCH_H
#define NPU_RESULTS_MATCH_H

#include "npu/results/inventory.h"
#include "os/window.h"

struct aie_matcher {
    /* The caller sets these, and zeroes the rest: */
    const struct aie_elf *elf;  /* may be NULL */
    const struct input *script; /* for all runs, or NULL */
    struct warnings *warnings;

    struct map plans, plans_by_name; /* the first is by the script's text */
    struct aie_code only_code;       /* of an ELF with one instance, once a result without a script needs it */
    struct window window;            /* on the last result, since one file may hold many */
    uint64_t text_start;
    uint64_t bytes_read, probes_handled;
    struct arena arena;
};

struct aie_match {
    struct aie_plan *plan; /* lasts as long as the matcher */
    const char *script;    /* NULL if the result itself gave the plan */
    uint32_t *values;      /* the caller frees these, also after a failure */
};

bool aie_match_run(struct aie_matcher *matcher, const struct aie_run *run, struct aie_match *match, tks_error *error);
/* Whether the files have cost more work than their size explains. No further run can then be matched. */
bool aie_matcher_is_spent(const struct aie_matcher *matcher);
void aie_matcher_free(struct aie_matcher *matcher);

#endif
