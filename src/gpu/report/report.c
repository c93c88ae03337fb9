/* Explanations and loops, for all dispatches of a trace. */
#include "gpu/report/report.h"

#include "gpu/analysis/explain.h"
#include "gpu/report/reports.h"
#include "gpu/report/run/run.h"

#include <inttypes.h>
#include <math.h>
#include <strings.h>

/* It has an entry for each dispatch. It begins with the first, so that unusable input gives no output. */
struct report {
    struct report_sink *sink;
    enum report_format format;
    size_t top;
    unsigned show; /* TKS_GPU_SHOW_* */
    bool only_loops;

    struct json_writer json;
    size_t entries;
    size_t first_rank;
    bool mixes_ranks;
    tks_error page_failure; /* why an entry stopped the analysis */
};

static void begin_entry(struct report *report)
{
    report->entries++;
    if (report->format != REPORT_JSON)
        return;
    if (report->entries == 1) {
        report->json = (struct json_writer){.out = report->sink->out, .indented_levels = 4};
        jw_object(&report->json, NULL);
        jw_string(&report->json, "kind", "thread trace");
        if (report->only_loops)
            jw_string(&report->json, "by", "loop");
        jw_array(&report->json, "dispatches");
    }
    jw_object(&report->json, NULL);
}

/* JSON and CSV leave the page empty. */
static bool end_entry(struct report *report, struct page *page)
{
    if (report->format == REPORT_PAGES)
        return report_give_page(report->sink, page, &report->page_failure);
    if (report->format == REPORT_JSON)
        jw_end_object(&report->json);
    return out_flush(report->sink->out);
}

static void write_efficiency(struct out *out, double efficiency)
{
    if (isnan(efficiency))
        out_char(out, ',');
    else
        out_format(out, "%.4f,", efficiency);
}

/* The CSV has no column for the rank, and each rank numbers its dispatches from 1. */
static void note_mixed_ranks(struct report *report, const tks_gpu_dispatch *dispatch)
{
    if (report->entries == 1)
        report->first_rank = dispatch->rank;
    if (report->mixes_ranks || dispatch->rank == report->first_rank)
        return;
    report->mixes_ranks = true;
    report_note(report->sink, "the CSV has the dispatches of several ranks, and does not name them; "
                              "--process and --agent pick one, and --format json names each");
}

static void write_loops_csv(struct report *report, const struct gpu_explanation *explanation)
{
    struct out *out = report->sink->out;
    note_mixed_ranks(report, explanation->summary.dispatch);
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

void page_explanation(struct page *page, const struct gpu_explanation *explanation, unsigned show, size_t findings,
                      size_t top)
{
    page_heading_and_verdict(page, explanation);
    page_budget(page, explanation);
    page_findings(page, explanation, findings);
    /* Whoever put markers into a kernel wants to see them. */
    unsigned markers = explanation->regions.count > 0 ? TKS_GPU_SHOW_MARKERS : 0;
    page_tables(page, explanation, show | markers, top);
}

static void lay_out(struct page *page, const struct report *report, const struct gpu_explanation *explanation)
{
    if (report->only_loops || explanation->why_empty)
        page_heading(page, explanation);
    if (explanation->why_empty)
        return;
    if (report->only_loops)
        page_tables(page, explanation, TKS_GPU_SHOW_LOOPS, report->top);
    else
        page_explanation(page, explanation, report->show, report->top, report->top);
}

static bool add_explanation(void *user, struct gpu_explanation *explanation)
{
    struct report *report = user;
    struct page page = {0};
    begin_entry(report);
    if (report->format == REPORT_JSON)
        (report->only_loops ? write_loops_json : write_explanation_json)(&report->json, explanation);
    else if (report->format == REPORT_CSV)
        write_loops_csv(report, explanation);
    else
        lay_out(&page, report, explanation);
    bool ok = end_entry(report, &page);
    gpu_explanation_free(explanation);
    return ok;
}

/* `failure` is how the analysis ended. */
static bool end_report(struct report *report, const tks_error *failure, tks_error *error)
{
    if (report->format == REPORT_JSON && report->entries > 0) {
        jw_end_array(&report->json);
        jw_end_object(&report->json);
        out_char(report->sink->out, '\n');
    }
    return error_hand_over(report->page_failure.status ? &report->page_failure : failure, error) == TKS_OK;
}

static bool explain(tks_trace *trace, struct report report, tks_error *error)
{
    tks_error failure = {0};
    if (gpu_require_records(trace, &failure))
        gpu_explain(trace, &(struct gpu_explain_request){.user = &report, .take = add_explanation}, &failure);
    return end_report(&report, &failure, error);
}

static struct report report_for(const struct report_request *request, struct report_sink *sink)
{
    return (struct report){.sink = sink, .format = request->format, .top = request->top};
}

bool gpu_report_loops(tks_trace *trace, const struct report_request *request, struct report_sink *sink,
                      tks_error *error)
{
    struct report report = report_for(request, sink);
    report.only_loops = true;
    return explain(trace, report, error);
}

const char *const gpu_table_names[GPU_TABLE_COUNT] = {"loops",    "iteration", "matrix", "waits",    "stalls",
                                                      "barriers", "occupancy", "bounds", "counters", "markers"};

static unsigned tables_named(const char *name)
{
    for (unsigned i = 0; i < GPU_TABLE_COUNT; i++)
        if (strcasecmp(name, gpu_table_names[i]) == 0)
            return 1u << i;
    return strcasecmp(name, "all") == 0 ? TKS_GPU_SHOW_ALL : 0;
}

bool gpu_report_explanation(tks_trace *trace, const struct report_request *request, struct report_sink *sink,
                            tks_error *error)
{
    struct report report = report_for(request, sink);
    for (size_t i = 0; i < request->shown_count; i++)
        report.show |= tables_named(request->shown[i]);
    if (!gpu_wants_overview(trace, request))
        return explain(trace, report, error);
    if (!gpu_require_records(trace, error))
        return false;
    struct gpu_overview overview;
    bool ok = gpu_overview_read(&overview, trace, error);
    if (ok)
        ok = gpu_give_run_explanation(&overview, request, report.show, sink, error);
    gpu_overview_free(&overview);
    return ok;
}
