#include "export/gpu_dump_table.h"

#include "base/bytes.h"

struct dump_wave {
    tks_gpu_piece who; /* its latest piece, without the contents */
    size_t arrival;
    uint64_t record_count;
    int64_t cycles[TKS_GPU_STALL + 1];
    ARRAY(tks_gpu_record) records;
};

static bool take_totals(struct dump_rows *rows, const tks_gpu_piece *piece)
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

static bool take_records(struct dump_rows *rows, const tks_gpu_piece *piece)
{
    return take_totals(rows, piece) &&
           ARRAY_APPEND(&rows->live[piece->lane]->records, piece->records, piece->record_count);
}

void dump_free_waves(struct dump_rows *rows)
{
    for (size_t i = 0; i < rows->waves.count; i++) {
        free(rows->waves.items[i]->records.items);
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

/* Writes "code_object,vaddr,". `*function` is the last one seen, which spares most look-ups. */
static void write_pc(tks_trace *trace, uint32_t instruction, const struct amdgpu_function **function, struct out *out)
{
    if (instruction == TKS_NO_INSTRUCTION) {
        out_text(out, "0,0,");
        return;
    }
    if (!*function || instruction - (*function)->info.first_instruction >= (*function)->info.instruction_count)
        *function = att_reader_function_of(gpu_reader(trace), instruction);
    out_u64(out, (*function)->info.code_object);
    out_char(out, ',');
    out_u64(out, (*function)->instructions[instruction - (*function)->info.first_instruction].address);
    out_char(out, ',');
}

static bool write_records(struct dump_rows *rows, struct out *out)
{
    ARRAY_SORT(&rows->waves, by_place_then_begin);
    const struct amdgpu_function *function = NULL;
    struct out name = {0};
    for (size_t i = 0; i < rows->waves.count; i++) {
        const struct dump_wave *wave = rows->waves.items[i];
        name.text.count = 0;
        write_wave_name(rows, wave, &name);
        for (size_t k = 0; k < wave->records.count && !out->failed && !name.failed; k++) {
            const tks_gpu_record *record = &wave->records.items[k];
            out_bytes(out, name.text.items, name.text.count);
            dump_number(out, (int64_t)k);
            dump_number(out, record->time);
            dump_number(out, record->duration);
            dump_number(out, record->stall);
            out_text(out, tks_gpu_category_name(record->category));
            out_char(out, ',');
            write_pc(rows->trace, record->instruction, &function, out);
            dump_end_row(out);
        }
    }
    bool ok = !name.failed;
    out_free(&name);
    return ok;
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
    .take_piece = take_totals,
    .write = write_waves,
    .visitor_flags = TKS_GPU_WANT_SPANS | TKS_GPU_NEED_RECORDS,
};
