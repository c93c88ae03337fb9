#include "gpu/analysis/explanation.h"

#include "base/text.h"

#include <math.h>

const struct gpu_name gpu_causes[CAUSE_COUNT] = {
    [CAUSE_ISSUE_MATRIX] = {"issue_matrix", "issuing matrix instructions"},
    [CAUSE_ISSUE_VECTOR] = {"issue_vector", "issuing vector instructions"},
    [CAUSE_ISSUE_MEMORY] = {"issue_memory", "issuing memory and LDS instructions"},
    [CAUSE_ISSUE_SCALAR] = {"issue_scalar", "issuing scalar and control instructions"},
    [CAUSE_STALL_MATRIX] = {"stall_matrix", "stalled at a matrix instruction"},
    [CAUSE_STALL_VECTOR] = {"stall_vector", "stalled at a vector instruction"},
    [CAUSE_STALL_MEMORY] = {"stall_memory", "stalled at a memory instruction"},
    [CAUSE_STALL_LDS] = {"stall_lds", "stalled at an LDS instruction"},
    [CAUSE_STALL_SCALAR] = {"stall_scalar", "stalled at a scalar or control instruction"},
    [CAUSE_WAIT_MEMORY] = {"wait_memory", "waiting for vector memory"},
    [CAUSE_WAIT_LDS] = {"wait_lds", "waiting for LDS"},
    [CAUSE_WAIT_SCALAR] = {"wait_scalar", "waiting for scalar memory"},
    [CAUSE_WAIT_OTHER] = {"wait_other", "waiting, for something else or unknown"},
    [CAUSE_BARRIER] = {"barrier", "waiting at a barrier"},
    [CAUSE_NOP] = {"nop", "in s_nop"},
    [CAUSE_SLEEP] = {"sleep", "in s_sleep"},
    [CAUSE_BRANCH] = {"branch", "in a gap after a branch"},
    [CAUSE_GAP] = {"gap", "in a gap between instructions"},
    [CAUSE_LAUNCH] = {"launch", "before the first instruction"},
    [CAUSE_EXIT] = {"exit", "ending"},
};

const struct gpu_name gpu_phases[PHASE_COUNT] = {
    [PHASE_PROLOGUE] = {"prologue", "prologue"},         [PHASE_LOOP] = {"loops", "loops"},
    [PHASE_BETWEEN] = {"between", "between loops"},      [PHASE_EPILOGUE] = {"epilogue", "epilogue"},
    [PHASE_NO_LOOP] = {"no_loop", "straight-line code"},
};

const struct gpu_name gpu_units[UNIT_COUNT + 1] = {
    [UNIT_MATRIX] = {"matrix", "matrix pipe"},
    [UNIT_VECTOR] = {"vector", "vector pipe"},
    [UNIT_LDS] = {"lds", "LDS"},
    [UNIT_MEMORY] = {"memory", "memory path"},
    [UNIT_SCALAR] = {"scalar", "scalar pipe"},
    [UNIT_NONE] = {"latency", "latency"},
};

const struct gpu_name gpu_mixes[MIX_COUNT] = {
    [MIX_MATRIX] = {"matrix", "matrix"}, [MIX_VECTOR] = {"vector", "vector"}, [MIX_LDS] = {"lds", "LDS"},
    [MIX_MEMORY] = {"memory", "memory"}, [MIX_SCALAR] = {"scalar", "scalar"}, [MIX_OTHER] = {"other", "other"},
};

const struct gpu_bound *gpu_main_bound(const struct gpu_explanation *explanation)
{
    if (explanation->main_loop == GPU_NONE)
        return &explanation->bound;
    return &explanation->loops.items[explanation->main_loop].bound;
}

int64_t gpu_elapsed_cycles(const struct gpu_explanation *explanation)
{
    int64_t longest = 0;
    for (size_t i = 0; i < explanation->engines.count; i++)
        if (explanation->engines.items[i].is_whole)
            longest = MAX(longest, explanation->engines.items[i].cycles);
    return longest;
}

bool gpu_lacks_code(const struct gpu_explanation *explanation)
{
    return 2 * explanation->summary.placed_records < explanation->summary.records;
}

const char *gpu_remedy_for_code(const struct gpu_explanation *explanation)
{
    const tks_gpu_summary *summary = &explanation->summary;
    for (size_t i = 0; i < summary->warning_count; i++)
        if (text_equal(summary->warnings[i]->code, "NO_LLVM"))
            return "The code is there, but nothing disassembled it. Let Tickscope use LLVM (see --llvm), or give the "
                   "dispatch's code.json or stats CSV with --listing.";
    if (summary->placed_records > 0)
        return "The warnings say where the trace and the code parted.";
    return "Give the kernel's code with --code-objects or --listing.";
}

bool gpu_limit_is_guessed(const struct gpu_occupancy *occupancy)
{
    if (occupancy->check == LIMIT_SEEN || !occupancy->vgprs_are_known)
        return true;
    return occupancy->lds != LDS_KNOWN && occupancy->check != LIMIT_CONFIRMED;
}

const char *gpu_kernel_of(const struct gpu_explanation *explanation)
{
    return explanation->summary.kernel_count ? explanation->summary.kernels[0] : "";
}

bool gpu_loop_holds(const struct gpu_explanation *explanation, uint32_t loop, uint32_t row)
{
    uint32_t inner = explanation->rows.items[row].loop;
    while (inner != GPU_NONE && inner != loop)
        inner = explanation->loops.items[inner].parent;
    return inner != GPU_NONE;
}

enum gpu_phase gpu_phase_of(const struct gpu_row *row)
{
    for (enum gpu_phase phase = 0; row->loop == GPU_NONE && phase < PHASE_COUNT; phase++)
        if (row->phases & 1u << phase)
            return phase;
    return PHASE_LOOP;
}

double gpu_matrix_efficiency(const struct gpu_loop *loop, int64_t cycles)
{
    bool is_known = loop->sums.matrix_instructions > 0 && loop->sums.unknown_matrix_instructions == 0;
    return is_known ? ratio(loop->sums.matrix_cycles, cycles) : NAN;
}

bool gpu_is_outlier(double cycles, double median)
{
    return cycles > median && 10 * cycles >= 13 * median;
}

void gpu_explanation_free(struct gpu_explanation *explanation)
{
    if (!explanation)
        return;
    for (size_t i = 0; i < explanation->waves.count; i++)
        free(explanation->waves.items[i].steps);
    for (size_t i = 0; i < explanation->loops.count; i++)
        free(explanation->loops.items[i].waves.items);
    free(explanation->waves.items);
    free(explanation->engines.items);
    free(explanation->regions.items);
    free(explanation->rows.items);
    free(explanation->links.items);
    free(explanation->loops.items);
    free(explanation->barriers.items);
    free(explanation->lines.items);
    free(explanation->call_sites.items);
    free(explanation->findings.items);
    arena_free(&explanation->arena);
    free(explanation);
}
