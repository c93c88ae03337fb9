#include "base/text.h"
#include "cli/console.h"
#include "cli/gpu_describe.h"
#include "cli/gpu_stats_print.h"

#include <inttypes.h>

static void write_csv_totals(struct out *out, tks_gpu_totals totals)
{
    out_format(out, ",%" PRIu64 ",%" PRId64 ",%" PRId64 ",%" PRId64, totals.hits, totals.latency, totals.stall,
               totals.idle);
}

/* "file:line -> file:line", innermost first, as rocprofv3 writes it. */
static void write_csv_source(struct out *out, struct out *scratch, const tks_source_frame *source, bool with_callers)
{
    scratch->text.count = 0;
    for (const tks_source_frame *frame = source; frame; frame = with_callers ? frame->caller : NULL) {
        out_format(scratch, "%s%s", frame == source ? "" : " -> ", frame->file);
        if (frame->line >= 0)
            out_format(scratch, ":%" PRId64, frame->line);
    }
    if (out_string(scratch))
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

bool write_stats_csv(const tks_gpu_stats_table *table, tks_gpu_grouping by)
{
    static const char *const headers[] = {
        [TKS_GPU_BY_INSTRUCTION] = "CodeObj,Vaddr,Instruction,Hitcount,Latency,Stall,Idle,Source\n",
        [TKS_GPU_BY_LINE] = "Source,Hitcount,Latency,Stall,Idle\n",
        [TKS_GPU_BY_FUNCTION] = "CodeObj,Vaddr,Function,Hitcount,Latency,Stall,Idle\n",
    };
    struct out scratch = {0};
    out_text(console_out(), headers[by]);
    for (size_t i = 0; i < table->row_count; i++)
        write_csv_row(console_out(), &scratch, &table->rows[i], by);
    bool ok = !scratch.failed;
    out_free(&scratch);
    return ok;
}

static void write_json_totals(struct json_writer *json, tks_gpu_totals totals)
{
    jw_u64(json, "hits", totals.hits);
    jw_i64(json, "latency", totals.latency);
    jw_i64(json, "stall", totals.stall);
    jw_i64(json, "idle", totals.idle);
}

static void write_json_line(struct json_writer *json, const tks_source_frame *frame)
{
    jw_string(json, "file", frame ? frame->file : NULL);
    if (frame && frame->line >= 0)
        jw_i64(json, "line", frame->line);
    else
        jw_string(json, "line", NULL);
}

static void write_json_subject(struct json_writer *json, const tks_gpu_instruction *instruction, tks_gpu_grouping by)
{
    const tks_gpu_function *function = instruction->function;
    if (by == TKS_GPU_BY_LINE) {
        write_json_line(json, instruction->source);
        return;
    }
    jw_u64(json, "code_object", function->code_object);
    jw_u64(json, "vaddr", by == TKS_GPU_BY_FUNCTION ? function->address : instruction->address);
    jw_string(json, "function", function->name);
    if (by == TKS_GPU_BY_FUNCTION) {
        jw_string(json, "symbol", function->symbol);
        return;
    }
    jw_string(json, "instruction", instruction->text);
    jw_array(json, "source");
    for (const tks_source_frame *frame = instruction->source; frame; frame = frame->caller) {
        jw_object(json, NULL);
        write_json_line(json, frame);
        jw_string(json, "function", frame->function[0] ? frame->function : NULL);
        jw_end_object(json);
    }
    jw_end_array(json);
}

void write_stats_json(struct json_writer *json, const tks_gpu_stats_table *table, tks_gpu_grouping by)
{
    jw_object(json, NULL);
    write_dispatch_json(json, table->summary);
    jw_object(json, "total");
    write_json_totals(json, table->total);
    jw_end_object(json);
    jw_array(json, "rows");
    for (size_t i = 0; i < table->row_count; i++) {
        jw_object(json, NULL);
        write_json_subject(json, table->rows[i].instruction, by);
        write_json_totals(json, table->rows[i].totals);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_array(json, "unplaced");
    for (unsigned category = 0; category < table->unplaced_count; category++) {
        if (table->unplaced[category].hits == 0)
            continue;
        jw_object(json, NULL);
        jw_string(json, "category", tks_gpu_category_name(category));
        write_json_totals(json, table->unplaced[category]);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_end_object(json);
}
