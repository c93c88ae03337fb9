/* Following a value along every path of the control-flow graph, for code that left no record. */
#include "gpu/code/registers/value.h"

struct graph_search {
    struct amdgpu_value_search *search;
    const struct amdgpu_liveness *liveness;
    size_t first_row;
    struct arrivals {
        amdgpu_parts all, new;
    } * arrivals;        /* of each block. A part enters one once, which bounds the search */
    ARRAY(uint32_t) due; /* the blocks with new parts, in the order of their arrival */
};

static bool arrive(struct graph_search *state, uint32_t block, amdgpu_parts parts)
{
    struct arrivals *arrivals = &state->arrivals[block];
    bool is_due = arrivals->new != 0;
    arrivals->new |= parts & ~arrivals->all;
    arrivals->all |= parts;
    return is_due || !arrivals->new || ARRAY_PUSH(&state->due, block);
}

static bool leave_forwards(struct graph_search *state, uint32_t index, amdgpu_parts parts)
{
    const struct amdgpu_block *block = &state->liveness->graph->blocks[index];
    if (block->leaves)
        state->search->ends[AMDGPU_END_OF_CODE] |= parts;
    if (state->liveness->graph->function->steps[block->end - 1].facts.flags & AMDGPU_ENDS_WAVE)
        state->search->ends[AMDGPU_END_OF_WAVE] |= parts;
    for (int edge = 0; edge < AMDGPU_EDGE_COUNT; edge++)
        if (block->successors[edge] != AMDGPU_NO_BLOCK && !arrive(state, block->successors[edge], parts))
            return false;
    return true;
}

static bool leave_backwards(struct graph_search *state, uint32_t index, amdgpu_parts parts)
{
    const struct amdgpu_liveness *liveness = state->liveness;
    const struct amdgpu_block *block = &liveness->graph->blocks[index];
    if (index == 0 && liveness->is_kernel)
        state->search->ends[AMDGPU_END_OF_WAVE] |= parts;
    else if (index == 0 || (block->predecessor_count == 0 && liveness->rows[block->first].is_known))
        state->search->ends[AMDGPU_END_OF_CODE] |= parts;
    for (uint32_t i = 0; i < block->predecessor_count; i++)
        if (!arrive(state, liveness->graph->predecessors[block->first_predecessor + i], parts))
            return false;
    return true;
}

/* Passes the block's instructions from `first` to before `end`, in the search's direction, and leaves the block. */
static bool cross(struct graph_search *state, uint32_t block, uint32_t first, uint32_t end, amdgpu_parts parts)
{
    struct amdgpu_value_path path = {parts, parts};
    for (uint32_t done = 0; done < end - first && path.open; done++) {
        uint32_t at = state->search->backwards ? end - 1 - done : first + done;
        amdgpu_value_pass(state->search, &path,
                          (struct amdgpu_value_step){state->liveness, at, .row = state->first_row + at});
    }
    return state->search->backwards ? leave_backwards(state, block, path.open)
                                    : leave_forwards(state, block, path.open);
}

bool amdgpu_value_follow_graph(struct amdgpu_value_search *search, struct amdgpu_value_path path,
                               const struct amdgpu_liveness *liveness, uint32_t origin, size_t first_row)
{
    const struct amdgpu_block *blocks = liveness->graph->blocks;
    struct graph_search state = {search, liveness, first_row,
                                 .arrivals = calloc(liveness->graph->block_count, sizeof *state.arrivals)};
    if (!state.arrivals)
        return false;
    uint32_t block = amdgpu_block_of(liveness->graph, origin);
    bool ok = search->backwards ? cross(&state, block, blocks[block].first, origin, path.open)
                                : cross(&state, block, origin + 1, blocks[block].end, path.open);
    for (size_t next = 0; ok && next < state.due.count; next++) {
        block = state.due.items[next];
        amdgpu_parts parts = state.arrivals[block].new;
        state.arrivals[block].new = 0;
        ok = cross(&state, block, blocks[block].first, blocks[block].end, parts);
    }
    free(state.arrivals);
    free(state.due.items);
    return ok;
}
