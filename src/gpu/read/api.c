/* The public functions that list and read dispatches. */
#include "gpu/read/trace.h"

size_t tks_gpu_dispatch_count(const tks_trace *trace)
{
    return tks_kind(trace) == TKS_TRACE_GPU ? gpu_reader(trace)->inventory.captures.count : 0;
}

const tks_gpu_dispatch *tks_gpu_dispatch_at(const tks_trace *trace, size_t index)
{
    return index < tks_gpu_dispatch_count(trace) ? &gpu_reader(trace)->inventory.captures.items[index].info : NULL;
}

const tks_gpu_instruction *tks_gpu_instruction_at(tks_trace *trace, uint32_t index)
{
    const struct amdgpu_function *function =
        tks_kind(trace) == TKS_TRACE_GPU ? att_reader_function_of(gpu_reader(trace), index) : NULL;
    return function ? &function->instructions[index - function->info.first_instruction] : NULL;
}

const char *tks_gpu_category_name(unsigned category)
{
    static const char *const names[] = {"NONE", "SMEM", "SALU",  "VMEM",    "FLAT",    "LDS", "VALU",
                                        "JUMP", "NEXT", "IMMED", "CONTEXT", "MESSAGE", "BVH", "UNFINISHED"};
    return names[category < COUNT_OF(names) ? category : 0];
}

tks_status tks_gpu_read(tks_trace *trace, const tks_gpu_visitor *given, tks_error *error)
{
    tks_gpu_visitor visitor;
    tks_error failure = {0};
    if (trace_require_kind(trace, TKS_TRACE_GPU, &failure) && copy_sized(&visitor, sizeof visitor, given, &failure))
        att_reader_read(gpu_reader(trace), &visitor, false, &failure);
    return error_hand_over(&failure, error);
}
