/* Adds up what each loop, and the whole kernel, asks of the pipes. */
#include "gpu/analysis/run.h"
#include "gpu/code/matrix.h"

#include <math.h>

/* On RDNA one SIMD is traced, and the other SIMD of its CU is taken to do the same. */
static const double rdna_simds_in_cu = 2;

enum gpu_unit gpu_unit_of(enum gpu_kind kind)
{
    static const uint8_t units[] = {[KIND_MATRIX] = UNIT_MATRIX,
                                    [KIND_VECTOR] = UNIT_VECTOR,
                                    [KIND_MEMORY] = UNIT_MEMORY,
                                    [KIND_LDS] = UNIT_LDS,
                                    [KIND_SCALAR] = UNIT_SCALAR};
    return kind < COUNT_OF(units) ? units[kind] : UNIT_NONE;
}

static double pipe_cycles_of(const struct gpu_run *run, const struct gpu_row *row)
{
    unsigned lanes = run->explanation->occupancy.resources.wave_size;
    switch (row->kind) {
    case KIND_MATRIX:
        return row->matrix_cycles;
    case KIND_VECTOR:
        return amdgpu_vector_cycles(run->isa, row->work, lanes);
    case KIND_LDS:
        return amdgpu_lds_cycles(run->explanation->chip, row->work, lanes);
    case KIND_MEMORY:
        return amdgpu_cache_cycles(run->isa, row->work, lanes);
    default:
        return gpu_tick(run);
    }
}

static struct gpu_demand demand_of(const struct gpu_run *run, const struct gpu_row *row)
{
    double hits = (double)row->hits, lanes = run->explanation->lanes;
    enum gpu_unit unit = gpu_unit_of(row->kind);
    struct gpu_demand demand = {.flops = hits * lanes * row->work.flops,
                                .flight_cycles = row->flight_cycles,
                                .flight_byte_cycles = row->flight_byte_cycles * lanes};
    demand.mix[unit] = hits;
    if (unit != UNIT_NONE)
        demand.cycles[unit] = hits * row->pipe_cycles;
    if (unit == UNIT_MATRIX) {
        /* It is issued through the vector pipe. */
        demand.cycles[UNIT_VECTOR] = hits * gpu_tick(run);
        demand.matrix_flops = hits * 2 * (double)amdgpu_matrix_products(row->instruction->text);
        demand.flops = demand.matrix_flops;
    }
    /* gfx950 can issue the vector instructions of two waves at once. Which ones is not documented, so the trace says.
     */
    demand.cycles[UNIT_VECTOR] -= (double)row->cost.paired * gpu_tick(run);
    double bytes = hits * lanes * row->work.bytes;
    demand.loaded = row->work.access == ACCESS_LOAD ? bytes : 0;
    demand.stored = row->work.access == ACCESS_STORE ? bytes : 0;
    demand.streamed = row->work.is_streaming ? demand.loaded + demand.stored : 0;
    return demand;
}

static void add_demand(struct gpu_demand *sum, const struct gpu_demand *added, double times)
{
    for (size_t i = 0; i < MIX_COUNT; i++)
        sum->mix[i] += times * added->mix[i];
    for (size_t i = 0; i < UNIT_COUNT; i++)
        sum->cycles[i] += times * added->cycles[i];
    sum->flops += times * added->flops;
    sum->matrix_flops += times * added->matrix_flops;
    sum->loaded += times * added->loaded;
    sum->stored += times * added->stored;
    sum->streamed += times * added->streamed;
    sum->flight_cycles += times * added->flight_cycles;
    sum->flight_byte_cycles += times * added->flight_byte_cycles;
}

static double instructions_in(const struct gpu_demand *demand)
{
    double count = 0;
    for (size_t i = 0; i < MIX_COUNT; i++)
        count += demand->mix[i];
    return count;
}

static double hbm_share_of(const struct gpu_explanation *explanation)
{
    unsigned cus = 0;
    for (size_t i = 0; i < explanation->engines.count; i++)
        cus = MAX(cus, explanation->engines.items[i].cus);
    return amdgpu_hbm_share(explanation->chip, cus);
}

