#include "gpu/code/registers/graph.h"

#include "base/text.h"
#include "gpu/code/operands.h"

/* A compiler's long branch has at most so many instructions before its jump. */
enum { LONG_BRANCH_REACH = 8 };

/* Where a wave can go after one instruction. */
struct exits {
    uint32_t target; /* TKS_NO_INSTRUCTION if there is none in the function */
    bool falls_through, leaves;
};

static bool same_first_register(const struct amdgpu_effects *a, const struct amdgpu_effects *b)
{
    return a->named_count > 0 && b->named_count > 0 && a->operands[0].first == b->operands[0].first;
}

/* A branch too far for 16 bits reads the PC, adds a constant to it and jumps there. */
static uint32_t long_branch_target(const struct amdgpu_graph *graph, uint32_t jump)
{
    bool has_distance = false;
    int32_t distance = 0;
    for (uint32_t at = jump; at-- > jump - MIN(jump, LONG_BRANCH_REACH);) {
        const tks_gpu_instruction *instruction = &graph->function->instructions[at];
        const struct amdgpu_effects *effects = graph->effects[at];
        if (graph->function->steps[at].facts.class == AMDGPU_BRANCH)
            break;
        if (!same_first_register(effects, graph->effects[jump]))
            continue;
        if (has_distance && amdgpu_starts_with_any(instruction->text, "s_getpc|s_get_pc"))
            return amdgpu_function_find(graph->function, instruction->address + 4 + (uint64_t)(int64_t)distance);
        bool adds_constant = amdgpu_starts_with_any(instruction->text, "s_add_u32 |s_add_co_u32 ") &&
                             effects->named_count == 2 && effects->operands[1].first == effects->operands[0].first;
        if (has_distance || !adds_constant)
            break;
        distance = (int32_t)strtoll(strrchr(instruction->text, ' '), NULL, 0);
        has_distance = true;
    }
    return TKS_NO_INSTRUCTION;
}

static struct exits exits_of(const struct amdgpu_graph *graph, uint32_t index)
{
    const struct amdgpu_step *step = &graph->function->steps[index];
    const char *text = graph->function->instructions[index].text;
    if (step->facts.class == AMDGPU_BRANCH)
        return (struct exits){step->target, !text_starts(text, "s_branch"), step->target == TKS_NO_INSTRUCTION};
    if ((step->facts.flags & AMDGPU_ENDS_WAVE) || text_starts(text, "s_code_end"))
        return (struct exits){TKS_NO_INSTRUCTION, false, false};
    if (step->facts.class == AMDGPU_SALU && amdgpu_starts_with_any(text, "s_setpc|s_set_pc|s_add_pc|s_rfe")) {
        uint32_t target = long_branch_target(graph, index);
        return (struct exits){target, false, target == TKS_NO_INSTRUCTION};
    }
    return (struct exits){TKS_NO_INSTRUCTION, true, false};
}

/* Equal texts are one pointer, and are read once. */
static bool find_effects(struct amdgpu_graph *graph, struct arena *arena)
{
    struct map first_with_text = {0};
    bool ok = true;
    for (uint32_t i = 0; ok && i < graph->function->info.instruction_count; i++) {
        const char *text = graph->function->instructions[i].text;
        uint32_t *first = map_index(&first_with_text, &text, sizeof text);
        if (first) {
            *first = MIN(*first, i);
            graph->effects[i] = *first < i ? graph->effects[*first] : amdgpu_effects_of(arena, graph->lanes, text);
        }
        ok = graph->effects[i] != NULL;
    }
    map_free(&first_with_text);
    return ok;
}

static bool cut_into_blocks(struct amdgpu_graph *graph, struct arena *arena)
{
    uint32_t count = graph->function->info.instruction_count;
    bool *starts_block = calloc((size_t)count + 1, sizeof *starts_block);
    if (!starts_block)
        return false;
    starts_block[count] = true;
    for (uint32_t i = 0; i < count; i++) {
        struct exits exits = exits_of(graph, i);
        if (exits.target != TKS_NO_INSTRUCTION)
            starts_block[exits.target] = true;
        starts_block[i + 1] |= exits.target != TKS_NO_INSTRUCTION || exits.leaves || !exits.falls_through;
    }
    for (uint32_t end = 1; end <= count; end++)
        graph->block_count += starts_block[end];
    graph->blocks = arena_alloc(arena, graph->block_count * sizeof *graph->blocks);
    for (uint32_t first = 0, end = 1, block = 0; graph->blocks && end <= count; end++) {
        if (!starts_block[end])
            continue;
        graph->blocks[block++] = (struct amdgpu_block){.first = first, .end = end};
        first = end;
    }
    free(starts_block);
    return graph->blocks != NULL;
}

