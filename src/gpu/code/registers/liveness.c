#include "gpu/code/registers/liveness.h"

#include "gpu/code/registers/history.h"
#include "gpu/code/registers/needs.h"

#include <string.h>

/* Real code settles in a few passes: about as many as its loops are deep. */
enum { MAX_PASSES = 64, FREE_STEPS = 1 << 20 };
/* A launch puts the work-item's id in at most so many vector registers. */
enum { ID_REGISTERS = 3 };

/* What was written before an instruction that writes something new. */
struct first_write {
    uint32_t instruction;
    struct amdgpu_register_set written;
};

struct solver {
    struct amdgpu_liveness *liveness;
    const struct amdgpu_graph *graph;
    struct arena *arena;
    bool *is_due; /* of each block */
    int64_t steps_left;
    ARRAY(struct first_write) first_writes;
};

/* Whether to work on the block now. Passing over one costs a step, so that the budget bounds that too. */
static bool take_block(struct solver *solver, uint32_t index)
{
    const struct amdgpu_block *block = &solver->graph->blocks[index];
    bool is_due = solver->is_due[index];
    solver->is_due[index] = false;
    solver->steps_left -= is_due ? block->end - block->first : 1;
    return is_due;
}

/* Returns whether a block has become due. */
static bool pass_history_on(struct solver *solver, uint32_t index)
{
    const struct amdgpu_block *block = &solver->graph->blocks[index];
    struct amdgpu_history history = solver->liveness->histories[index];
    for (uint32_t i = block->first; i < block->end; i++) {
        solver->liveness->rows[i].all_lanes_are_on = amdgpu_all_lanes_are_on(&history, solver->graph->lanes);
        amdgpu_history_step(&history, solver->graph->effects[i]);
    }
    bool is_unsettled = false;
    for (int edge = 0; edge < AMDGPU_EDGE_COUNT; edge++) {
        uint32_t next = block->successors[edge];
        if (next != AMDGPU_NO_BLOCK && amdgpu_history_join(&solver->liveness->histories[next], &history))
            is_unsettled = solver->is_due[next] = true;
    }
    return is_unsettled;
}

static void settle_histories(struct solver *solver)
{
    for (bool is_unsettled = true; is_unsettled && solver->steps_left > 0;) {
        is_unsettled = false;
        for (uint32_t i = 0; i < solver->graph->block_count; i++)
            if (take_block(solver, i))
                is_unsettled |= pass_history_on(solver, i);
    }
}

static void solve_forwards(struct solver *solver)
{
    bool is_kernel = solver->liveness->is_kernel;
    struct amdgpu_history *histories = solver->liveness->histories;
    histories[0] = is_kernel ? amdgpu_history_at_launch() : amdgpu_history_unknown();
    solver->is_due[0] = true;
    settle_histories(solver);

    /* Any other block may be where a computed jump or a call lands, or where other code enters. */
    bool has_other_entries = !is_kernel;
    for (uint32_t i = 0; i < solver->graph->block_count; i++)
        has_other_entries |= histories[i].is_reached && solver->graph->blocks[i].leaves;
    for (uint32_t i = 0; i < solver->graph->function->info.instruction_count; i++)
        has_other_entries |= (solver->graph->effects[i]->doubts & AMDGPU_DOUBT_CALL) != 0;
    for (uint32_t i = 0; has_other_entries && i < solver->graph->block_count; i++) {
        if (!histories[i].is_reached) {
            histories[i] = amdgpu_history_unknown();
            solver->is_due[i] = true;
        }
    }
    settle_histories(solver);
}

static void find_needs_after(const struct amdgpu_liveness *liveness, uint32_t index, struct amdgpu_needs *needs)
{
    const struct amdgpu_block *block = &liveness->graph->blocks[index];
    amdgpu_needs_clear(needs);
    needs->doubts = block->leaves ? AMDGPU_DOUBT_JUMP : 0;
    for (int edge = 0; edge < AMDGPU_EDGE_COUNT; edge++) {
        uint32_t next = block->successors[edge];
        if (next != AMDGPU_NO_BLOCK && liveness->needs[next])
            amdgpu_needs_join(needs, liveness->needs[next], block->has_no_lanes[edge]);
    }
}

