/* The live registers: how many at each row, and which at one. */
#include "gpu/view/code_view.h"
#include "gpu/view/queries.h"
#include "gpu/view/registers/replies.h"

enum certainty { NOT_KNOWN, KNOWN, IN_DOUBT };

static void write_counts(struct out *binary, const struct viewed_function *function, size_t label)
{
    uint16_t values[4] = {0};
    if (function) {
        const struct amdgpu_live_row *row = &function->liveness.rows[label - function->first_label];
        values[0] = row->vector;
        values[1] = row->accumulator;
        values[2] = row->scalar;
        values[3] = !row->is_known ? NOT_KNOWN : row->doubts ? IN_DOUBT : KNOWN;
    }
    out_bytes(binary, values, sizeof values);
}

/* For each label, four 16-bit numbers: vector, accumulator and scalar registers, and the certainty. */
bool query_live_counts(struct request *request)
{
    const struct code_view *view = code_view_of(request->model);
    for (size_t label = 0; view && label < request->model->labels.count; label++)
        write_counts(&request->binary, viewed_function_of(view, label), label);
    return true;
}

static bool write_set(struct request *request, const char *key, const struct amdgpu_register_set *set, unsigned first,
                      unsigned end)
{
    struct out text = {0};
    amdgpu_set_write(&text, set, first, end);
    return reply_text(request, key, &text);
}

static bool write_sets(struct request *request, const struct amdgpu_liveness *liveness, uint32_t instruction)
{
    struct amdgpu_register_set live = amdgpu_live_before(liveness, instruction);
    jw_object(&request->json, "live");
    bool ok = write_set(request, "vector", &live, AMDGPU_V0, AMDGPU_A0);
    ok &= write_set(request, "accumulator", &live, AMDGPU_A0, AMDGPU_S0);
    ok &= write_set(request, "scalar", &live, AMDGPU_S0, AMDGPU_VCC);
    ok &= write_set(request, "special", &live, AMDGPU_VCC, AMDGPU_REGISTER_COUNT);
    if (instruction == 0)
        ok &= write_set(request, "unset", &liveness->unset, AMDGPU_V0, AMDGPU_S0);
    reply_doubts(&request->json, liveness->rows[instruction].doubts);
    jw_end_object(&request->json);
    return ok;
}

bool query_live_set(struct request *request)
{
    const struct code_view *view = code_view_of(request->model);
    if (!view)
        return true;
    size_t label = request_index(request, "label", SIZE_MAX);
    const struct viewed_function *function = viewed_function_of(view, label);
    if (!function)
        return refuse_request(request);
    uint32_t instruction = (uint32_t)(label - function->first_label);
    jw_bool(&request->json, "isSolved", function->liveness.is_solved);
    jw_u64(&request->json, "allocatedVector", function->resources.vgprs);
    jw_u64(&request->json, "allocatedScalar", function->resources.sgprs);
    return !function->liveness.rows[instruction].is_known || write_sets(request, &function->liveness, instruction);
}
