/* The `waits` table: a row for each memory operation that an executed wait retires. */
#include "gpu/code/counters.h"
#include "gpu/export/dump_table.h"

enum { WAIT_INDEX, WAIT_INSTRUCTION, COUNTER, COUNT, INDEX, INSTRUCTION, CERTAIN, COLUMNS };

struct dump_waits {
    struct dump_rows *rows;
    enum amdgpu_isa isa;
    struct map uses;                        /* of each function's instructions */
    const struct amdgpu_function *function; /* the last one seen */
    const struct amdgpu_counter_use *function_uses;
    struct amdgpu_outstanding *outstanding[TKS_GPU_LANES];
    /* The record being taken: */
    struct dump_wave *wave;
    uint64_t index;
    uint32_t instruction;
    bool out_of_memory;
};

static const struct amdgpu_counter_use *use_of(struct dump_waits *waits, uint32_t instruction)
{
    const struct amdgpu_function *function = waits->function;
    if (!function || instruction - function->info.first_instruction >= function->info.instruction_count) {
        function = att_reader_function_of(gpu_reader(waits->rows->trace), instruction);
        struct map_entry *entry = map_put(&waits->uses, &function->info.first_instruction, sizeof(uint32_t));
        struct amdgpu_counter_use *uses = entry ? entry->value : NULL;
        if (entry && !uses &&
            (uses = entry->value = arena_alloc(&waits->uses.keys, function->info.instruction_count * sizeof *uses)))
            for (size_t i = 0; i < function->info.instruction_count; i++)
                uses[i] = amdgpu_counter_use(waits->isa, function->instructions[i].text);
        if (!uses)
            return NULL;
        waits->function = function;
        waits->function_uses = uses;
    }
    return &waits->function_uses[instruction - function->info.first_instruction];
}

static void add_link(void *user, const struct amdgpu_wait_link *link)
{
    struct dump_waits *waits = user;
    uint64_t row[COLUMNS] = {waits->index,           waits->instruction,          link->counter, link->count,
                             link->operation.record, link->operation.instruction, link->certain};
    waits->out_of_memory |= !dump_log_add(&waits->wave->log, row, COLUMNS);
}

static bool take_piece(struct dump_rows *rows, const tks_gpu_piece *piece)
{
    if (!rows->waits && (rows->waits = calloc(1, sizeof *rows->waits))) {
        rows->waits->rows = rows;
        rows->waits->isa = att_dispatch_isa(gpu_reader(rows->trace), rows->dispatch);
    }
    struct dump_waits *waits = rows->waits;
    struct amdgpu_outstanding **outstanding = waits ? &waits->outstanding[piece->lane] : NULL;
    if (!waits || (!*outstanding && !(*outstanding = malloc(sizeof **outstanding))) || !dump_take_wave(rows, piece))
        return false;
    if (piece->first)
        memset((*outstanding)->counts, 0, sizeof((*outstanding)->counts));
    waits->wave = rows->live[piece->lane];
    waits->index = waits->wave->record_count - piece->record_count;
    for (size_t i = 0; i < piece->record_count; i++, waits->index++) {
        uint32_t instruction = waits->instruction = piece->records[i].instruction;
        if (instruction == TKS_NO_INSTRUCTION)
            continue;
        const struct amdgpu_counter_use *use = use_of(waits, instruction);
        if (!use)
            return false;
        amdgpu_outstanding_step(*outstanding, use, waits->index, instruction, add_link, waits);
    }
    return !waits->out_of_memory;
}

void dump_free_waits(struct dump_waits *waits)
{
    if (!waits)
        return;
    for (size_t lane = 0; lane < TKS_GPU_LANES; lane++)
        free(waits->outstanding[lane]);
    map_free(&waits->uses);
    free(waits);
}

static void write_link(struct dump_rows *rows, uint64_t index, const uint64_t *row, struct out *out)
{
    (void)index;
    dump_number(out, (int64_t)row[WAIT_INDEX]);
    dump_pc(rows, row[WAIT_INSTRUCTION], out);
    out_text(out, amdgpu_counter_name((enum amdgpu_counter)row[COUNTER]));
    out_char(out, ',');
    dump_number(out, (int64_t)row[COUNT]);
    dump_number(out, (int64_t)row[INDEX]);
    dump_pc(rows, row[INSTRUCTION], out);
    dump_number(out, (int64_t)row[CERTAIN]);
}

static bool write_waits(struct dump_rows *rows, struct out *out)
{
    return dump_write_logs(rows, COLUMNS, write_link, out);
}

const struct dump_table dump_waits = {
    .name = "waits",
    .header =
        "cu,simd,slot,wave_begin,wait_index,wait_code_object,wait_vaddr,counter,count,index,code_object,vaddr,certain",
    .take_piece = take_piece,
    .write = write_waits,
    .visitor_flags = TKS_GPU_HOLD_FEW | TKS_GPU_NEED_RECORDS,
};
