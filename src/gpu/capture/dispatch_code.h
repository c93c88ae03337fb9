/* The code of one dispatch: answers "what is at this address" from the best source that has it. In order, those are
 * the listings that the user gave, trusted code objects, the dispatch's own listing, and doubted code objects.
 * In a portable copy, the answers that the original gave take the place of them all.
 * Its functions are safe on the threads of the dispatch's engines. */
#ifndef GPU_CAPTURE_DISPATCH_CODE_H
#define GPU_CAPTURE_DISPATCH_CODE_H

#include "gpu/capture/candidates.h"

/* An instruction of a function; `index` may also be its end. */
struct att_place {
    const struct amdgpu_function *function;
    uint32_t index;
};

static inline struct amdgpu_facts att_place_facts(struct att_place place)
{
    return place.function->steps[place.index].facts;
}

static inline uint32_t att_place_instruction(struct att_place place)
{
    return place.function->info.first_instruction + place.index;
}

enum att_purpose {
    ATT_WAVE_START, /* it must be the entry of a function */
    ATT_JUMP_TARGET,
    ATT_WALK_ON, /* only our walk leads there, so finding nothing says nothing about the code */
};

struct att_query {
    struct att_pc pc;
    enum att_purpose purpose;
    enum amdgpu_isa isa;
    const struct att_load *load; /* of that code object; NULL if not known */
};

/* Set the search's library and capture, and `record`. Zero the rest. */
struct att_code {
    struct att_search search;
    bool results_sought;
    struct att_answers *record; /* gets all that is found, for a portable copy; may be NULL */
    struct map recorded;        /* the questions that it has got */

    /* What came of it, for the summary: */
    struct warnings warnings;
    ARRAY(const char *) files_used;
    const struct amdgpu_chip *chip;
    bool load_guessed;
    bool code_missing;
};

/* The place's function is NULL if no source has it; a warning then says why. */
struct att_place att_code_find(struct att_code *code, const struct att_query *query);

/* The demangled name of the kernel that starts there, else its address as text. It needs no LLVM.
 * NULL when memory runs out. */
const char *att_code_kernel_name(struct att_code *code, const struct att_query *query);

/* For a GPU address that the trace does not explain. `may_guess` says that a wave started there and that the trace
 * has no load packets, so it can be taken for the entry of the only kernel at hand. */
bool att_code_find_load(struct att_code *code, uint64_t address, bool may_guess, struct att_load *load);

/* The dispatch's code.json or stats CSV; empty if it has neither. */
const struct att_listing *att_code_own_listing(struct att_code *code);

/* The chip's name, or "". */
const char *att_code_chip_name(struct att_code *code, enum amdgpu_isa isa);

/* Which GPU of the machine ran the dispatch, from the results file; 0 if that is not known. */
uint64_t att_code_gpu_node(struct att_code *code);

void att_code_free(struct att_code *code);

#endif
