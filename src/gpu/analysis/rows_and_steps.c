/* Makes a row for each instruction that ran, and trims the records so that they share out each wave's life. */
#include "base/text.h"
#include "gpu/analysis/run.h"
#include "gpu/code/matrix.h"
#include "gpu/code/operands.h"

enum { CATEGORIES = TKS_GPU_UNFINISHED + 1 };

struct function_rows {
    const struct amdgpu_function *function;
    uint32_t rows[]; /* of each instruction: at first its hits, then its row */
};

struct numbering {
    struct gpu_run *run;
    struct map by_function;
    ARRAY(struct function_rows *) functions;
    struct function_rows *latest;
    uint32_t unplaced[CATEGORIES];
};

static struct function_rows *function_of(struct numbering *numbering, uint32_t instruction)
{
    const struct amdgpu_function *function = att_reader_function_of(numbering->run->reader, instruction);
    struct map_entry *entry = map_put(&numbering->by_function, &function->info.first_instruction, sizeof(uint32_t));
    if (!entry)
        return NULL;
    if (entry->value)
        return entry->value;
    struct function_rows *added =
        arena_alloc(&numbering->by_function.keys, sizeof *added + function->info.instruction_count * sizeof(uint32_t));
    if (!added || !ARRAY_PUSH(&numbering->functions, added))
        return NULL;
    added->function = function;
    entry->value = added;
    return added;
}

/* NULL when memory runs out. */
static inline uint32_t *slot_of(struct numbering *numbering, uint32_t instruction)
{
    if (instruction > GPU_UNPLACED(CATEGORIES))
        return &numbering->unplaced[UINT32_MAX - instruction];
    struct function_rows *rows = numbering->latest;
    if (!rows || instruction - rows->function->info.first_instruction >= rows->function->info.instruction_count)
        rows = numbering->latest = function_of(numbering, instruction);
    return rows ? &rows->rows[instruction - rows->function->info.first_instruction] : NULL;
}

static enum gpu_kind kind_of_instruction(enum amdgpu_isa isa, const char *text, enum amdgpu_class class)
{
    switch (class) {
    case AMDGPU_VALU:
    case AMDGPU_MFMA_SCALE:
    case AMDGPU_MOV64:
        return amdgpu_is_matrix(text) ? KIND_MATRIX : KIND_VECTOR;
    case AMDGPU_VMEM:
    case AMDGPU_FLAT:
    case AMDGPU_BVH:
        return KIND_MEMORY;
    case AMDGPU_LDS:
    case AMDGPU_LDS_BVH:
        return KIND_LDS;
    case AMDGPU_BRANCH:
        return KIND_BRANCH;
    case AMDGPU_BARRIER:
        return isa < AMDGPU_GFX12 ? KIND_BARRIER : KIND_CONTROL;
    case AMDGPU_BARRIER_WAIT:
        return KIND_BARRIER;
    case AMDGPU_IMMED:
    case AMDGPU_REGISTER_WAIT:
        return text_starts(text, "s_wait")     ? KIND_WAIT
               : text_starts(text, "s_nop")    ? KIND_NOP
               : text_starts(text, "s_sleep")  ? KIND_SLEEP
               : text_starts(text, "s_endpgm") ? KIND_END
                                               : KIND_CONTROL;
    default:
        return amdgpu_starts_with_any(text, "s_setpc|s_swappc|s_set_pc|s_swap_pc|s_call") ? KIND_BRANCH : KIND_SCALAR;
    }
}

static bool add_row(struct gpu_run *run, uint32_t *slot, struct gpu_row row)
{
    row.hits = *slot;
    row.loop = GPU_NONE;
    if (row.instruction)
        row.work = amdgpu_work_of(row.instruction->text);
    if (row.kind == KIND_MATRIX)
        row.matrix_cycles = amdgpu_matrix_cycles(run->isa, run->chip, row.instruction->text);
    *slot = (uint32_t)run->explanation->rows.count;
    return ARRAY_PUSH(&run->explanation->rows, row);
}

static int by_address(const void *left, const void *right)
{
    return amdgpu_function_order((*(struct function_rows *const *)left)->function,
                                 (*(struct function_rows *const *)right)->function);
}

