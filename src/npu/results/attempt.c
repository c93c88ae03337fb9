#include "npu/results/attempt.h"

bool aie_try_plan(const struct aie_run *run, const struct aie_result *result, struct aie_match *attempt,
                  tks_error *error)
{
    size_t count = attempt->plan->value_count;
    attempt->values = malloc((count + 1) * sizeof *attempt->values);
    if (!attempt->values)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        attempt->values[i] = AIE_UNFILLED;
    aie_result_fn *read = run->form == AIE_PYTHON   ? aie_read_python
                          : run->form == AIE_BUFFER ? aie_read_buffer
                                                    : aie_read_json;
    if (read(result, attempt->plan, attempt->values, error))
        return true;
    free(attempt->values);
    attempt->values = NULL;
    return false;
}
