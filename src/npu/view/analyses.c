/* Loading has made the report already, so all that is left to analyse is the diff. */
#include "npu/view/analyses.h"

#include "base/text.h"
#include "family/reply.h"
#include "family/version_pages.h"
#include "npu/opening/trace.h"
#include "npu/report/diff.h"
#include "npu/report/sections.h"
#include "npu/view/view.h"

static bool compare(struct version_pages *pages, void *shown, const struct analysis_wish *wish, tks_error *error)
{
    size_t count = wish->baseline_count;
    for (size_t i = 0; i < count; i++)
        if (!npu_results_of(wish->baselines[i]))
            return fail(error, TKS_ERROR_ARGUMENT, NPU_KINDS_DIFFER);
    tks_trace **traces = (tks_trace **)calloc(count + 1, sizeof *traces);
    if (!traces)
        return fail_memory(error);
    for (size_t i = 0; i < count; i++)
        traces[i] = wish->baselines[i];
    traces[count] = shown;
    bool ok = aie_page_versions(pages, traces, count + 1, error);
    free((void *)traces);
    return ok;
}

static void *make_diff(tks_trace *trace, struct model *model, const struct analysis_wish *wish)
{
    return version_pages_make(compare, trace, model, wish);
}

/* A link measures its place, so one to a place without a length would make a duration up. */
static void write_link(struct json_writer *json, const void *user, const struct page_link *link)
{
    struct model_place place = aie_place_of(user, link->lane, link->item, link->begin);
    if (!place.track || place.end == place.start)
        return;
    jw_object(json, "link");
    jw_object(json, "place");
    jw_u64(json, "track", place.track->id);
    jw_i64(json, "from", place.start);
    jw_i64(json, "to", place.end);
    jw_end_object(json);
    jw_end_object(json);
}

static void write_blocks(struct request *request, const struct page *page)
{
    jw_array(&request->json, "blocks");
    write_page_blocks(&request->json, page, write_link, request->model->family_view);
    jw_end_array(&request->json);
}

static void add_explanations(struct page *page, const struct aie_timing *timing, size_t top)
{
    if (timing->report->program_count == 0)
        page_add(page, PAGE_TEXT, AIE_NOTHING_PROFILED);
    for (size_t i = 0; i < timing->report->program_count; i++) {
        struct aie_explanation explanation;
        aie_explain(&explanation, timing, i, page);
        aie_page_explanation(page, &explanation, top);
    }
}

static bool write_section(struct request *request)
{
    const char *key = request_text(request, "section");
    if (text_equal(key, "diff")) {
        write_blocks(request, version_page_asked(request->analysis, request));
        return true;
    }
    const struct aie_view *view = request->model->family_view;
    struct page page = {0};
    if (text_equal(key, "overview"))
        aie_page_overview(&page, &view->timing);
    else
        add_explanations(&page, &view->timing, request_flag(request, "allRows") ? SIZE_MAX : 0);
    bool ok = page_finish(&page);
    write_blocks(request, &page);
    page_free(&page);
    return ok || fail_memory(request->error);
}

static const struct report_section sections[] = {
    {"overview", "Overview"}, {"findings", "Findings"}, {"diff", "Diff"}, {0}};

const struct family_analyses aie_analyses = {sections, make_diff, version_pages_free, write_section,
                                             version_pages_refusal};
