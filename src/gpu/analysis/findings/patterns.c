#include "gpu/analysis/findings/patterns.h"

#include "base/text.h"
#include "gpu/analysis/findings/dataflow.h"
#include "gpu/code/counters.h"
#include "gpu/code/operands.h"

enum {
    WORD_BYTES = 4,
    LEAST_SUB_WORD_ACCESSES = 4,
    LEAST_WORD_ACCESSES = 8,
    LEAST_ADDRESS_INSTRUCTIONS = 8,
    PRODUCER_REACH = 4,     /* instructions after which an ordinary result is there */
    LDS_ACCESS_REACH = 8,   /* instructions between a wait and the access that it guards */
    DIVISION_REACH = 256,   /* instructions over which a compiler interleaves one division with others */
    PACKED_HAZARD_TICKS = 3 /* for which a packed operation is still barred after a matrix instruction */
};

/* Smaller loops are not searched for address arithmetic, which keeps the search linear in the code. */
static const double least_loop_share = 0.02;

struct search {
    const struct gpu_run *run;
    const struct gpu_row *rows;
    uint32_t count; /* of the rows that have an instruction, which come first */
    struct gpu_flow *flows;
    struct gpu_trait *traits;
};

/* `row` may be GPU_NONE. */
static bool is_one_of(const struct search *search, uint32_t row, const char *mnemonics)
{
    const tks_gpu_instruction *instruction = row < search->count ? search->rows[row].instruction : NULL;
    return instruction && amdgpu_starts_with_any(instruction->text, mnemonics);
}

/* The row that made an input of `row`, if it has one of these mnemonics. `row` and the result may be GPU_NONE. */
static uint32_t fed_by(const struct search *search, uint32_t row, const char *mnemonics)
{
    for (size_t i = 0; row != GPU_NONE && i < search->flows[row].operand_count; i++)
        if (is_one_of(search, search->flows[row].operands[i].producer, mnemonics))
            return search->flows[row].operands[i].producer;
    return GPU_NONE;
}

/* An s_nop is there for the instruction after it, and goes with that. */
static void mark(struct search *search, uint32_t row, enum gpu_pattern pattern)
{
    if (row == GPU_NONE)
        return;
    search->traits[row].pattern = pattern;
    if (row > 0 && search->rows[row - 1].kind == KIND_NOP)
        search->traits[row - 1].pattern = pattern;
}

/* v_exp_f32 flushes results that are too small to be normal. To keep them, a compiler adds 64 to a small input, and
 * scales the result back. */
static void find_exp2(struct search *search, uint32_t row)
{
    if (!is_one_of(search, row, "v_ldexp_f32|v_mul_f32"))
        return;
    uint32_t scale = fed_by(search, row, "v_cndmask");
    uint32_t shifted = fed_by(search, fed_by(search, row, "v_exp_f32"), "v_add_f32|v_fma");
    uint32_t shift = fed_by(search, shifted, "v_cndmask");
    if (scale == GPU_NONE || shift == GPU_NONE)
        return;
    const uint32_t parts[] = {fed_by(search, shift, "v_cmp"), shift, shifted, scale, row};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        mark(search, parts[i], PATTERN_EXP2);
}

/* All that lies between v_div_scale and v_div_fixup. */
static void find_division(struct search *search, uint32_t row)
{
    bool is_part = is_one_of(search, row, "v_div_scale|v_div_fmas|v_div_fixup");
    bool may_refine = is_one_of(search, row, "v_fma|v_mul_f|v_rcp_f");
    for (size_t i = 0; may_refine && i < search->flows[row].operand_count; i++) {
        uint32_t producer = search->flows[row].operands[i].producer;
        is_part |= producer != GPU_NONE && row - producer <= DIVISION_REACH &&
                   search->traits[producer].pattern == PATTERN_DIVISION && !is_one_of(search, producer, "v_div_fixup");
    }
    if (is_part)
        mark(search, row, PATTERN_DIVISION);
}

/* The quick quotient needs a reciprocal and one instruction more, for which v_div_fixup stands. */
static void spare_quick_quotients(struct search *search)
{
    for (uint32_t row = 0; row < search->count; row++)
        if (search->traits[row].pattern == PATTERN_DIVISION && is_one_of(search, row, "v_rcp_f|v_div_fixup"))
            search->traits[row].pattern = PATTERN_NONE;
}

/* Whether a matrix instruction can still be running when `row` is tried. */
static bool is_in_shadow(const struct search *search, uint32_t matrix, uint32_t row)
{
    if (matrix == GPU_NONE)
        return false;
    return row - matrix <= search->rows[matrix].matrix_cycles / gpu_tick(search->run) + PACKED_HAZARD_TICKS;
}

static void find_packed(struct search *search)
{
    uint32_t matrix = GPU_NONE;
    for (uint32_t row = 0; search->run->isa == AMDGPU_GFX9 && row < search->count; row++) {
        if (search->rows[row].kind == KIND_MATRIX)
            matrix = row;
        if (!is_one_of(search, row, "v_pk_add_f32|v_pk_mul_f32|v_pk_fma_f32") || !is_in_shadow(search, matrix, row))
            continue;
        search->traits[row].pattern = PATTERN_PACKED;
        search->traits[row].producer = matrix;
    }
}

