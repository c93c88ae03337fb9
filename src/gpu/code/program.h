/* All functions that a trace has reached, from code objects or listings. Each instruction has one index, and identical
 * functions are kept once, so memory does not grow with the number of dispatches. The caller does the locking; a
 * function never changes once it is added. */
#ifndef GPU_CODE_PROGRAM_H
#define GPU_CODE_PROGRAM_H

#include "base/map.h"
#include "gpu/code/classify.h"
#include "tickscope/gpu_code.h"

/* An instruction as the stitcher sees it. */
struct amdgpu_step {
    struct amdgpu_facts facts;
    uint32_t target; /* of a branch, as an index in its function; TKS_NO_INSTRUCTION if it is elsewhere */
};

struct amdgpu_function {
    tks_gpu_function info;
    uint64_t end; /* the address after it */
    tks_gpu_instruction *instructions;
    struct amdgpu_step *steps; /* one more than instructions: the last is AMDGPU_END */
};

/* Zeroed is empty. */
struct amdgpu_program {
    ARRAY(struct amdgpu_function *) functions; /* by first instruction */
    uint32_t instruction_count;
    struct map texts, frames, by_content;
    struct arena arena;
};

/* The instructions of a function in the making, by rising address. `function` is left NULL, and `text` and `source`
 * come from the two functions below. */
typedef ARRAY(tks_gpu_instruction) amdgpu_instructions;

/* These three return the program's one copy, or NULL when memory runs out. Texts are cleaned. */
const char *amdgpu_program_text(struct amdgpu_program *program, const char *text);
const tks_source_frame *amdgpu_program_frame(struct amdgpu_program *program, const char *file, int64_t line,
                                             const char *function, const tks_source_frame *caller);
/* `instructions` must not be empty. */
const struct amdgpu_function *amdgpu_program_add(struct amdgpu_program *program, uint64_t code_object,
                                                 const char *symbol, const amdgpu_instructions *instructions);

/* NULL if there is no such instruction. */
const struct amdgpu_function *amdgpu_program_function_of(const struct amdgpu_program *program, uint32_t instruction);
void amdgpu_program_free(struct amdgpu_program *program);

/* The index in `function` of the instruction that starts at `address`, or TKS_NO_INSTRUCTION. */
uint32_t amdgpu_function_find(const struct amdgpu_function *function, uint64_t address);

/* By code object and address. Processes can have different code at one address; those get an order that does not
 * depend on threads. */
int amdgpu_function_order(const struct amdgpu_function *a, const struct amdgpu_function *b);

/* The program's copy of a symbol's demangled name, or of the symbol if it is not mangled. */
const char *amdgpu_program_demangle(struct amdgpu_program *program, const char *symbol);

#endif
