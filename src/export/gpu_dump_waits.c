/* The `waits` table: a row for each memory operation that an executed wait retires. */
#include "amdgpu/counters.h"
#include "att/load.h"
#include "export/gpu_dump_table.h"

struct wait_row {
    uint64_t wave; /* cu, SIMD and slot */
    int64_t wave_begin;
    size_t arrival;
    uint64_t wait_record;
    uint32_t wait_instruction;
    struct amdgpu_wait_link link;
};

struct dump_waits {
    struct dump_rows *rows;
    enum amdgpu_isa isa;
    struct map uses;                        /* of each function's instructions */
    const struct amdgpu_function *function; /* the last one seen */
    const struct amdgpu_counter_use *function_uses;
    struct {
        uint64_t records;
        struct amdgpu_outstanding *outstanding;
    } lanes[TKS_GPU_LANES];
    struct wait_row row; /* in the making */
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
    waits->row.link = *link;
    waits->row.arrival = waits->rows->events.count;
    waits->out_of_memory |= !ARRAY_APPEND(&waits->rows->events, &waits->row, sizeof waits->row);
}

static bool take_piece(struct dump_rows *rows, const tks_gpu_piece *piece)
{
    if (!rows->waits && (rows->waits = calloc(1, sizeof *rows->waits))) {
        rows->waits->rows = rows;
        rows->waits->isa = att_dispatch_isa(gpu_reader(rows->trace), rows->dispatch);
    }
    struct dump_waits *waits = rows->waits;
    struct amdgpu_outstanding **outstanding = waits ? &waits->lanes[piece->lane].outstanding : NULL;
    if (!waits || (!*outstanding && !(*outstanding = malloc(sizeof **outstanding))))
        return false;
    uint64_t *records = &waits->lanes[piece->lane].records;
    if (piece->first) {
        *records = 0;
        memset((*outstanding)->counts, 0, sizeof((*outstanding)->counts));
    }
    waits->row.wave = (uint64_t)piece->cu << 16 | (uint64_t)piece->simd << 8 | piece->slot;
    waits->row.wave_begin = piece->begin;
    for (size_t i = 0; i < piece->record_count; i++, ++*records) {
        uint32_t instruction = waits->row.wait_instruction = piece->records[i].instruction;
        if (instruction == TKS_NO_INSTRUCTION)
            continue;
        const struct amdgpu_counter_use *use = use_of(waits, instruction);
        if (!use)
            return false;
        waits->row.wait_record = *records;
        amdgpu_outstanding_step(*outstanding, use, *records, instruction, add_link, waits);
    }
    return !waits->out_of_memory;
}

void dump_free_waits(struct dump_waits *waits)
{
    if (!waits)
        return;
    for (size_t lane = 0; lane < TKS_GPU_LANES; lane++)
        free(waits->lanes[lane].outstanding);
    map_free(&waits->uses);
    free(waits);
}

static int by_wave(const void *left, const void *right)
{
    const struct wait_row *a = left, *b = right;
    int order = COMPARE(a->wave, b->wave);
    order = order ? order : COMPARE(a->wave_begin, b->wave_begin);
    return order ? order : COMPARE(a->arrival, b->arrival);
}

static void write_record(tks_trace *trace, uint64_t record, uint32_t index, struct out *out)
{
    const tks_gpu_instruction *instruction = tks_gpu_instruction_at(trace, index);
    const uint64_t numbers[] = {record, instruction->function->code_object, instruction->address};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        out_u64(out, numbers[i]);
        out_char(out, ',');
    }
}

static bool write_waits(struct dump_rows *rows, struct out *out)
{
    const struct wait_row *row = (const struct wait_row *)rows->events.items;
    size_t count = rows->events.count / sizeof *row;
    array_sort(rows->events.items, count, sizeof *row, by_wave);
    for (; count > 0 && !out->failed; count--, row++) {
        out_text(out, rows->start);
        for (int shift = 16; shift >= 0; shift -= 8)
            dump_number(out, (int64_t)(row->wave >> shift & 0xff));
        dump_number(out, row->wave_begin);
        write_record(rows->trace, row->wait_record, row->wait_instruction, out);
        out_text(out, amdgpu_counter_name(row->link.counter));
        out_char(out, ',');
        dump_number(out, row->link.count);
        write_record(rows->trace, row->link.operation.record, row->link.operation.instruction, out);
        dump_number(out, row->link.certain);
        dump_end_row(out);
    }
    return true;
}

const struct dump_table dump_waits = {
    .name = "waits",
    .header =
        "cu,simd,slot,wave_begin,wait_index,wait_code_object,wait_vaddr,counter,count,index,code_object,vaddr,certain",
    .take_piece = take_piece,
    .write = write_waits,
    .visitor_flags = TKS_GPU_HOLD_FEW | TKS_GPU_NEED_RECORDS,
};
