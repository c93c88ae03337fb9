#include "gpu/export/executed_code.h"

static struct executed_function *add_function(struct executed_code *code, const struct amdgpu_function *function)
{
    uint32_t count = function->info.instruction_count;
    struct executed_function *added = malloc(sizeof *added + count * sizeof(struct code_row));
    if (!added || !ARRAY_PUSH(&code->functions, added)) {
        free(added);
        return NULL;
    }
    added->code = function;
    added->number = code->row_count++;
    for (uint32_t i = 0; i < count; i++)
        added->rows[i] = (struct code_row){.instruction = &function->instructions[i], .number = code->row_count++};
    return added;
}

struct executed_function *executed_code_function(struct executed_code *code, tks_trace *trace, uint32_t instruction)
{
    const struct amdgpu_function *function = att_reader_function_of(gpu_reader(trace), instruction);
    struct map_entry *entry = map_put(&code->by_first_instruction, &function->info.first_instruction, sizeof(uint32_t));
    if (!entry)
        return NULL;
    if (!entry->value)
        entry->value = add_function(code, function);
    code->latest = entry->value;
    return code->latest;
}

const tks_gpu_function *executed_code_function_at(const struct executed_code *code, uint64_t code_object,
                                                  uint64_t address)
{
    for (size_t i = 0; i < code->functions.count; i++) {
        const struct amdgpu_function *function = code->functions.items[i]->code;
        if (function->info.code_object == code_object && address >= function->info.address && address < function->end)
            return &function->info;
    }
    return NULL;
}

void executed_code_free(struct executed_code *code)
{
    for (size_t i = 0; i < code->functions.count; i++)
        free(code->functions.items[i]);
    free(code->functions.items);
    map_free(&code->by_first_instruction);
    *code = (struct executed_code){0};
}
