#include "gpu/analysis/costliest.h"

#include "gpu/analysis/run.h"

/* Without the stall of a wait, whose links know its causes. */
static int64_t cycles_of_cause(const struct gpu_row *row, enum gpu_cause cause)
{
    if (cause == CAUSE_BRANCH)
        return row->cost.after_branch;
    if (cause == CAUSE_GAP)
        return row->cost.gap.cycles - row->cost.after_branch;
    int64_t cycles = 0;
    if (row->kind != KIND_WAIT && gpu_stall_causes[row->kind] == cause)
        cycles += row->cost.stall.cycles;
    if (gpu_issue_causes[row->kind] == cause)
        cycles += row->cost.issue.cycles;
    return cycles;
}

static bool is_within(const struct gpu_explanation *explanation, uint32_t index, struct gpu_within within)
{
    const struct gpu_row *row = &explanation->rows.items[index];
    if (within.loop == GPU_NONE)
        return within.phase == PHASE_COUNT || gpu_phase_of(row) == within.phase;
    return within.is_innermost ? row->loop == within.loop : gpu_loop_holds(explanation, within.loop, index);
}

struct gpu_costliest gpu_costliest_of_cause(const struct gpu_explanation *explanation, enum gpu_cause cause)
{
    return gpu_costliest_within(explanation, cause, (struct gpu_within){.loop = GPU_NONE, .phase = PHASE_COUNT});
}

struct gpu_costliest gpu_costliest_within(const struct gpu_explanation *explanation, enum gpu_cause cause,
                                          struct gpu_within within)
{
    struct gpu_costliest costliest = {.row = GPU_NONE};
    if (cause == CAUSE_LAUNCH)
        costliest.place = explanation->longest_launch;
    if (cause == CAUSE_EXIT)
        costliest.place = explanation->longest_exit;
    int64_t most = place_cycles(costliest.place);
    for (uint32_t i = 0; i < explanation->rows.count; i++) {
        const struct gpu_row *row = &explanation->rows.items[i];
        int64_t cycles = cycles_of_cause(row, cause);
        if (cycles > most && is_within(explanation, i, within)) {
            most = cycles;
            costliest = (struct gpu_costliest){i, row->worst};
        }
    }
    for (size_t i = 0; i < explanation->links.count; i++) {
        const struct gpu_link *link = &explanation->links.items[i];
        if (link->cause == cause && link->stall.cycles > most && is_within(explanation, link->waiter, within)) {
            most = link->stall.cycles;
            costliest = (struct gpu_costliest){link->waiter, link->worst};
        }
    }
    return costliest;
}
