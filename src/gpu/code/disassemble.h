/* Turns one function of a code object into instructions, with our own build of LLVM or the machine's. */
#ifndef GPU_CODE_DISASSEMBLE_H
#define GPU_CODE_DISASSEMBLE_H

#include "gpu/code/object.h"
#include "gpu/code/program.h"

/* Set the first two and zero the rest. The caller does the locking. */
struct amdgpu_disassembler {
    const char *llvm;               /* a libLLVM or llvm-objdump file, "none", or NULL to search */
    const struct amdgpu_chip *chip; /* overrides the objects' own, unless NULL */
    ARRAY(struct amdgpu_backend) backends;
};

/* Adds the function to `program`, with its source lines. If no LLVM here can read it, the error says why, and ends
 * in a list of remedies to which the caller may add its own. */
const struct amdgpu_function *amdgpu_disassemble(struct amdgpu_disassembler *disassembler,
                                                 const struct amdgpu_object *object, uint64_t object_id,
                                                 const struct amdgpu_symbol *symbol, struct amdgpu_program *program,
                                                 tks_error *error);
void amdgpu_disassembler_free(struct amdgpu_disassembler *disassembler);

#endif
