/* Reading a result with one script, which may not be the one that made it. */
#ifndef NPU_RESULTS_ATTEMPT_H
#define NPU_RESULTS_ATTEMPT_H

#include "npu/results/inventory.h"

struct aie_match {
    struct aie_plan *plan; /* lasts as long as the matcher */
    const char *script;    /* NULL if the result itself gave the plan */
    uint32_t *values;      /* the caller frees these, also after a failure */
    const char *kernel;    /* as the script's name has it, or NULL */
};

/* Sets the `values` of an attempt that has its plan. They stay NULL if the result does not fit. */
bool aie_try_plan(const struct aie_run *run, const struct aie_result *result, struct aie_match *attempt,
                  tks_error *error);

#endif
