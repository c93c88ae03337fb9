#include "gpu/code/program.h"

#include "base/text.h"
#include "text/demangle.h"

#include <errno.h>

enum { MAX_INSTRUCTIONS = 1 << 30 };

const char *amdgpu_program_text(struct amdgpu_program *program, const char *text)
{
    size_t length = strlen(text);
    struct map_entry *entry = map_put(&program->texts, text, length);
    if (!entry)
        return NULL;
    if (entry->value)
        return entry->value;
    entry->value = arena_text(&program->arena, text, length);
    if (entry->value)
        text_clean(entry->value, length);
    return entry->value;
}

const char *amdgpu_program_demangle(struct amdgpu_program *program, const char *symbol)
{
    errno = 0;
    char *demangled = demangle(symbol);
    if (!demangled && errno == ENOMEM)
        return NULL;
    const char *name = amdgpu_program_text(program, demangled ? demangled : symbol);
    free(demangled);
    return name;
}

const tks_source_frame *amdgpu_program_frame(struct amdgpu_program *program, const char *file, int64_t line,
                                             const char *function, const tks_source_frame *caller)
{
    tks_source_frame frame = {amdgpu_program_text(program, file), line, amdgpu_program_text(program, function), caller};
    struct map_entry *entry = frame.file && frame.function ? map_put(&program->frames, &frame, sizeof frame) : NULL;
    return entry ? entry->key : NULL;
}

uint32_t amdgpu_function_find(const struct amdgpu_function *function, uint64_t address)
{
    size_t count = function->info.instruction_count, found;
    PARTITION_POINT(found, count, i, function->instructions[i].address < address);
    return found < count && function->instructions[found].address == address ? (uint32_t)found : TKS_NO_INSTRUCTION;
}

int amdgpu_function_order(const struct amdgpu_function *a, const struct amdgpu_function *b)
{
    int order = COMPARE(a->info.code_object, b->info.code_object);
    order = order ? order : COMPARE(a->info.address, b->info.address);
    order = order ? order : strcmp(a->info.symbol, b->info.symbol);
    order = order ? order : COMPARE(a->info.instruction_count, b->info.instruction_count);
    for (uint32_t i = 0; !order && i < a->info.instruction_count; i++)
        order = strcmp(a->instructions[i].text, b->instructions[i].text);
    return order;
}

static void make_steps(struct amdgpu_function *function)
{
    for (uint32_t i = 0; i < function->info.instruction_count; i++) {
        tks_gpu_instruction *instruction = &function->instructions[i];
        struct amdgpu_step *step = &function->steps[i];
        instruction->function = &function->info;
        *step = (struct amdgpu_step){amdgpu_classify(instruction->text), TKS_NO_INSTRUCTION};
        uint64_t target;
        if (step->facts.class == AMDGPU_BRANCH &&
            amdgpu_branch_target(instruction->text, instruction->address, &target))
            step->target = amdgpu_function_find(function, target);
    }
}

static struct amdgpu_function *new_function(struct amdgpu_program *program, uint64_t code_object, const char *symbol,
                                            const amdgpu_instructions *instructions)
{
    size_t count = instructions->count;
    struct amdgpu_function function = {
        .info = {.symbol = amdgpu_program_text(program, symbol),
                 .name = amdgpu_program_demangle(program, symbol),
                 .code_object = code_object,
                 .address = instructions->items[0].address,
                 .first_instruction = program->instruction_count,
                 .instruction_count = (uint32_t)count},
        .end = ARRAY_LAST(instructions)->address + ARRAY_LAST(instructions)->size,
        .instructions = arena_copy(&program->arena, instructions->items, count * sizeof(tks_gpu_instruction)),
        .steps = arena_alloc(&program->arena, (count + 1) * sizeof(struct amdgpu_step)),
    };
    if (!function.info.symbol || !function.info.name || !function.instructions || !function.steps)
        return NULL;
    if (count > MAX_INSTRUCTIONS - program->instruction_count)
        return NULL;
    struct amdgpu_function *kept = arena_copy(&program->arena, &function, sizeof function);
    if (!kept || !ARRAY_PUSH(&program->functions, kept))
        return NULL;
    make_steps(kept);
    program->instruction_count += (uint32_t)count;
    return kept;
}

static bool same_instructions(const struct amdgpu_function *function, const amdgpu_instructions *instructions)
{
    for (size_t i = 0; i < instructions->count; i++) {
        const tks_gpu_instruction *a = &function->instructions[i], *b = &instructions->items[i];
        if (a->address != b->address || a->text != b->text || a->source != b->source)
            return false;
    }
    return true;
}

const struct amdgpu_function *amdgpu_program_add(struct amdgpu_program *program, uint64_t code_object,
                                                 const char *symbol, const amdgpu_instructions *instructions)
{
    uint64_t hash = 0;
    for (size_t i = 0; i < instructions->count; i++) {
        const tks_gpu_instruction *instruction = &instructions->items[i];
        uint64_t fields[] = {instruction->address, (uintptr_t)instruction->text, (uintptr_t)instruction->source};
        hash = hash_bytes(hash, fields, sizeof fields);
    }
    uint64_t key[] = {code_object, (uintptr_t)amdgpu_program_text(program, symbol), instructions->count, hash};
    struct map_entry *entry = map_put(&program->by_content, key, sizeof key);
    if (!entry)
        return NULL;
    if (!entry->value || !same_instructions(entry->value, instructions))
        entry->value = new_function(program, code_object, symbol, instructions);
    return entry->value;
}

const struct amdgpu_function *amdgpu_program_function_of(const struct amdgpu_program *program, uint32_t instruction)
{
    if (instruction >= program->instruction_count)
        return NULL;
    size_t after;
    PARTITION_POINT(after, program->functions.count, i,
                    program->functions.items[i]->info.first_instruction <= instruction);
    return program->functions.items[after - 1];
}

void amdgpu_program_free(struct amdgpu_program *program)
{
    free(program->functions.items);
    map_free(&program->texts);
    map_free(&program->frames);
    map_free(&program->by_content);
    arena_free(&program->arena);
    *program = (struct amdgpu_program){0};
}
