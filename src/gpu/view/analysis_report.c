/* The reports of the analyses, with links into the timeline and the listing. */
#include "base/text.h"
#include "gpu/report/report.h"
#include "query/gpu/analysis.h"

enum { TOP_ROWS = 50, MAX_LISTED_ROWS = 4000, MAX_LOOP_CHOICES = 200 };

static const char *const tables[] = {"loops", "iteration", "matrix", "waits", "stalls", "barriers", "occupancy"};

static void lay_out_diff(struct page *page, const struct analysis *analysis, bool side_by_side)
{
    if (analysis->no_diff.status)
        page_add(page, PAGE_TEXT, "The baseline cannot be used: %s", analysis->no_diff.message);
    else if (!analysis->baseline)
        page_add(page, PAGE_TEXT,
                 "There is no baseline. Run `tickscope view AFTER --baseline BEFORE`; in VS Code, use "
                 "\"Tickscope: Compare With Baseline\".");
    else if (side_by_side && !analysis->diff.why_not)
        page_aligned(page, &analysis->diff, MAX_LISTED_ROWS);
    else
        page_diff(page, &analysis->diff, TOP_ROWS / 2);
}

static void lay_out(struct page *page, const struct request *request, const struct analysis *analysis)
{
    const struct gpu_explanation *explanation = analysis->explanation;
    const char *section = request_text(request, "section");
    size_t loop = request_index(request, "loop", explanation->main_loop), table = 0;
    while (table < COUNT_OF(tables) && !text_equal(section, tables[table]))
        table++;
    if (explanation->why_empty) {
        page_add(page, PAGE_TEXT, "%s", explanation->why_empty);
    } else if (text_equal(section, "diff") || text_equal(section, "aligned")) {
        lay_out_diff(page, analysis, text_equal(section, "aligned"));
    } else if (text_equal(section, "iteration") && loop < explanation->loops.count) {
        page_iteration(page, explanation, (uint32_t)loop, MAX_LISTED_ROWS);
    } else if (table < COUNT_OF(tables)) {
        page_tables(page, explanation, 1u << table, TOP_ROWS);
    } else if (text_equal(section, "budget")) {
        page_heading(page, explanation);
        page_budget(page, explanation);
    } else {
        page_findings(page, explanation, 0);
    }
}

static void write_link(struct json_writer *json, const struct analysis *analysis, struct page_link link)
{
    const struct gpu_explanation *explanation = link.subject;
    int64_t label = analysis_label(analysis, explanation, link.item);
    const struct lane_tracks *tracks =
        link.end > link.begin ? analysis_lane(analysis, &explanation->waves.items[link.lane]) : NULL;
    if (!label && !tracks)
        return;
    jw_object(json, "link");
    if (label)
        jw_i64(json, "label", label);
    if (tracks) {
        jw_object(json, "place");
        jw_u64(json, "track", tracks->lane->id);
        jw_i64(json, "from", link.begin + tracks->lane->shift);
        jw_i64(json, "to", link.end + tracks->lane->shift);
        jw_end_object(json);
    }
    jw_end_object(json);
}

static void write_blocks(struct json_writer *json, const struct analysis *analysis, const struct page *page)
{
    static const char *const kinds[] = {"title", "heading", "finding", "text", "code", "table", "row"};
    for (size_t i = 0; i < page->blocks.count; i++) {
        const struct page_block *block = &page->blocks.items[i];
        jw_object(json, NULL);
        jw_string(json, "kind", kinds[block->kind]);
        jw_string(json, "text", block->text);
        jw_string(json, "sides", block->sides ? block->sides : "");
        jw_string(json, "tone", block->tone ? block->tone : "");
        jw_u64(json, "indent", block->indent);
        jw_double(json, "bar", block->bar);
        jw_double(json, "low", block->low);
        jw_double(json, "high", block->high);
        if (block->link.subject)
            write_link(json, analysis, block->link);
        jw_end_object(json);
    }
}

bool query_report(struct request *request)
{
    const struct analysis *analysis = request->session->analysis;
    const struct gpu_explanation *explanation = analysis ? analysis->explanation : NULL;
    struct json_writer *json = &request->json;
    struct page page = {0};
    if (explanation)
        lay_out(&page, request, analysis);
    else if (analysis)
        page_add(&page, PAGE_TEXT, "%s", analysis->failure.message);
    jw_bool(json, "isAnalysed", analysis != NULL);
    jw_array(json, "blocks");
    write_blocks(json, analysis, &page);
    jw_end_array(json);
    jw_array(json, "loops");
    for (size_t i = 0; explanation && i < MIN(explanation->loops.count, MAX_LOOP_CHOICES); i++)
        jw_string(json, NULL, page_row_line(&page, explanation, explanation->loops.items[i].header));
    jw_end_array(json);
    jw_known(json, "mainLoop",
             explanation && explanation->main_loop != GPU_NONE ? (int64_t)explanation->main_loop : -1);
    bool ok = !page.failed || fail_memory(request->error);
    page_free(&page);
    return ok;
}

bool query_analyse(struct request *request)
{
    struct query_session *session = request->session;
    if (session->state == LOAD_DONE && !session->analysis) {
        session->model->cancelled = false;
        session->analysis_waits = true;
        session->interrupts_naming = true;
        session->state = LOAD_RUNNING;
        pthread_cond_signal(&session->wake);
    }
    return true;
}

/* Only an editor names files. A browser gets those of the command line. */
bool query_baseline(struct request *request)
{
    struct query_session *session = request->session;
    if (!session->is_for_editor)
        return refuse_request(request);
    const char *path = arena_string(&session->arena, request_text(request, "path"));
    if (!path)
        return fail_memory(request->error);
    session->options.baseline = path;
    return session_select_view(session, session->view, request->error);
}
