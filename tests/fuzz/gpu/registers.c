/* Lines of instruction text as one function: its live registers, its values' paths, and each line's explanation. */
#include "gpu/code/help/help.h"
#include "gpu/code/registers/value.h"

#include <string.h>

enum { MAX_LINES = 200, INSTRUCTION_BYTES = 4 };

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static const struct amdgpu_function *add_function(struct amdgpu_program *program, const uint8_t *data, size_t size)
{
    amdgpu_instructions instructions = {0};
    char *text = arena_text(&program->arena, (const char *)data, size), *rest = NULL;
    for (char *line = text ? strtok_r(text, "\n", &rest) : NULL; line; line = strtok_r(NULL, "\n", &rest)) {
        tks_gpu_instruction instruction = {.address = INSTRUCTION_BYTES * instructions.count,
                                           .text = amdgpu_program_text(program, line),
                                           .size = INSTRUCTION_BYTES};
        if (instructions.count == MAX_LINES || !instruction.text || !ARRAY_PUSH(&instructions, instruction))
            break;
    }
    const struct amdgpu_function *function =
        instructions.count ? amdgpu_program_add(program, 1, "kernel", &instructions) : NULL;
    free(instructions.items);
    return function;
}

static void explain(struct amdgpu_target target, const char *text)
{
    struct out out = {0};
    amdgpu_write_purpose(&out, text);
    amdgpu_write_operand_notes(&out, target.isa, text);
    amdgpu_write_counters(&out, target.isa, text);
    amdgpu_write_cycles(&out, target, text);
    out_text(&out, amdgpu_pipe_of(target.isa, text));
    out_free(&out);
}

/* The count of a row and its set are worked out apart, and must agree. */
static void check_row(const struct amdgpu_liveness *liveness, uint32_t instruction)
{
    const struct amdgpu_live_row *row = &liveness->rows[instruction];
    if (!row->is_known)
        return;
    struct amdgpu_register_set live = amdgpu_live_before(liveness, instruction);
    if (amdgpu_set_count(&live, AMDGPU_V0, AMDGPU_A0) != row->vector ||
        amdgpu_set_count(&live, AMDGPU_S0, AMDGPU_VCC) != row->scalar)
        abort();
    struct out out = {0};
    amdgpu_set_write(&out, &live, AMDGPU_V0, AMDGPU_REGISTER_COUNT);
    out_free(&out);
}

static void follow_operands(const struct amdgpu_liveness *liveness, uint32_t instruction)
{
    const struct amdgpu_effects *effects = liveness->graph->effects[instruction];
    for (size_t i = 0; i < effects->count; i++) {
        const struct amdgpu_operand *operand = &effects->operands[i];
        struct amdgpu_value_search search = {.first = operand->first, .backwards = !operand->written};
        struct amdgpu_value_path path = {.open = amdgpu_parts_read(operand) | amdgpu_parts_written(operand)};
        amdgpu_value_follow_graph(&search, path, liveness, instruction, 0);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    /* The input's size picks the target. */
    struct amdgpu_target target = {(enum amdgpu_isa)(size % AMDGPU_ISA_COUNT), NULL, size % 5 ? 64 : 32};
    struct amdgpu_program program = {0};
    const struct amdgpu_function *function = add_function(&program, data, size);
    struct amdgpu_graph graph;
    struct amdgpu_liveness liveness;
    bool ok = function && amdgpu_graph_build(&graph, &program.arena, function, target.lanes);
    ok = ok && amdgpu_liveness_solve(&liveness, &program.arena, &graph, size % 7 > 0);
    for (uint32_t i = 0; ok && i < function->info.instruction_count; i++) {
        explain(target, function->instructions[i].text);
        check_row(&liveness, i);
        follow_operands(&liveness, i);
    }
    amdgpu_program_free(&program);
    return 0;
}
