#include "gpu/export/dump_table.h"

#include "base/bytes.h"

bool dump_take_wave(struct dump_rows *rows, const tks_gpu_piece *piece)
{
    if (piece->first) {
        struct dump_wave *added = calloc(1, sizeof *added);
        if (!added || !ARRAY_PUSH(&rows->waves, added)) {
            free(added);
            return false;
        }
        added->arrival = rows->waves.count;
        rows->live[piece->lane] = added;
    }
    struct dump_wave *wave = rows->live[piece->lane];
    wave->who = *piece;
    wave->record_count += piece->record_count;
    for (size_t i = 0; i < piece->span_count; i++)
        wave->cycles[piece->spans[i].state] = wrapping_add(wave->cycles[piece->spans[i].state], piece->spans[i].cycles);
    return true;
}

enum { TIME, DURATION, STALL, CATEGORY, INSTRUCTION, RECORD_COLUMNS };

static bool take_records(struct dump_rows *rows, const tks_gpu_piece *piece)
{
    bool ok = dump_take_wave(rows, piece);
    for (size_t i = 0; ok && i < piece->record_count; i++) {
        const tks_gpu_record *record = &piece->records[i];
        uint64_t row[RECORD_COLUMNS] = {(uint64_t)record->time, (uint64_t)record->duration, (uint64_t)record->stall,
                                        record->category, record->instruction};
        ok = dump_log_add(&rows->live[piece->lane]->log, row, RECORD_COLUMNS);
    }
    return ok;
}

void dump_free_waves(struct dump_rows *rows)
{
    for (size_t i = 0; i < rows->waves.count; i++) {
        free(rows->waves.items[i]->log.bytes.items);
        free(rows->waves.items[i]);
    }
    free(rows->waves.items);
}

static int by_place_then_begin(const void *left, const void *right)
{
    const struct dump_wave *a = *(struct dump_wave *const *)left, *b = *(struct dump_wave *const *)right;
    int order = COMPARE(a->who.cu, b->who.cu);
    order = order ? order : COMPARE(a->who.simd, b->who.simd);
    order = order ? order : COMPARE(a->who.slot, b->who.slot);
    order = order ? order : COMPARE(a->who.begin, b->who.begin);
    return order ? order : COMPARE(a->arrival, b->arrival);
}

static void write_wave_name(const struct dump_rows *rows, const struct dump_wave *wave, struct out *out)
{
    out_text(out, rows->start);
    dump_number(out, wave->who.cu);
    dump_number(out, wave->who.simd);
    dump_number(out, wave->who.slot);
    dump_number(out, wave->who.begin);
}

static bool write_waves(struct dump_rows *rows, struct out *out)
{
    ARRAY_SORT(&rows->waves, by_place_then_begin);
    for (size_t i = 0; i < rows->waves.count; i++) {
        const struct dump_wave *wave = rows->waves.items[i];
        write_wave_name(rows, wave, out);
        dump_number(out, wave->who.end);
        dump_number(out, (int64_t)wave->record_count);
        for (unsigned state = TKS_GPU_IDLE; state <= TKS_GPU_STALL; state++)
            dump_number(out, wave->cycles[state]);
        dump_end_row(out);
    }
    return true;
}

void dump_pc(struct dump_rows *rows, uint64_t instruction, struct out *out)
{
    if (instruction == TKS_NO_INSTRUCTION) {
        out_text(out, "0,0,");
        return;
    }
    const struct amdgpu_function *function = rows->function;
    if (!function || instruction - function->info.first_instruction >= function->info.instruction_count)
        function = rows->function = att_reader_function_of(gpu_reader(rows->trace), (uint32_t)instruction);
    out_u64(out, function->info.code_object);
    out_char(out, ',');
    out_u64(out, function->instructions[instruction - function->info.first_instruction].address);
    out_char(out, ',');
}

bool dump_write_logs(struct dump_rows *rows, size_t columns, dump_row_fn *write_row, struct out *out)
{
    ARRAY_SORT(&rows->waves, by_place_then_begin);
    struct out name = {0};
    for (size_t i = 0; i < rows->waves.count; i++) {
        struct dump_log_reader reader = {.log = &rows->waves.items[i]->log};
        name.text.count = 0;
        write_wave_name(rows, rows->waves.items[i], &name);
        for (uint64_t index = 0; !out->failed && !name.failed && dump_log_next(&reader, columns); index++) {
            out_bytes(out, name.text.items, name.text.count);
            write_row(rows, index, reader.row, out);
            dump_end_row(out);
        }
    }
    bool ok = !name.failed;
    out_free(&name);
    return ok;
}

static void write_record(struct dump_rows *rows, uint64_t index, const uint64_t *row, struct out *out)
{
    dump_number(out, (int64_t)index);
    for (size_t column = TIME; column <= STALL; column++)
        dump_number(out, (int64_t)row[column]);
    out_text(out, tks_gpu_category_name((unsigned)row[CATEGORY]));
    out_char(out, ',');
    dump_pc(rows, row[INSTRUCTION], out);
}

static bool write_records(struct dump_rows *rows, struct out *out)
{
    return dump_write_logs(rows, RECORD_COLUMNS, write_record, out);
}

const struct dump_table dump_records = {
    .name = "records",
    .header = "cu,simd,slot,wave_begin,index,time,duration,stall,category,code_object,vaddr",
    .take_piece = take_records,
    .write = write_records,
    .visitor_flags = TKS_GPU_HOLD_FEW | TKS_GPU_NEED_RECORDS,
};

const struct dump_table dump_waves = {
    .name = "waves",
    .header = "cu,simd,slot,wave_begin,wave_end,records,idle,exec,wait,stall",
    .take_piece = dump_take_wave,
    .write = write_waves,
    .visitor_flags = TKS_GPU_WANT_SPANS | TKS_GPU_NEED_RECORDS,
};
