#include "npu/script/api_call.h"

bool aie_call_begin(struct aie_call *call, const tks_aie_source *source)
{
    *call = (struct aie_call){0};
    if (!copy_sized(&call->source, sizeof call->source, source, &call->failure))
        return false;
    if (!call->source.elf)
        return true;
    if (!aie_elf_open(&call->elf, input_of_file(call->source.elf), &call->failure))
        return false;
    return aie_elf_require_kernel(&call->elf, call->source.kernel, &call->failure);
}

tks_status aie_call_end(struct aie_call *call, tks_error *error)
{
    bool delivered_all = warnings_deliver(&call->warnings, call->source.on_warning, call->source.user);
    if (!delivered_all && call->failure.status == TKS_OK)
        fail_memory(&call->failure);
    aie_elf_close(&call->elf);
    arena_free(&call->arena);
    return error_hand_over(&call->failure, error);
}
