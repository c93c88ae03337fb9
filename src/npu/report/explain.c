#include "npu/report/explain.h"

#include "npu/opening/trace.h"
#include "npu/report/caveats.h"
#include "npu/report/explanation.h"
#include "npu/report/json_csv.h"
#include "npu/report/text.h"

#include <math.h>
#include <strings.h>

enum { DEFAULT_FINDINGS = 5, DEFAULT_ROWS = 10 };

static double rate_of(const tks_aie_traffic *const traffic[])
{
    return traffic[TKS_AIE_BOTH_CHANNELS] ? traffic[TKS_AIE_BOTH_CHANNELS]->gb_per_second : NAN;
}

static const char *rate_cell(struct page *page, const tks_aie_traffic *const traffic[])
{
    return isfinite(rate_of(traffic)) ? page_format(page, "%.2f", rate_of(traffic)) : "-";
}

/* Those with a verdict come first. */
static tks_aie_verdict verdict_at(size_t row)
{
    return (tks_aie_verdict)((row + 1) % AIE_VERDICTS);
}

static void add_head(struct page *page, const struct aie_explanation *explanation, const tks_aie_report *report)
{
    const tks_aie_program *program = explanation->program;
    struct aie_spread time = explanation->time;
    page_add(page, PAGE_TITLE, "%s: %zu layer%s", program->kernel[0] ? program->kernel : "NPU results",
             program->layer_count, program->layer_count == 1 ? "" : "s");
    const char *caveats[AIE_MAX_CAVEATS];
    for (size_t i = 0, count = aie_list_caveats(page, report, caveats); i < count; i++)
        page_add(page, PAGE_TEXT, "%s", caveats[i]);
    page_add(page, PAGE_TEXT, "%s", aie_assumptions_of(page, program));
    page_add(page, PAGE_HEADING, "Verdict");
    page_add(page, PAGE_TEXT, "%s", explanation->summary);
    if (time.count == 0)
        page_add(page, PAGE_TEXT, "No run finished. The layers that did take %.2f us.",
                 1e6 * explanation->layer_seconds);
    else if (time.count == 1)
        page_add(page, PAGE_TEXT, "The one run that finished took %.2f us.", 1e6 * time.median);
    else
        page_add(page, PAGE_TEXT, "A run takes %.2f us: the median of %zu, from %.2f to %.2f us.", 1e6 * time.median,
                 time.count, 1e6 * time.least, 1e6 * time.most);
}

static void add_budget(struct page *page, const struct aie_explanation *explanation)
{
    page_add(page, PAGE_HEADING, "Where the time goes");
    page_table(page, "rrrl", "Time us\tOf a run\tLayers\tBound by");
    for (size_t row = 0; row < AIE_VERDICTS; row++) {
        tks_aie_verdict verdict = verdict_at(row);
        double seconds = explanation->by_verdict[verdict].seconds;
        if (explanation->by_verdict[verdict].layers > 0)
            page_add(page, PAGE_ROW, "%.2f\t%s\t%zu\t%s", 1e6 * seconds,
                     page_percent(page, seconds / explanation->seconds), explanation->by_verdict[verdict].layers,
                     tks_aie_verdict_name(verdict))
                ->bar = seconds;
    }
    double outside = explanation->seconds - explanation->layer_seconds;
    if (outside > 0)
        page_add(page, PAGE_ROW, "%.2f\t%s\t\t(in no layer)", 1e6 * outside,
                 page_percent(page, outside / explanation->seconds))
            ->bar = outside;
}

static void add_findings(struct page *page, const struct aie_explanation *explanation, size_t top)
{
    page_add(page, PAGE_HEADING, "Findings, by their time");
    if (explanation->finding_count == 0)
        page_add(page, PAGE_TEXT, "Nothing that was counted stands out.");
    size_t shown = MIN(top, explanation->finding_count);
    for (size_t i = 0; i < shown; i++) {
        const struct aie_finding *finding = &explanation->findings[i];
        page_add(page, PAGE_FINDING, "%zu. %s", i + 1, finding->title)->tone = finding->severity;
        const char *wait = "";
        if (!isnan(finding->wait_seconds))
            wait = page_format(page, " The waiting adds up to %.2f us, about the most that a fix can gain.",
                               1e6 * finding->wait_seconds);
        page_add(page, PAGE_TEXT, "%s%s", finding->detail, wait)->indent = 1;
        page_add(page, PAGE_TEXT, "Try: %s", finding->advice)->indent = 1;
    }
    page_rest(page, shown, explanation->finding_count);
}

