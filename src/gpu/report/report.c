/* The public functions that write explanations, loops and diffs. */
#include "gpu/report/report.h"

#include "formats/page_text.h"
#include "gpu/analysis/explain.h"

#include <inttypes.h>
#include <math.h>

/* It begins with its first entry, so that unusable input gives no output. */
struct report {
    tks_gpu_report_options options;
    struct out out;
    struct json_writer json;
    const char *list; /* the key of its entries */
    bool only_loops;
    size_t entries;
    double slowdown;
    bool out_of_memory;
    tks_error why_none; /* of the first entry that was passed over */
};

static bool is_json(const struct report *report)
{
    return report->options.format == TKS_GPU_JSON;
}

static void begin_entry(struct report *report)
{
    if (is_json(report) && report->entries == 0) {
        report->json = (struct json_writer){.out = &report->out, .indented_levels = 4};
        jw_object(&report->json, NULL);
        jw_string(&report->json, "kind", "thread trace");
        if (report->only_loops)
            jw_string(&report->json, "by", "loop");
        jw_array(&report->json, report->list);
    }
    if (is_json(report))
        jw_object(&report->json, NULL);
    else if (report->options.format == TKS_GPU_TEXT && report->entries > 0)
        out_char(&report->out, '\n');
    report->entries++;
}

/* Frees the page, which only text fills. */
static bool end_entry(struct report *report, struct page *page)
{
    if (is_json(report))
        jw_end_object(&report->json);
    report->out_of_memory = page->failed;
    if (!page->failed)
        out_page(&report->out, page);
    page_free(page);
    return out_flush(&report->out) && !report->out_of_memory;
}

static void write_efficiency(struct out *out, double efficiency)
{
    if (isnan(efficiency))
        out_char(out, ',');
    else
        out_format(out, "%.4f,", efficiency);
}

static void write_loops_csv(struct report *report, const struct gpu_explanation *explanation)
{
    struct out *out = &report->out;
    if (report->entries == 1)
        out_text(out, "\"Dispatch\",\"Loop\",\"Depth\",\"Main\",\"CodeObj\",\"Vaddr\",\"Entries\",\"Iterations\","
                      "\"Instructions\","
                      "\"Cycles\",\"CyclesPerIteration\",\"Min\",\"P10\",\"Median\",\"P90\",\"Max\",\"MfmaPerWave\","
                      "\"MfmaPerSimd\","
                      "\"File\",\"Line\"\n");
    for (size_t i = 0; i < explanation->loops.count; i++) {
        const struct gpu_loop *loop = &explanation->loops.items[i];
        const tks_gpu_instruction *header = explanation->rows.items[loop->header].instruction;
        const int64_t spread[] = {loop->spread.least, loop->spread.p10, loop->spread.median, loop->spread.p90,
                                  loop->spread.most};
        out_format(
            out, "%" PRIu64 ",%zu,%u,%d,%" PRIu64 ",%" PRIu64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 ",%.2f,",
            explanation->summary.dispatch->number, i, loop->depth, i == explanation->main_loop,
            header->function->code_object, header->address, loop->entries, loop->iterations, loop->sums.instructions,
            loop->sums.cycles, ratio(loop->sums.cycles, loop->iterations));
        for (size_t k = 0; k < COUNT_OF(spread); k++)
            out_format(out, "%" PRId64 ",", spread[k]);
        write_efficiency(out, gpu_matrix_efficiency(loop, loop->sums.cycles));
        write_efficiency(out, gpu_matrix_efficiency(loop, loop->simd_cycles));
        out_csv_text(out, header->source ? header->source->file : "");
        out_char(out, ',');
        if (header->source && header->source->line >= 0)
            out_i64(out, header->source->line);
        out_char(out, '\n');
    }
}

static void lay_out(struct page *page, const struct report *report, const struct gpu_explanation *explanation)
{
    page_heading(page, explanation);
    if (explanation->why_empty)
        return;
    if (!report->only_loops) {
        page_budget(page, explanation);
        page_findings(page, explanation, report->options.top);
    }
    page_tables(page, explanation, report->only_loops ? TKS_GPU_SHOW_LOOPS : report->options.show, report->options.top);
}

static bool add_explanation(void *user, struct gpu_explanation *explanation)
{
    struct report *report = user;
    struct page page = {0};
    begin_entry(report);
    if (is_json(report))
        (report->only_loops ? write_loops_json : write_explanation_json)(&report->json, explanation);
    else if (report->options.format == TKS_GPU_CSV)
        write_loops_csv(report, explanation);
    else
        lay_out(&page, report, explanation);
    bool ok = end_entry(report, &page);
    gpu_explanation_free(explanation);
    return ok;
}

