/* The forms in which a run's values come. Each reader fills `values`, which starts as all AIE_UNFILLED, and fails if
 * the result is damaged or was not made by the plan's script. */
#ifndef NPU_RESULTS_RESULT_H
#define NPU_RESULTS_RESULT_H

#include "npu/results/plan.h"

enum aie_form { AIE_NOT_A_RESULT, AIE_JSON, AIE_COALESCED, AIE_PYTHON, AIE_BUFFER };

struct aie_result {
    const char *name;  /* for messages */
    const char *bytes; /* with a zero after them */
    size_t size;
    struct warnings *warnings;
};

typedef bool aie_result_fn(const struct aie_result *result, struct aie_plan *plan, uint32_t *values, tks_error *error);

aie_result_fn aie_read_json, aie_read_python, aie_read_buffer;

/* Writes a script that would give this Python result, from the metadata and variables in it. `code`, which may be
 * empty, names the layers. */
bool aie_recover_script(const struct aie_result *result, const struct aie_code *code, struct out *script,
                        tks_error *error);

/* What the labels of such a script tell, since its addresses are made up. */
enum aie_device aie_recovered_device(const struct aie_metadata *metadata);

/* By its first bytes. Also fills `error` if it cannot read them, or if a .json or .py is not text. */
enum aie_form aie_result_form(struct input input, tks_error *error);

#endif