static void add_layers(struct page *page, const struct aie_explanation *explanation, size_t top)
{
    page_add(page, PAGE_HEADING, "The longest layers");
    page_table(page, "rrrrrll", "#\tTime us\tOf a run\tRead GB/s\tWrite GB/s\tLayer\tBound by");
    size_t shown = MIN(top, explanation->timed_count);
    for (size_t i = 0; i < shown; i++) {
        const tks_aie_layer *layer = explanation->program->layers[explanation->longest[i]];
        page_add(page, PAGE_ROW, "%u\t%.2f\t%s\t%s\t%s\t%.200s\t%s: %s", explanation->longest[i], 1e6 * layer->seconds,
                 page_percent(page, layer->seconds / explanation->seconds), rate_cell(page, layer->read),
                 rate_cell(page, layer->write), layer->name, tks_aie_verdict_name(layer->verdict), layer->reason)
            ->bar = layer->seconds;
    }
    page_rest(page, shown, explanation->timed_count);
}

static void add_gaps(struct page *page, const struct aie_explanation *explanation)
{
    if (explanation->gap_count == 0)
        return;
    page_add(page, PAGE_HEADING, "Not captured");
    for (size_t i = 0; i < explanation->gap_count; i++) {
        const struct aie_gap *gap = &explanation->gaps[i];
        if (!gap->setting) {
            page_add(page, PAGE_TEXT, "%s.", gap->what);
            continue;
        }
        page_add(page, PAGE_TEXT, "%s. In xrt.ini, under [%s]:", gap->what, gap->section);
        page_add(page, PAGE_CODE, "%s", gap->setting)->indent = 1;
    }
}

static bool give_page(const struct aie_timing *timing, size_t index, size_t top, struct report_sink *sink,
                      tks_error *error)
{
    struct page page = {0};
    struct aie_explanation explanation;
    aie_explain(&explanation, timing->report->programs[index], timing->times[index], &page);
    add_head(&page, &explanation, timing->report);
    if (explanation.timed_count > 0) {
        add_budget(&page, &explanation);
        add_findings(&page, &explanation, top ? top : DEFAULT_FINDINGS);
        add_layers(&page, &explanation, top ? top : DEFAULT_ROWS);
    }
    add_gaps(&page, &explanation);
    return report_give_page(sink, &page, error);
}

static bool give_pages(const struct aie_timing *timing, size_t top, struct report_sink *sink, tks_error *error)
{
    if (timing->report->program_count == 0) {
        struct page page = {0};
        page_add(&page, PAGE_TEXT, "No inference was profiled: the application ended before start_inference.");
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
    for (size_t row = 0; row < AIE_VERDICTS; row++) {
        tks_aie_verdict verdict = verdict_at(row);
        if (explanation->by_verdict[verdict].layers == 0)
            continue;
        jw_object(json, NULL);
        jw_string(json, "verdict", tks_aie_verdict_name(verdict));
        jw_u64(json, "layers", explanation->by_verdict[verdict].layers);
        write_time(json, explanation, explanation->by_verdict[verdict].seconds);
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
        jw_double(json, "read_gb_per_second", rate_of(layer->read));
        jw_double(json, "write_gb_per_second", rate_of(layer->write));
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
        aie_explain(&explanation, report->programs[i], timing->times[i], &texts);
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
    bool ok = aie_timing_read(&timing, npu_results_of(trace), error);
    if (ok && request->format == REPORT_JSON)
        ok = write_json(&timing, sink->out) || fail_memory(error);
    else if (ok)
        ok = give_pages(&timing, request->top, sink, error);
    aie_timing_free(&timing);
    return ok;
}
