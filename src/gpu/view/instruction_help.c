/* What one row's instruction does, where it runs and for how long. */
#include "gpu/code/help/help.h"
#include "gpu/view/code_view.h"
#include "gpu/view/queries.h"
#include "gpu/view/registers/replies.h"

#include <string.h>

/* A dual instruction has two. */
static bool write_purposes(struct request *request, const char *text)
{
    const char *second = strstr(text, ":: ");
    const char *operations[] = {text, second ? second + strlen(":: ") : NULL};
    bool ok = true;
    jw_array(&request->json, "operations");
    for (size_t i = 0; i < COUNT_OF(operations) && operations[i]; i++) {
        struct out mnemonic = {0}, purpose = {0};
        out_bytes(&mnemonic, operations[i], strcspn(operations[i], " "));
        jw_object(&request->json, NULL);
        jw_bool(&request->json, "isKnown", amdgpu_write_purpose(&purpose, operations[i]));
        ok &= reply_text(request, "mnemonic", &mnemonic);
        ok &= reply_text(request, "purpose", &purpose);
        jw_end_object(&request->json);
    }
    jw_end_array(&request->json);
    return ok;
}

static bool write_implicit(struct request *request, const struct amdgpu_effects *effects)
{
    bool ok = true;
    jw_array(&request->json, "implicit");
    for (size_t i = effects->named_count; i < effects->count; i++) {
        const struct amdgpu_operand *operand = &effects->operands[i];
        jw_object(&request->json, NULL);
        jw_u64(&request->json, "operand", i);
        jw_string(&request->json, "use", !operand->written ? "read" : operand->read ? "update" : "write");
        ok &= reply_parts(request, "name", operand->first, amdgpu_parts_of(operand->count, AMDGPU_BOTH_HALVES));
        jw_end_object(&request->json);
    }
    jw_end_array(&request->json);
    return ok;
}

static bool write_facts(struct request *request, struct amdgpu_target target, const char *text)
{
    struct out operands = {0}, cycles = {0}, counters = {0};
    amdgpu_write_operand_notes(&operands, target.isa, text);
    amdgpu_write_cycles(&cycles, target, text);
    amdgpu_write_counters(&counters, target.isa, text);
    jw_string(&request->json, "pipe", amdgpu_pipe_of(target.isa, text));
    jw_string(&request->json, "recorded", amdgpu_recorded_time(target.isa, text));
    bool ok = reply_text(request, "operands", &operands);
    ok &= reply_text(request, "cycles", &cycles);
    ok &= reply_text(request, "counters", &counters);
    return ok;
}

bool query_instruction(struct request *request)
{
    const struct model *model = request->model;
    size_t label = request_index(request, "label", SIZE_MAX);
    if (label >= model->labels.count || !model->labels.items[label].instruction)
        return refuse_request(request);
    const char *text = model->labels.items[label].instruction->text;
    const struct viewed_function *function = viewed_function_of(code_view_of(model), label);
    struct amdgpu_target target = {.isa = model->setup.isa};
    if (function) {
        target.chip = code_view_of(model)->chip;
        target.lanes = function->graph.lanes;
    }
    if (target.isa == AMDGPU_ISA_UNKNOWN && target.chip)
        target.isa = target.chip->isa;
    if (!write_purposes(request, text) || !write_facts(request, target, text))
        return false;
    return !function || write_implicit(request, function->graph.effects[label - function->first_label]);
}