/* A loop, or whole waves. */
struct scope {
    const struct gpu_sums *sums;
    int64_t iterations, simd_cycles, cu_cycles;
    double hbm_share;
};

/* The bound's demand is the scope's sum so far. */
static void finish_bound(struct gpu_run *run, struct gpu_bound *bound, struct scope scope)
{
    struct gpu_demand sum = bound->demand;
    *bound = (struct gpu_bound){.cycles = ratio(scope.sums->cycles, scope.iterations),
                                .waves_per_simd = ratio(scope.sums->cycles, scope.simd_cycles),
                                .waves_per_cu = ratio(scope.sums->cycles, scope.cu_cycles),
                                .hbm_share = scope.hbm_share};
    add_demand(&bound->demand, &sum, ratio(1, scope.iterations));
    if (run->isa != AMDGPU_GFX9)
        bound->waves_per_cu = rdna_simds_in_cu * bound->waves_per_simd;
    for (enum gpu_unit unit = 0; unit < UNIT_COUNT; unit++) {
        bool serves_cu = unit == UNIT_LDS || unit == UNIT_MEMORY;
        double sharers = serves_cu ? bound->waves_per_cu : bound->waves_per_simd;
        /* Work can outlast the loop that started it, and lanes can be off; but the loop did run in its time. */
        bound->least[unit] = MIN(bound->demand.cycles[unit] * sharers, bound->cycles);
    }
    if (scope.sums->unknown_matrix_instructions > 0)
        bound->least[UNIT_MATRIX] = NAN;
    gpu_judge_bound(run->explanation, bound, scope.sums->causes);
}

static struct gpu_sums sum_of_phases(const struct gpu_explanation *explanation)
{
    struct gpu_sums sums = {0};
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        sums.cycles += explanation->phases[phase].cycles;
        sums.unknown_matrix_instructions += explanation->phases[phase].unknown_matrix_instructions;
        for (size_t cause = 0; cause < CAUSE_COUNT; cause++)
            sums.causes[cause] += explanation->phases[phase].causes[cause];
    }
    return sums;
}

/* Gives each row to its loops, and returns the sum of those outside the function that the waves start in. */
static struct gpu_demand share_out_rows(struct gpu_run *run)
{
    struct gpu_explanation *explanation = run->explanation;
    const tks_gpu_instruction *entry = explanation->rows.items[explanation->waves.items->steps->row].instruction;
    struct gpu_demand called = {0};
    for (size_t i = 0; i < explanation->rows.count; i++) {
        struct gpu_row *row = &explanation->rows.items[i];
        row->pipe_cycles = pipe_cycles_of(run, row);
        struct gpu_demand demand = demand_of(run, row);
        add_demand(&explanation->bound.demand, &demand, 1);
        for (uint32_t loop = row->loop; loop != GPU_NONE; loop = explanation->loops.items[loop].parent)
            add_demand(&explanation->loops.items[loop].bound.demand, &demand, 1);
        if (entry && row->instruction && row->instruction->function != entry->function)
            add_demand(&called, &demand, 1);
    }
    return called;
}

bool gpu_measure_bounds(struct gpu_run *run)
{
    struct gpu_explanation *explanation = run->explanation;
    struct gpu_demand called = share_out_rows(run);
    double hbm_share = hbm_share_of(explanation);
    for (size_t i = 0; i < explanation->loops.count; i++) {
        struct gpu_loop *loop = &explanation->loops.items[i];
        /* What a loop ran beyond its own rows was in the functions that it calls, and gets their mix. */
        double in_calls = (double)loop->sums.instructions - instructions_in(&loop->bound.demand);
        if (in_calls > 0 && instructions_in(&called) > 0)
            add_demand(&loop->bound.demand, &called, in_calls / instructions_in(&called));
        finish_bound(run, &loop->bound,
                     (struct scope){&loop->sums, loop->iterations, loop->simd_cycles, loop->cu_cycles, hbm_share});
    }
    struct gpu_sums sums = sum_of_phases(explanation);
    finish_bound(run, &explanation->bound,
                 (struct scope){&sums, (int64_t)explanation->waves.count, explanation->simd_cycles,
                                explanation->cu_cycles, hbm_share});
    return true;
}
