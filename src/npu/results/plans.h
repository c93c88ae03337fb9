/* The plans of the scripts that results are tried with, each made once, and the limit on the work that this takes. */
#ifndef NPU_RESULTS_PLANS_H
#define NPU_RESULTS_PLANS_H

#include "npu/results/plan.h"

struct aie_plans {
    /* The caller sets these, and zeroes the rest: */
    const struct aie_elf *elf; /* may be NULL */
    struct warnings *warnings;

    struct map by_text, by_name;
    uint64_t bytes_read, probes_handled;
};

/* Both give NULL after a failure. Scripts with the same text have the same plan, which lasts as long as `plans`. */
struct aie_plan *aie_plan_of_script(struct aie_plans *plans, const struct input *script, tks_error *error);
/* For a script that was made up for the result `name`. `text` is overwritten. */
struct aie_plan *aie_plan_of_recovered(struct aie_plans *plans, const char *name, char *text, tks_error *error);

/* Counts the work of reading the result `name` with the plan, and fails if that passes the limit. */
bool aie_plans_charge(struct aie_plans *plans, const struct aie_plan *plan, const char *name, tks_error *error);
/* Whether the files have cost more work than their size explains. No further run can then be matched. */
bool aie_plans_are_spent(const struct aie_plans *plans);
void aie_plans_free(struct aie_plans *plans);

#endif
