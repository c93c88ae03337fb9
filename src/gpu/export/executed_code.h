/* The functions that ran, as a listing: a row for each function, followed by one for each of its instructions. */
#ifndef GPU_EXPORT_EXECUTED_CODE_H
#define GPU_EXPORT_EXECUTED_CODE_H

#include "gpu/analysis/wait_replay.h"
#include "gpu/read/trace.h"

struct code_row {
    const tks_gpu_instruction *instruction;
    uint32_t number;
    struct wait_use_cache counters;
    tks_gpu_totals totals;
    uint32_t name, source; /* the exporter's own; 0 at first */
};

struct executed_function {
    const struct amdgpu_function *code;
    uint32_t number; /* of its own row */
    struct code_row rows[];
};

/* Zeroed is empty. */
struct executed_code {
    ARRAY(struct executed_function *) functions; /* in the order in which they first ran */
    uint32_t row_count;

    struct map by_first_instruction;
    struct executed_function *latest; /* spares most look-ups */
};

/* The instruction's function, which is added if it is new. NULL when memory runs out. */
struct executed_function *executed_code_function(struct executed_code *code, tks_trace *trace, uint32_t instruction);

/* Likewise, the instruction's row. */
static inline struct code_row *executed_code_row(struct executed_code *code, tks_trace *trace, uint32_t instruction)
{
    struct executed_function *function = code->latest;
    if (!function || instruction - function->code->info.first_instruction >= function->code->info.instruction_count)
        function = executed_code_function(code, trace, instruction);
    if (!function)
        return NULL;
    return &function->rows[instruction - function->code->info.first_instruction];
}

/* The function that holds this address, or NULL. */
const tks_gpu_function *executed_code_function_at(const struct executed_code *code, uint64_t code_object,
                                                  uint64_t address);

/* Leaves it empty. */
void executed_code_free(struct executed_code *code);

#endif
