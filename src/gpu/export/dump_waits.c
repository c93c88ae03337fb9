/* The `waits` table: a row for each memory operation that an executed wait retires. */
#include "gpu/export/dump_table.h"
#include "gpu/export/executed_code.h"

enum { WAIT_INDEX, WAIT_INSTRUCTION, COUNTER, COUNT, INDEX, INSTRUCTION, CERTAIN, COLUMNS };

/* Of one engine. */
struct dump_waits {
    struct executed_code code;
    struct wait_replay replay;
};

static bool begin_waits(struct dump_rows *rows)
{
    rows->waits = calloc(1, sizeof *rows->waits);
    if (!rows->waits)
        return false;
    rows->waits->replay.isa = att_dispatch_isa(gpu_reader(rows->trace), rows->dispatch);
    return true;
}

/* `index` is the record's place in its wave. */
static bool take_record(struct dump_rows *rows, size_t lane, uint64_t index, uint32_t instruction)
{
    struct wait_replay *replay = &rows->waits->replay;
    struct code_row *row = executed_code_row(&rows->waits->code, rows->trace, instruction);
    if (!row)
        return false;
    struct wait_step step = {wait_replay_use(replay, row->instruction, &row->counters), index, instruction};
    struct wait_links links = wait_replay_step_with_links(replay, lane, step);
    for (size_t i = 0; i < links.count; i++) {
        const struct amdgpu_wait_link *link = &links.items[i];
        uint64_t cells[COLUMNS] = {
            [WAIT_INDEX] = index,     [WAIT_INSTRUCTION] = instruction, [COUNTER] = link->counter,
            [COUNT] = link->count,    [INDEX] = link->operation.record, [INSTRUCTION] = link->operation.instruction,
            [CERTAIN] = link->certain};
        if (!dump_log_add(&rows->live[lane]->log, cells, COLUMNS))
            return false;
    }
    return true;
}

static bool take_piece(struct dump_rows *rows, const tks_gpu_piece *piece)
{
    if (!rows->waits && !begin_waits(rows))
        return false;
    if (piece->first && !wait_replay_begin_wave(&rows->waits->replay, piece->lane))
        return false;
    if (!dump_take_wave(rows, piece))
        return false;
    uint64_t first_index = rows->live[piece->lane]->record_count - piece->record_count;
    for (size_t i = 0; i < piece->record_count; i++) {
        uint32_t instruction = piece->records[i].instruction;
        if (instruction != TKS_NO_INSTRUCTION && !take_record(rows, piece->lane, first_index + i, instruction))
            return false;
    }
    return true;
}

void dump_free_waits(struct dump_waits *waits)
{
    if (!waits)
        return;
    wait_replay_free(&waits->replay);
    executed_code_free(&waits->code);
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