static void find_successors(struct amdgpu_graph *graph, uint32_t index)
{
    struct amdgpu_block *block = &graph->blocks[index];
    const char *last = graph->function->instructions[block->end - 1].text;
    struct exits exits = exits_of(graph, block->end - 1);
    bool is_last = index + 1 == graph->block_count;
    block->successors[AMDGPU_FALLS_THROUGH] = exits.falls_through && !is_last ? index + 1 : AMDGPU_NO_BLOCK;
    block->successors[AMDGPU_BRANCHES] =
        exits.target != TKS_NO_INSTRUCTION ? amdgpu_block_of(graph, exits.target) : AMDGPU_NO_BLOCK;
    block->has_no_lanes[AMDGPU_FALLS_THROUGH] = text_starts(last, "s_cbranch_execnz");
    block->has_no_lanes[AMDGPU_BRANCHES] = text_starts(last, "s_cbranch_execz");
    block->leaves = exits.leaves || (exits.falls_through && is_last);
}

static void list_predecessors(struct amdgpu_graph *graph)
{
    struct amdgpu_block *blocks = graph->blocks;
    for (uint32_t i = 0; i < graph->block_count; i++)
        for (int edge = 0; edge < AMDGPU_EDGE_COUNT; edge++)
            if (blocks[i].successors[edge] != AMDGPU_NO_BLOCK)
                blocks[blocks[i].successors[edge]].predecessor_count++;
    for (uint32_t i = 0, listed = 0; i < graph->block_count; i++) {
        blocks[i].first_predecessor = listed;
        listed += blocks[i].predecessor_count;
        blocks[i].predecessor_count = 0;
    }
    for (uint32_t i = 0; i < graph->block_count; i++) {
        for (int edge = 0; edge < AMDGPU_EDGE_COUNT; edge++) {
            if (blocks[i].successors[edge] == AMDGPU_NO_BLOCK)
                continue;
            struct amdgpu_block *next = &blocks[blocks[i].successors[edge]];
            graph->predecessors[next->first_predecessor + next->predecessor_count++] = i;
        }
    }
}

bool amdgpu_graph_build(struct amdgpu_graph *graph, struct arena *arena, const struct amdgpu_function *function,
                        unsigned lanes)
{
    *graph = (struct amdgpu_graph){.function = function, .lanes = lanes};
    graph->effects = arena_alloc(arena, function->info.instruction_count * sizeof(const struct amdgpu_effects *));
    if (!graph->effects || !find_effects(graph, arena) || !cut_into_blocks(graph, arena))
        return false;
    graph->predecessors = arena_alloc(arena, sizeof *graph->predecessors * graph->block_count * AMDGPU_EDGE_COUNT);
    if (!graph->predecessors)
        return false;
    for (uint32_t i = 0; i < graph->block_count; i++)
        find_successors(graph, i);
    list_predecessors(graph);
    return true;
}

uint32_t amdgpu_block_of(const struct amdgpu_graph *graph, uint32_t instruction)
{
    size_t found;
    PARTITION_POINT(found, graph->block_count, i, graph->blocks[i].end <= instruction);
    return (uint32_t)found;
}

static bool may_write_exec(const struct amdgpu_effects *effects)
{
    for (size_t i = 0; i < effects->count; i++)
        if (effects->operands[i].written && effects->operands[i].first >= AMDGPU_EXEC)
            return true;
    return effects->doubts != 0;
}

uint32_t amdgpu_same_exec_since(const struct amdgpu_graph *graph, uint32_t instruction)
{
    uint32_t first = graph->blocks[amdgpu_block_of(graph, instruction)].first;
    while (instruction > first && !may_write_exec(graph->effects[instruction - 1]))
        instruction--;
    return instruction;
}

unsigned amdgpu_lanes_by_code(enum amdgpu_isa isa, const struct amdgpu_function *function)
{
    if (isa == AMDGPU_GFX9)
        return 64;
    for (uint32_t i = 0; i < function->info.instruction_count; i++) {
        const char *text = function->instructions[i].text;
        if (amdgpu_mnemonic_has(text, "_saveexec"))
            return amdgpu_mnemonic_has(text, "_b64") ? 64 : 32;
        const char *result = text + strcspn(text, " ");
        if (text_starts(text, "v_cmp_"))
            return amdgpu_starts_with_any(result, " vcc,| s[") ? 64 : 32;
    }
    return 0;
}
