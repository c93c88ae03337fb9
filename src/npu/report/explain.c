#include "npu/report/explain.h"

#include "npu/opening/trace.h"
#include "npu/report/caveats.h"
#include "npu/report/json_csv.h"
#include "npu/report/sections.h"

#include <strings.h>

static bool give_page(const struct aie_timing *timing, size_t index, size_t top, struct report_sink *sink,
                      tks_error *error)
{
    struct page page = {0};
    struct aie_explanation explanation;
    aie_explain(&explanation, timing, index, &page);
    aie_page_explanation(&page, &explanation, top);
    return report_give_page(sink, &page, error);
}

static bool give_pages(const struct aie_timing *timing, size_t top, struct report_sink *sink, tks_error *error)
{
    if (timing->report->program_count == 0) {
        struct page page = {0};
        page_add(&page, PAGE_TEXT, AIE_NOTHING_PROFILED);
        return report_give_page(sink, &page, error);
    }
    for (size_t i = 0; i < timing->report->program_count; i++)
        if (!give_page(timing, i, top, sink, error))
            return false;
    return true;
}

static void write_time(struct json_writer *json, const struct aie_explanation *explanation, double seconds)
{
    jw_double(json, "time_us", 1e6 * seconds);
    jw_double(json, "share", seconds / explanation->seconds);
}

static void write_budget(struct json_writer *json, const struct aie_explanation *explanation)
{
    jw_array(json, "bound_by");
    struct aie_time_part parts[AIE_MAX_TIME_PARTS];
    size_t count = aie_list_time_parts(explanation, parts);
    for (size_t i = 0; i < count && parts[i].layers > 0; i++) {
        jw_object(json, NULL);
        jw_string(json, "verdict", tks_aie_verdict_name(parts[i].verdict));
        jw_u64(json, "layers", parts[i].layers);
        write_time(json, explanation, parts[i].seconds);
        jw_end_object(json);
    }
    jw_end_array(json);
}

static void write_findings(struct json_writer *json, const struct aie_explanation *explanation)
{
    jw_array(json, "findings");
    for (size_t i = 0; i < explanation->finding_count; i++) {
        const struct aie_finding *finding = &explanation->findings[i];
        jw_object(json, NULL);
        jw_string(json, "finding", finding->key);
        jw_string(json, "title", finding->title);
        jw_string(json, "severity", finding->severity);
        jw_string(json, "detail", finding->detail);
        jw_string(json, "advice", finding->advice);
        write_time(json, explanation, finding->seconds);
        jw_double(json, "wait_us", 1e6 * finding->wait_seconds);
        jw_array(json, "layers");
        for (size_t k = 0; k < finding->layer_count; k++)
            jw_string(json, NULL, explanation->program->layers[finding->layers[k]]->name);
        jw_end_array(json);
        jw_end_object(json);
    }
    jw_end_array(json);
}

static void write_layers(struct json_writer *json, const struct aie_explanation *explanation)
{
    jw_array(json, "layers");
    for (size_t i = 0; i < explanation->timed_count; i++) {
        const tks_aie_layer *layer = explanation->program->layers[explanation->longest[i]];
        jw_object(json, NULL);
        jw_u64(json, "layer", explanation->longest[i]);
        jw_string(json, "name", layer->name);
        write_time(json, explanation, layer->seconds);
        jw_double(json, "read_gb_per_second", aie_rate_of(layer, AIE_READ));
        jw_double(json, "write_gb_per_second", aie_rate_of(layer, AIE_WRITE));
        jw_string(json, "verdict", tks_aie_verdict_name(layer->verdict));
        jw_string(json, "reason", layer->reason);
        jw_end_object(json);
    }
    jw_end_array(json);
}

static void write_program(struct json_writer *json, const struct aie_explanation *explanation)
{
    jw_object(json, NULL);
    jw_string(json, "kernel", explanation->program->kernel);
    aie_write_assumptions(json, explanation->program);
    jw_u64(json, "runs", explanation->program->run_count);
    jw_u64(json, "finished_runs", explanation->time.count);
    jw_double(json, "time_us", 1e6 * explanation->time.median);
    jw_double(json, "layer_time_us", 1e6 * explanation->layer_seconds);
    jw_string(json, "verdict", explanation->verdict);
    jw_string(json, "summary", explanation->summary);
    write_budget(json, explanation);
    write_findings(json, explanation);
    write_layers(json, explanation);
    jw_array(json, "not_captured");
    for (size_t i = 0; i < explanation->gap_count; i++) {
        jw_object(json, NULL);
        jw_string(json, "what", explanation->gaps[i].what);
        jw_string(json, "section", explanation->gaps[i].section);
        jw_string(json, "setting", explanation->gaps[i].setting);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_end_object(json);
}

/* False when memory runs out. */
static bool write_json(const struct aie_timing *timing, struct out *out)
{
    const tks_aie_report *report = timing->report;
    struct json_writer json = {.out = out, .indented_levels = 4};
    struct page texts = {0};
    const char *caveats[AIE_MAX_CAVEATS];
    jw_object(&json, NULL);
    jw_string(&json, "kind", "NPU results");
    jw_bool(&json, "synthetic", report->synthetic);
    jw_bool(&json, "guessed", report->guessed);
    jw_strings(&json, "notes", caveats, aie_list_caveats(&texts, report, caveats));
    jw_array(&json, "programs");
    bool ok = !texts.failed;
    for (size_t i = 0; ok && i < report->program_count; i++) {
        struct aie_explanation explanation;
        page_free(&texts);
        aie_explain(&explanation, timing, i, &texts);
        write_program(&json, &explanation);
        ok = !texts.failed;
    }
    jw_end_array(&json);
    jw_end_object(&json);
    out_char(out, '\n');
    page_free(&texts);
    return ok;
}

bool aie_report_explanation(tks_trace *trace, const struct report_request *request, struct report_sink *sink,
                            tks_error *error)
{
    for (size_t i = 0; i < request->shown_count; i++)
        if (strcasecmp(request->shown[i], "all") != 0 && strcasecmp(request->shown[i], "none") != 0)
            return fail(error, TKS_ERROR_ARGUMENT,
                        "--show %s is for thread traces; `aie report` has all tables of NPU results",
                        request->shown[i]);
    struct aie_timing timing = {0};
    bool ok = aie_timing_read(&timing, npu_results_of(trace), NULL, NULL, error);
    if (ok && request->format == REPORT_JSON)
        ok = write_json(&timing, sink->out) || fail_memory(error);
    else if (ok)
        ok = give_pages(&timing, request->top, sink, error);
    aie_timing_free(&timing);
    return ok;
}
