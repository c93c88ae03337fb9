/* The reports of the analyses, with links into the timeline and the listing. */
#include "gpu/report/report.h"
#include "base/bytes.h"
#include "base/text.h"
#include "family/reply.h"
#include "gpu/view/analyses/analysis.h"
#include "gpu/view/queries.h"

enum { TOP_ROWS = 50, MAX_LISTED_ROWS = 4000, MAX_LOOP_CHOICES = 200 };

/* The rows of a table: a few, until the user opens the rest. */
static size_t most_rows(const struct request *request, size_t few)
{
    return request_flag(request, "allRows") ? SIZE_MAX : few;
}

static void add_diff(struct page *page, const struct analysis *analysis, size_t top)
{
    if (analysis->histories.count > 0)
        page_history(page, analysis->histories.items);
    page_diff(page, &analysis->diff, top);
}

static const char only_totals[] =
    "This file holds only totals per instruction. The analyses need records, which are in "
    "a dispatch's .att files or wave files.";

static bool has_only_totals(const struct gpu_explanation *explanation)
{
    return explanation->summary.dispatch->form == TKS_GPU_TOTALS;
}

/* NULL if it can be used, or there is none. With several, the table of all versions is still worth showing. */
static const char *why_baseline_is_unusable(const struct analysis *analysis)
{
    if (analysis->no_diff.status)
        return analysis->no_diff.message;
    return analysis->baseline_count == 1 ? analysis->diff.why_not : NULL;
}

static const char *why_no_diff(const void *result)
{
    const struct analysis *analysis = result;
    if (!analysis->explanation)
        return analysis->failure.message;
    if (has_only_totals(analysis->explanation))
        return only_totals;
    if (analysis->explanation->why_empty)
        return analysis->explanation->why_empty;
    return why_baseline_is_unusable(analysis);
}

static void lay_out_diff(struct page *page, const struct request *request, const struct analysis *analysis)
{
    const char *reason = why_baseline_is_unusable(analysis);
    if (reason)
        page_add(page, PAGE_TEXT, BASELINE_UNUSABLE "%s", reason);
    else if (analysis->baseline_count == 0)
        page_add(page, PAGE_TEXT, BASELINE_MISSING);
    else
        add_diff(page, analysis, most_rows(request, TOP_ROWS / 2));
}

static void lay_out(struct page *page, const struct request *request, const struct analysis *analysis)
{
    const struct gpu_explanation *explanation = analysis->explanation;
    const char *section = request_text(request, "section");
    size_t loop = request_index(request, "loop", explanation->main_loop), table = 0;
    while (table < GPU_TABLE_COUNT && !text_equal(section, gpu_table_names[table]))
        table++;
    if (has_only_totals(explanation)) {
        page_add(page, PAGE_TEXT, "%s", only_totals);
        page_add(page, PAGE_TEXT, "Show the totals in the listing")->tab = "Disasm";
    } else if (explanation->why_empty) {
        page_add(page, PAGE_TEXT, "%s", explanation->why_empty);
    } else if (text_equal(section, "diff") || text_equal(section, "aligned")) {
        lay_out_diff(page, request, analysis);
    } else if (text_equal(section, "iteration") && loop < explanation->loops.count) {
        page_iteration(page, explanation, (uint32_t)loop, most_rows(request, MAX_LISTED_ROWS));
    } else if (table < GPU_TABLE_COUNT) {
        page_tables(page, explanation, 1u << table, most_rows(request, TOP_ROWS));
    } else if (text_equal(section, "overview")) {
        page_overview(page, explanation);
    } else if (text_equal(section, "budget")) {
        page_heading(page, explanation);
        page_budget(page, explanation);
    } else {
        page_verdict(page, explanation, PAGE_TEXT);
        page_findings(page, explanation, most_rows(request, GPU_DEFAULT_FINDINGS));
    }
}

static void write_link(struct json_writer *json, const void *user, const struct page_link *link)
{
    analysis_write_link(json, user, link->item, (struct gpu_place){link->lane, link->begin, link->end});
}

/* The lanes of an engine share their shift, and an event limit may have left out the wave's own. */
static int64_t shift_of_wave(const void *user, uint32_t wave)
{
    const struct analysis *analysis = user;
    unsigned engine = analysis->explanation->waves.items[wave].engine;
    for (size_t i = 0; i < analysis->model->tracks.count; i++) {
        const struct model_track *track = analysis->model->tracks.items[i];
        if (track->spec.kind == MODEL_LANE && bits(track->spec.tag, 24, 47) == engine)
            return track->shift;
    }
    return 0;
}

static bool write_section(struct request *request)
{
    const struct analysis *analysis = request->analysis;
    const struct gpu_explanation *explanation = analysis->explanation;
    struct json_writer *json = &request->json;
    struct page page = {.is_for_viewer = true, .lane_shift = shift_of_wave, .viewer = analysis};
    if (explanation)
        lay_out(&page, request, analysis);
    else
        page_add(&page, PAGE_TEXT, "%s", analysis->failure.message);
    jw_array(json, "blocks");
    write_page_blocks(json, &page, write_link, analysis);
    jw_end_array(json);
    jw_array(json, "loops");
    for (size_t i = 0; explanation && i < MIN(explanation->loops.count, MAX_LOOP_CHOICES); i++)
        jw_string(json, NULL, page_row_line(&page, explanation, explanation->loops.items[i].header));
    jw_end_array(json);
    jw_known(json, "mainLoop",
             explanation && explanation->main_loop != GPU_NONE ? (int64_t)explanation->main_loop : -1);
    bool out_of_memory = page.failed;
    page_free(&page);
    if (out_of_memory)
        return fail_memory(request->error);
    return true;
}

static const struct report_section sections[] = {
    {"overview", "Overview"}, {"findings", "Findings"},   {"bounds", "Bounds"},        {"budget", "Budget"},
    {"loops", "Loops"},       {"iteration", "Iteration"}, {"matrix", "Matrix pipe"},   {"waits", "Waits"},
    {"stalls", "Stalls"},     {"barriers", "Barriers"},   {"occupancy", "Occupancy"},  {"counters", "Counters"},
    {"markers", "Markers"},   {"diff", "Diff"},           {"aligned", "Side by side"}, {0},
};

const struct family_analyses gpu_analyses = {sections, analysis_run, analysis_free, write_section, why_no_diff};