static bool make_rows(struct numbering *numbering)
{
    static const uint8_t kinds[CATEGORIES] = {KIND_UNKNOWN, KIND_SCALAR,  KIND_SCALAR, KIND_MEMORY, KIND_MEMORY,
                                              KIND_LDS,     KIND_VECTOR,  KIND_BRANCH, KIND_BRANCH, KIND_UNKNOWN,
                                              KIND_UNKNOWN, KIND_UNKNOWN, KIND_MEMORY, KIND_UNKNOWN};
    struct gpu_run *run = numbering->run;
    bool ok = true;
    ARRAY_SORT(&numbering->functions, by_address);
    for (size_t i = 0; i < numbering->functions.count; i++) {
        struct function_rows *rows = numbering->functions.items[i];
        const struct amdgpu_function *function = rows->function;
        run->explanation->has_several_objects |=
            function->info.code_object != numbering->functions.items[0]->function->info.code_object;
        for (uint32_t k = 0; ok && k < function->info.instruction_count; k++) {
            const tks_gpu_instruction *instruction = &function->instructions[k];
            if (rows->rows[k] > 0)
                ok = add_row(run, &rows->rows[k],
                             (struct gpu_row){instruction, function->info.first_instruction + k,
                                              .kind = (uint8_t)kind_of_instruction(run->isa, instruction->text,
                                                                                   function->steps[k].facts.class)});
        }
    }
    for (unsigned category = 0; ok && category < CATEGORIES; category++)
        if (numbering->unplaced[category] > 0)
            ok = add_row(
                run, &numbering->unplaced[category],
                (struct gpu_row){NULL, TKS_NO_INSTRUCTION, .category = (uint8_t)category, .kind = kinds[category]});
    return ok;
}

static uint32_t length_of(int64_t cycles)
{
    return (uint32_t)MIN(cycles, UINT32_MAX);
}

/* Ends a step where the next begins. On RDNA a record lasts while its instruction executes, and the wave goes on. */
static inline void close_step(struct gpu_step *step, enum gpu_kind kind, int64_t next, uint32_t tick)
{
    step->issue = length_of(MIN(step->issue, next - step_issued(step)));
    if (kind == KIND_BARRIER) {
        step->stall = length_of(step_end(step) - step->tried);
        step->issue = 0;
    } else if ((kind == KIND_WAIT || kind == KIND_CONTROL) && step->stall <= tick) {
        /* No instruction is faster, so it did not block. */
        step->issue = length_of(step_end(step) - step->tried);
        step->stall = 0;
    }
}

static void trim_wave(struct numbering *numbering, struct gpu_wave *wave)
{
    struct gpu_row *rows = numbering->run->explanation->rows.items;
    enum amdgpu_isa isa = numbering->run->isa;
    uint32_t tick = gpu_tick(numbering->run);
    struct gpu_step *last = NULL;
    for (const struct gpu_step *record = wave->steps; record != wave->steps + wave->step_count; record++) {
        const uint32_t *slot = slot_of(numbering, record->row);
        uint32_t row = slot ? *slot : 0;
        int64_t tried = MIN(MAX(record->tried, last ? step_issued(last) : wave->begin), wave->end);
        int64_t issued = MIN(MAX(step_issued(record), tried), wave->end);
        int64_t end = MIN(MAX(step_issued(record) + record->busy, issued), wave->end);
        if (last && rows[last->row].kind == KIND_BARRIER) {
            if (row == last->row && isa == AMDGPU_GFX9) { /* the rules of 0.1.7 give it two records */
                last->issue = length_of(end - step_issued(last));
                rows[row].hits--;
                continue;
            }
            if (isa == AMDGPU_GFX10 || isa == AMDGPU_GFX11) { /* its token marks the arrival, not the release */
                tried = rows[row].kind >= KIND_WAIT && rows[row].kind != KIND_SLEEP ? issued : tried;
                last->issue = length_of(tried - step_issued(last));
            }
        }
        if (last)
            close_step(last, rows[last->row].kind, tried, tick);
        uint32_t busy = rows[row].matrix_cycles ? rows[row].matrix_cycles : record->busy;
        rows[row].category = (uint8_t)record->category;
        last = last ? last + 1 : wave->steps;
        *last = (struct gpu_step){tried, length_of(issued - tried), {length_of(end - issued)}, row, {busy}};
    }
    if (last) {
        close_step(last, rows[last->row].kind, wave->end, tick);
        wave->step_count = (size_t)(last + 1 - wave->steps);
    }
}

bool gpu_make_rows_and_steps(struct gpu_run *run)
{
    struct gpu_explanation *explanation = run->explanation;
    struct numbering numbering = {.run = run};
    bool ok = true;
    for (size_t i = 0; i < explanation->waves.count; i++) {
        const struct gpu_wave *wave = &explanation->waves.items[i];
        for (size_t k = 0; ok && k < wave->step_count; k++) {
            uint32_t *hits = slot_of(&numbering, wave->steps[k].row);
            ok = hits != NULL;
            if (ok)
                ++*hits;
        }
    }
    ok = ok && make_rows(&numbering);
    for (size_t i = 0; ok && i < explanation->waves.count; i++)
        trim_wave(&numbering, &explanation->waves.items[i]);
    free(numbering.functions.items);
    map_free(&numbering.by_function);
    return ok;
}
