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

struct gpu_costliest gpu_costliest_of_cause(const struct gpu_explanation *explanation, enum gpu_cause cause)
{
    struct gpu_costliest costliest = {.row = GPU_NONE};
    if (cause == CAUSE_LAUNCH || cause == CAUSE_EXIT) {
        costliest.place = cause == CAUSE_LAUNCH ? explanation->longest_launch : explanation->longest_exit;
        return costliest;
    }
    int64_t most = 0;
    for (uint32_t i = 0; i < explanation->rows.count; i++) {
        const struct gpu_row *row = &explanation->rows.items[i];
        int64_t cycles = cycles_of_cause(row, cause);
        if (cycles > most) {
            most = cycles;
            costliest = (struct gpu_costliest){i, row->worst};
        }
    }
    for (size_t i = 0; i < explanation->links.count; i++) {
        const struct gpu_link *link = &explanation->links.items[i];
        if (link->cause == cause && link->stall.cycles > most) {
            most = link->stall.cycles;
            costliest = (struct gpu_costliest){link->waiter, link->worst};
        }
    }
    return costliest;
}
