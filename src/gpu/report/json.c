/* The JSON of `info` and `stats` for thread traces. */
#include "gpu/report/json.h"

#include "tickscope/gpu_stats.h"

void write_dispatch_json(struct json_writer *json, const tks_gpu_summary *summary)
{
    static const char *const forms[] = {"raw", "decoded", "totals"};
    const tks_gpu_dispatch *dispatch = summary->dispatch;
    jw_u64(json, "dispatch", dispatch->number);
    jw_string(json, "kernel", summary->kernel_count ? summary->kernels[0] : NULL);
    jw_strings(json, "kernels", summary->kernels, summary->kernel_count);
    jw_string(json, "chip", summary->chip[0] ? summary->chip : NULL);
    jw_string(json, "family", summary->family[0] ? summary->family : NULL);
    jw_string(json, "path", dispatch->path);
    jw_string(json, "process", dispatch->process);
    jw_u64(json, "agent", dispatch->agent);
    jw_string(json, "form", forms[dispatch->form]);
    jw_bool(json, "synthetic", dispatch->synthetic);
    jw_u64(json, "bytes", dispatch->bytes);
    jw_u64(json, "engines", dispatch->engine_count);
    jw_u64(json, "engines_with_waves", summary->engines_with_waves);
    jw_u64(json, "waves", summary->waves);
    jw_u64(json, "records", summary->records);
    jw_u64(json, "records_with_pc", summary->placed_records);
    jw_u64(json, "occupancy_events", summary->occupancy_events);
    jw_u64(json, "perf_records", summary->counter_events);
    jw_u64(json, "shaderdata_records", summary->shader_data_events);
    jw_u64(json, "realtime_records", summary->realtime_events);
    jw_u64(json, "other_simd_records", summary->other_simd_events);
    jw_strings(json, "code_files", summary->code_files, summary->code_file_count);
    jw_bool(json, "load_address_guessed", summary->load_address_guessed);
    jw_string(json, "why_empty", summary->why_empty);
    jw_array(json, "warnings");
    for (size_t i = 0; i < summary->warning_count; i++) {
        jw_object(json, NULL);
        jw_string(json, "code", summary->warnings[i]->code);
        jw_string(json, "message", summary->warnings[i]->message);
        jw_end_object(json);
    }
    jw_end_array(json);
}

static void write_json_totals(struct json_writer *json, tks_gpu_totals totals)
{
    jw_u64(json, "hits", totals.hits);
    jw_i64(json, "latency", totals.latency);
    jw_i64(json, "stall", totals.stall);
    jw_i64(json, "idle", totals.idle);
}

void write_json_line(struct json_writer *json, const tks_source_frame *frame)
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

static void write_stats_json(struct json_writer *json, const tks_gpu_stats_table *table, tks_gpu_grouping by)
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

/* It begins with its first dispatch, so that unusable input gives no output. */
struct document {
    struct out out;
    struct json_writer json;
    tks_gpu_grouping by;
    bool has_begun;
    bool has_unexplained; /* a dispatch that does not say why it is empty */
};

static void begin_document(struct document *document, const char *grouping)
{
    if (document->has_begun)
        return;
    document->has_begun = true;
    document->json = (struct json_writer){.out = &document->out, .indented_levels = 4};
    jw_object(&document->json, NULL);
    jw_string(&document->json, "kind", "thread trace");
    if (grouping)
        jw_string(&document->json, "by", grouping);
    jw_array(&document->json, "dispatches");
}

static tks_status end_document(struct document *document, tks_error *failure, tks_error *error)
{
    if (document->has_begun) {
        jw_end_array(&document->json);
        jw_end_object(&document->json);
        out_char(&document->out, '\n');
    }
    out_close(&document->out, failure);
    return error_hand_over(failure, error);
}

static bool add_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct document *document = user;
    document->has_unexplained |= !summary->why_empty;
    begin_document(document, NULL);
    jw_object(&document->json, NULL);
    write_dispatch_json(&document->json, summary);
    jw_end_object(&document->json);
    return out_flush(&document->out);
}

tks_status tks_gpu_info_json(tks_trace *trace, tks_write_fn *write, void *user, tks_error *error)
{
    struct document document = {.out = {.write = write, .user = user}};
    tks_gpu_visitor visitor = {.size = sizeof visitor, .user = &document, .end_dispatch = add_dispatch};
    tks_error failure = {0};
    if (tks_gpu_read(trace, &visitor, &failure) == TKS_ERROR_INPUT && !document.has_unexplained)
        failure.status = TKS_OK;
    return end_document(&document, &failure, error);
}

static bool add_table(void *user, const tks_gpu_stats_table *table)
{
    static const char *const groupings[] = {"instruction", "line", "function"};
    struct document *document = user;
    if (!table->summary->usable)
        return true;
    begin_document(document, groupings[document->by]);
    write_stats_json(&document->json, table, document->by);
    return out_flush(&document->out);
}

tks_status tks_gpu_stats_json(tks_trace *trace, tks_gpu_grouping by, tks_write_fn *write, void *user, tks_error *error)
{
    struct document document = {.out = {.write = write, .user = user}, .by = by};
    tks_gpu_stats_request request = {.size = sizeof request, .by = by, .user = &document, .on_table = add_table};
    tks_error failure = {0};
    tks_gpu_stats(trace, &request, &failure);
    return end_document(&document, &failure, error);
}