static void step_back(const struct amdgpu_liveness *liveness, uint32_t instruction, struct amdgpu_needs *needs)
{
    amdgpu_needs_step_back(needs, liveness->graph->effects[instruction], liveness->rows[instruction].all_lanes_are_on);
}

static void find_needs_before(const struct amdgpu_liveness *liveness, uint32_t block, uint32_t instruction,
                              struct amdgpu_needs *needs)
{
    find_needs_after(liveness, block, needs);
    for (uint32_t i = liveness->graph->blocks[block].end; i-- > instruction;)
        step_back(liveness, i, needs);
}

/* Returns whether the block's needs grew. Where memory runs out, the arena says so. */
static bool update_needs(struct solver *solver, uint32_t index)
{
    struct amdgpu_needs **kept = &solver->liveness->needs[index];
    struct amdgpu_needs found, joined;
    find_needs_before(solver->liveness, index, solver->graph->blocks[index].first, &found);
    amdgpu_needs_clear(&joined);
    if (*kept)
        memcpy(&joined, *kept, amdgpu_needs_size(*kept));
    if (!amdgpu_needs_join(&joined, &found, false))
        return false;
    if (*kept && (*kept)->count == joined.count)
        memcpy(*kept, &joined, amdgpu_needs_size(&joined));
    else
        *kept = arena_copy(solver->arena, &joined, amdgpu_needs_size(&joined));
    solver->steps_left -= (int64_t)joined.count;
    return true;
}

static void solve_backwards(struct solver *solver)
{
    const struct amdgpu_graph *graph = solver->graph;
    memset(solver->is_due, true, graph->block_count);
    for (bool is_unsettled = true; is_unsettled && solver->steps_left > 0 && !solver->arena->failed;) {
        is_unsettled = false;
        for (uint32_t i = graph->block_count; i-- > 0;) {
            if (!take_block(solver, i) || !update_needs(solver, i))
                continue;
            const struct amdgpu_block *block = &graph->blocks[i];
            for (uint32_t k = 0; k < block->predecessor_count; k++)
                is_unsettled = solver->is_due[graph->predecessors[block->first_predecessor + k]] = true;
        }
    }
}

/* A register that is only ever written in part looks needed from the entry on, though it holds nothing yet. */
static void find_initial(struct amdgpu_liveness *liveness)
{
    if (liveness->needs[0])
        liveness->initial = amdgpu_needed(liveness->needs[0], false);
    for (unsigned number = AMDGPU_V0 + ID_REGISTERS; liveness->is_kernel && number < AMDGPU_S0; number++) {
        if (amdgpu_set_has_any(&liveness->initial, number, AMDGPU_BOTH_HALVES))
            amdgpu_set_add(&liveness->unset, number, AMDGPU_BOTH_HALVES);
        amdgpu_set_remove(&liveness->initial, number, AMDGPU_BOTH_HALVES);
    }
}

static struct amdgpu_history history_at_start(const struct amdgpu_liveness *liveness, uint32_t block)
{
    struct amdgpu_history history = liveness->histories[block];
    amdgpu_set_join(&history.written, &liveness->initial);
    return history;
}

static bool spares_lanes(const struct amdgpu_needs *before, const struct amdgpu_effects *effects,
                         const struct amdgpu_register_set *written)
{
    struct amdgpu_register_set waiting = amdgpu_needed(before, true);
    amdgpu_set_intersect(&waiting, written);
    for (size_t i = 0; i < effects->count; i++)
        if (amdgpu_set_has_any(&waiting, effects->operands[i].first, amdgpu_parts_written(&effects->operands[i])))
            return true;
    return false;
}

/* `written` is from before the instruction, as `needs` is. */
static void fill_row(struct amdgpu_liveness *liveness, uint32_t instruction, const struct amdgpu_needs *needs,
                     const struct amdgpu_register_set *written)
{
    struct amdgpu_live_row *row = &liveness->rows[instruction];
    struct amdgpu_register_set live = amdgpu_needed(needs, false);
    amdgpu_set_intersect(&live, written);
    row->vector = (uint16_t)amdgpu_set_count(&live, AMDGPU_V0, AMDGPU_A0);
    row->accumulator = (uint16_t)amdgpu_set_count(&live, AMDGPU_A0, AMDGPU_S0);
    row->scalar = (uint16_t)amdgpu_set_count(&live, AMDGPU_S0, AMDGPU_VCC);
    row->doubts |= (uint8_t)needs->doubts;
    row->is_known = true;
    row->spares_lanes = !row->all_lanes_are_on && spares_lanes(needs, liveness->graph->effects[instruction], written);
}