static bool begin_report(struct report *report, const tks_gpu_report_options *options, tks_error *error)
{
    return copy_sized(&report->options, sizeof report->options, options, error) &&
           ((report->out.write && report->options.format <= (report->only_loops ? TKS_GPU_CSV : TKS_GPU_JSON)) ||
            fail(error, TKS_ERROR_ARGUMENT, "a report needs a function that writes, and a format that it comes in"));
}

static tks_status end_report(struct report *document, tks_error *failure, tks_error *error)
{
    if (is_json(document) && document->entries > 0) {
        jw_end_array(&document->json);
        jw_end_object(&document->json);
        out_char(&document->out, '\n');
    }
    if (document->out_of_memory)
        fail_memory(failure);
    out_close(&document->out, failure);
    return error_hand_over(failure, error);
}

static bool has_records(const tks_trace *trace, tks_error *error)
{
    size_t count = tks_gpu_dispatch_count(trace);
    for (size_t i = 0; i < count; i++)
        if (tks_gpu_dispatch_at(trace, i)->form != TKS_GPU_TOTALS)
            return true;
    return count == 0 || fail(error, TKS_ERROR_INPUT,
                              "%s holds only totals per instruction, which `tickscope stats` shows. The analyses need "
                              "the dispatch's .att files or its ui_output folder with wave files",
                              tks_gpu_dispatch_at(trace, 0)->path);
}

static tks_status explain(tks_trace *trace, const tks_gpu_report_options *options, struct report report,
                          tks_error *error)
{
    tks_error failure = {0};
    if (begin_report(&report, options, &failure) && has_records(trace, &failure))
        gpu_explain(trace, &(struct gpu_explain_request){.user = &report, .take = add_explanation}, &failure);
    return end_report(&report, &failure, error);
}

tks_status tks_gpu_explain(tks_trace *trace, const tks_gpu_report_options *options, tks_write_fn *write, void *user,
                           tks_error *error)
{
    return explain(trace, options, (struct report){.out = {.write = write, .user = user}, .list = "dispatches"}, error);
}

tks_status tks_gpu_loops(tks_trace *trace, const tks_gpu_report_options *options, tks_write_fn *write, void *user,
                         tks_error *error)
{
    return explain(trace, options,
                   (struct report){.out = {.write = write, .user = user}, .list = "dispatches", .only_loops = true},
                   error);
}

/* Stops at the first pair that can be compared: without one, the whole diff fails. */
static bool note_unrelated(void *user, const struct gpu_diff *diff)
{
    struct report *report = user;
    if (diff->why_not && !report->why_none.status)
        fail(&report->why_none, TKS_ERROR_INPUT, "%s", diff->why_not);
    return diff->why_not != NULL;
}

static bool add_diff(void *user, const struct gpu_diff *diff)
{
    struct report *report = user;
    struct page page = {0};
    begin_entry(report);
    if (is_json(report))
        write_diff_json(&report->json, diff);
    else
        page_diff(&page, diff, report->options.top);
    if (!diff->why_not && gpu_diff_is_real(diff))
        report->slowdown = MAX(report->slowdown, diff->change);
    return end_entry(report, &page);
}

tks_status tks_gpu_diff(tks_trace *before, tks_trace *after, const tks_gpu_report_options *options, tks_write_fn *write,
                        void *user, double *slowdown, tks_error *error)
{
    struct report report = {.out = {.write = write, .user = user}, .list = "kernels"};
    gpu_explanations sides[SIDES] = {0};
    tks_error failure = {0};
    if (begin_report(&report, options, &failure) && has_records(before, &failure) && has_records(after, &failure) &&
        gpu_explain_all(before, &sides[BEFORE], &failure) && gpu_explain_all(after, &sides[AFTER], &failure)) {
        if (gpu_compare_all(sides, note_unrelated, &report, &failure)) {
            failure = report.why_none;
        } else if (failure.status == TKS_ERROR_STOPPED) {
            failure = (tks_error){0};
            gpu_compare_all(sides, add_diff, &report, &failure);
        }
    }
    gpu_explanations_free(&sides[BEFORE]);
    gpu_explanations_free(&sides[AFTER]);
    if (slowdown)
        *slowdown = report.slowdown;
    return end_report(&report, &failure, error);
}
