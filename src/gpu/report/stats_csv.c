#include "gpu/report/stats.h"

#include "base/text.h"
#include "gpu/code/source_text.h"

#include <inttypes.h>

static void write_csv_totals(struct out *out, tks_gpu_totals totals)
{
    out_format(out, ",%" PRIu64 ",%" PRId64 ",%" PRId64 ",%" PRId64, totals.hits, totals.latency, totals.stall,
               totals.idle);
}

static void write_csv_source(struct out *out, struct out *scratch, const tks_source_frame *source, bool with_callers)
{
    if (source_text(scratch, source, with_callers))
        out_csv_text(out, scratch->text.items);
}

static void write_csv_label(struct out *out, struct out *scratch, const tks_gpu_function *function)
{
    scratch->text.count = 0;
    out_format(scratch, "; %s", function->symbol);
    out_format(out, "%" PRIu64 ",%" PRIu64 ",", function->code_object, function->address);
    if (out_string(scratch))
        out_csv_text(out, scratch->text.items);
    out_text(out, ",0,0,0,0,");
    out_csv_text(out, text_equal(function->name, function->symbol) ? "" : function->name);
    out_char(out, '\n');
}

static void write_csv_row(struct out *out, struct out *scratch, const tks_gpu_stats_row *row, tks_gpu_grouping by)
{
    const tks_gpu_instruction *instruction = row->instruction;
    const tks_gpu_function *function = instruction->function;
    bool is_instruction = by == TKS_GPU_BY_INSTRUCTION;
    if (is_instruction && instruction->address == function->address)
        write_csv_label(out, scratch, function);
    if (by == TKS_GPU_BY_LINE) {
        write_csv_source(out, scratch, instruction->source, false);
    } else {
        out_format(out, "%" PRIu64 ",%" PRIu64 ",", function->code_object,
                   is_instruction ? instruction->address : function->address);
        out_csv_text(out, is_instruction ? instruction->text : function->name);
    }
    write_csv_totals(out, row->totals);
    if (is_instruction) {
        out_char(out, ',');
        write_csv_source(out, scratch, instruction->source, true);
    }
    out_char(out, '\n');
}

bool write_stats_csv(struct out *out, const tks_gpu_stats_table *table, tks_gpu_grouping by)
{
    static const char *const headers[] = {
        [TKS_GPU_BY_INSTRUCTION] = "CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source\n",
        [TKS_GPU_BY_LINE] = "Source,Hitcount,Latency,Stall,Idle\n",
        [TKS_GPU_BY_FUNCTION] = "CodeObj,Vaddr,Function,Hitcount,Latency,Stall,Idle\n",
    };
    struct out scratch = {0};
    out_text(out, headers[by]);
    for (size_t i = 0; i < table->row_count; i++)
        write_csv_row(out, &scratch, &table->rows[i], by);
    bool ok = !scratch.failed;
    out_free(&scratch);
    return ok;
}