static bool fill_rows(struct solver *solver, uint32_t index)
{
    struct amdgpu_liveness *liveness = solver->liveness;
    const struct amdgpu_block *block = &solver->graph->blocks[index];
    struct amdgpu_history history = history_at_start(liveness, index);
    solver->first_writes.count = 0;
    for (uint32_t i = block->first; i < block->end; i++) {
        struct first_write before = {i, history.written};
        if (amdgpu_history_step(&history, solver->graph->effects[i]) && !ARRAY_PUSH(&solver->first_writes, before))
            return false;
    }
    struct amdgpu_needs needs;
    find_needs_after(liveness, index, &needs);
    for (uint32_t i = block->end; i-- > block->first;) {
        if (solver->first_writes.count > 0 && ARRAY_LAST(&solver->first_writes)->instruction == i)
            history.written = solver->first_writes.items[--solver->first_writes.count].written;
        step_back(liveness, i, &needs);
        fill_row(liveness, i, &needs, &history.written);
    }
    return true;
}

/* A switch of banks also bears on the code after it. */
static void spread_bank_doubt(struct amdgpu_liveness *liveness)
{
    uint32_t count = liveness->graph->function->info.instruction_count;
    uint8_t doubt = 0;
    for (uint32_t i = 0; i < count; i++)
        doubt |= liveness->graph->effects[i]->doubts & AMDGPU_DOUBT_VECTOR_BANKS;
    for (uint32_t i = 0; i < count; i++)
        liveness->rows[i].doubts = doubt;
}

static bool solve(struct solver *solver)
{
    struct amdgpu_liveness *liveness = solver->liveness;
    spread_bank_doubt(liveness);
    solve_forwards(solver);
    solve_backwards(solver);
    if (solver->arena->failed)
        return false;
    liveness->is_solved = solver->steps_left > 0;
    if (!liveness->is_solved)
        return true;
    find_initial(liveness);
    for (uint32_t i = 0; i < solver->graph->block_count; i++)
        if (liveness->histories[i].is_reached && !fill_rows(solver, i))
            return false;
    return true;
}

bool amdgpu_liveness_solve(struct amdgpu_liveness *liveness, struct arena *arena, const struct amdgpu_graph *graph,
                           bool is_kernel)
{
    size_t count = graph->function->info.instruction_count;
    *liveness = (struct amdgpu_liveness){
        .graph = graph,
        .is_kernel = is_kernel,
        .rows = arena_alloc(arena, count * sizeof *liveness->rows),
        .histories = arena_alloc(arena, graph->block_count * sizeof *liveness->histories),
        .needs = arena_alloc(arena, graph->block_count * sizeof(struct amdgpu_needs *)),
    };
    struct solver solver = {.liveness = liveness,
                            .graph = graph,
                            .arena = arena,
                            .is_due = arena_alloc(arena, graph->block_count * sizeof(bool)),
                            .steps_left = FREE_STEPS + MAX_PASSES * (int64_t)count};
    bool ok = !arena->failed && solve(&solver);
    free(solver.first_writes.items);
    return ok;
}

struct amdgpu_register_set amdgpu_live_before(const struct amdgpu_liveness *liveness, uint32_t instruction)
{
    const struct amdgpu_graph *graph = liveness->graph;
    uint32_t block = amdgpu_block_of(graph, instruction);
    struct amdgpu_history history = history_at_start(liveness, block);
    for (uint32_t i = graph->blocks[block].first; i < instruction; i++)
        amdgpu_history_step(&history, graph->effects[i]);
    struct amdgpu_needs needs;
    find_needs_before(liveness, block, instruction, &needs);
    struct amdgpu_register_set live = amdgpu_needed(&needs, false);
    amdgpu_set_intersect(&live, &history.written);
    return live;
}