/* A wait that the author put there has a barrier after it, since other waves loaded parts of the tile. */
static bool guards_lds_access(const struct search *search, uint32_t wait)
{
    struct amdgpu_counter_use use = amdgpu_counter_use(search->run->isa, search->rows[wait].instruction->text);
    if (!(use.waits & 1u << AMDGPU_VMCNT) || use.counts[AMDGPU_VMCNT] != 0)
        return false;
    for (uint32_t row = wait + 1; row < search->count && row <= wait + LDS_ACCESS_REACH; row++) {
        if (search->rows[row].kind == KIND_BARRIER || search->rows[row].kind == KIND_BRANCH)
            return false;
        if (search->rows[row].work.access == ACCESS_LDS_READ || search->rows[row].work.access == ACCESS_LDS_WRITE)
            return true;
    }
    return false;
}

static void find_producer(struct search *search, uint32_t row)
{
    uint32_t producer = gpu_nearest_producer(&search->flows[row]);
    if (producer == GPU_NONE)
        return;
    enum gpu_kind kind = search->rows[producer].kind;
    bool is_near = kind == KIND_MATRIX ? is_in_shadow(search, producer, row) : row - producer <= PRODUCER_REACH;
    /* What a load brings is waited for by a wait. */
    if (!is_near || kind == KIND_MEMORY || kind == KIND_LDS || is_one_of(search, producer, "s_load|s_buffer"))
        return;
    search->traits[row].producer = producer;
    if (search->rows[row - 1].kind == KIND_NOP)
        search->traits[row - 1].producer = producer;
}

static bool is_narrow(const struct search *search, uint32_t row)
{
    struct amdgpu_work work = search->rows[row].work;
    const struct amdgpu_chip *chip = search->run->explanation->chip;
    if (work.access == ACCESS_NONE || work.access == ACCESS_OTHER || work.bytes > WORD_BYTES)
        return false;
    /* Before gfx950, a load into LDS has no wider form. */
    if (work.is_into_lds && work.bytes == WORD_BYTES && !(chip && text_equal(chip->name, "gfx950")))
        return false;
    return !is_one_of(search, row, "scratch_");
}

/* How many accesses of the row's kind and width its loop has. NULL when memory runs out. */
static uint32_t *count_of_like(const struct search *search, struct map *counts, uint32_t row)
{
    const struct gpu_row *access = &search->rows[row];
    const uint32_t key[] = {access->loop, access->work.access, access->work.bytes};
    uint32_t *count = map_index(counts, key, sizeof key);
    if (count && *count == GPU_NONE)
        *count = 0;
    return count;
}

/* A few narrow accesses have no neighbours to merge with. */
static bool find_narrow(struct search *search)
{
    struct map counts = {0};
    bool ok = true;
    for (int is_counted = 0; is_counted <= 1; is_counted++) {
        for (uint32_t row = 0; ok && row < search->count; row++) {
            if (!is_narrow(search, row))
                continue;
            uint32_t *count = count_of_like(search, &counts, row);
            uint32_t least = search->rows[row].work.bytes < WORD_BYTES ? LEAST_SUB_WORD_ACCESSES : LEAST_WORD_ACCESSES;
            ok = count != NULL;
            if (ok && !is_counted)
                ++*count;
            else if (ok && *count >= least)
                search->traits[row].pattern = PATTERN_NARROW;
        }
    }
    map_free(&counts);
    return ok;
}

/* Any loop steps a few pointers on, so it takes more than that to count. */
static void mark_address_work(struct search *search, uint32_t index, const bool *computes_address)
{
    const struct gpu_loop *loop = &search->run->explanation->loops.items[index];
    size_t count = 0;
    for (uint32_t row = loop->first; row <= loop->last; row++)
        count += search->rows[row].loop == index && computes_address[row] && search->rows[row].kind == KIND_VECTOR;
    for (uint32_t row = loop->first; count >= LEAST_ADDRESS_INSTRUCTIONS && row <= loop->last; row++)
        if (search->rows[row].loop == index && computes_address[row])
            search->traits[row].pattern = PATTERN_ADDRESS;
}

static bool find_address_work(struct search *search)
{
    const struct gpu_explanation *explanation = search->run->explanation;
    bool *computes_address = calloc(explanation->rows.count + 1, sizeof *computes_address);
    if (!computes_address)
        return false;
    for (uint32_t loop = 0; loop < explanation->loops.count; loop++) {
        if (ratio(explanation->loops.items[loop].own_cycles, explanation->total.cycles) < least_loop_share)
            continue;
        gpu_find_address_work(explanation, search->flows, loop, computes_address);
        mark_address_work(search, loop, computes_address);
    }
    free(computes_address);
    return true;
}

static void find_in_row(struct search *search, uint32_t row)
{
    find_producer(search, row);
    if (search->rows[row].kind == KIND_WAIT && guards_lds_access(search, row))
        search->traits[row].pattern = PATTERN_LDS_DMA_WAIT;
    if (search->rows[row].kind != KIND_VECTOR)
        return;
    if (search->rows[row].loop != GPU_NONE && is_one_of(search, row, "v_accvgpr_"))
        mark(search, row, PATTERN_ACCUMULATOR_MOVE);
    find_exp2(search, row);
    find_division(search, row);
}

bool gpu_find_patterns(const struct gpu_run *run, struct gpu_trait *traits)
{
    const struct gpu_explanation *explanation = run->explanation;
    struct search search = {run, explanation->rows.items, .flows = gpu_trace_flow(explanation), .traits = traits};
    if (!search.flows)
        return false;
    for (size_t row = 0; row < explanation->rows.count; row++) {
        traits[row].producer = GPU_NONE;
        search.count += search.rows[row].instruction != NULL;
    }
    bool ok = find_address_work(&search) && find_narrow(&search);
    for (uint32_t row = 0; row < search.count; row++)
        find_in_row(&search, row);
    spare_quick_quotients(&search);
    find_packed(&search);
    free(search.flows);
    return ok;
}
