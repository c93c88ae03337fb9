/* What the public calls of aie_script.h share: their source, its ELF, and what goes back to the caller. */
#ifndef NPU_SCRIPT_API_CALL_H
#define NPU_SCRIPT_API_CALL_H

#include "npu/code/code.h"
#include "tickscope/aie_script.h"

struct aie_call {
    tks_aie_source source;
    struct aie_elf elf; /* zeroed if the source has none */
    struct warnings warnings;
    struct arena arena;
    tks_error failure;
};

/* Opens the ELF. Call aie_call_end() also after a failure. */
bool aie_call_begin(struct aie_call *call, const tks_aie_source *source);
/* Hands the warnings and any failure to the caller, and frees the rest. */
tks_status aie_call_end(struct aie_call *call, tks_error *error);

/* For a wrong argument. Returns false. */
static inline bool aie_call_refuse(struct aie_call *call, const char *message)
{
    fail(&call->failure, TKS_ERROR_ARGUMENT, "%s", message);
    return false;
}

#endif
