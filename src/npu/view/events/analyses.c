/* Loading has summed up the trace already, so all that is left to analyse is the diff. */
#include "npu/view/events/analyses.h"

#include "base/text.h"
#include "family/reply.h"
#include "family/version_pages.h"
#include "npu/opening/trace.h"
#include "npu/report/events/reports.h"
#include "npu/report/events/sections.h"
#include "npu/view/events/view.h"

/* The first is a row for each core of a large array. The findings lie below the cores, so that page lists fewer. */
enum { TOP_ROWS = 400, TOP_CORES = 32 };

static struct event_summary *read_baseline(const tks_trace *baseline, tks_error *error)
{
    const struct event_source *source = npu_events_of(baseline);
    if (!source) {
        fail(error, TKS_ERROR_ARGUMENT, NPU_KINDS_DIFFER);
        return NULL;
    }
    return event_summary_read(source, true, error);
}

/* The pages' texts are their own, so the baselines need not stay. */
static bool compare(struct version_pages *pages, void *shown, const struct analysis_wish *wish, tks_error *error)
{
    size_t count = wish->baseline_count;
    struct event_summary **summaries = (struct event_summary **)calloc(count + 1, sizeof *summaries);
    if (!summaries)
        return fail_memory(error);
    summaries[count] = shown;
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++) {
        summaries[i] = read_baseline(wish->baselines[i], error);
        ok = summaries[i] != NULL;
    }
    if (ok)
        ok = page_event_diffs(pages, (const struct event_summary *const *)summaries, count + 1, error);
    for (size_t i = 0; i < count; i++)
        event_summary_free(summaries[i]);
    free((void *)summaries);
    return ok;
}

static void *make_diff(tks_trace *trace, struct model *model, const struct analysis_wish *wish)
{
    (void)trace;
    const struct event_view *view = model->family_view;
    return version_pages_make(compare, view->summary, model, wish);
}

static void write_link(struct json_writer *json, const void *user, const struct page_link *link)
{
    const struct event_view *view = user;
    const struct event_capture *capture = view->summary->capture;
    bool is_of_shown_trace = link->item < capture->units.count && link->subject == &capture->units.items[link->item];
    if (!is_of_shown_trace)
        return;
    jw_object(json, "link");
    jw_object(json, "place");
    jw_u64(json, "track", track_near(&view->units[link->item], link->lane)->id);
    jw_i64(json, "from", link->begin);
    jw_i64(json, "to", MAX(link->end, link->begin + 1));
    jw_end_object(json);
    jw_end_object(json);
}

/* The first, if none has the key. */
static const struct event_section *section_with(const char *key)
{
    for (const struct event_section *section = event_sections; section->key; section++)
        if (text_equal(section->key, key))
            return section;
    return event_sections;
}

static void add_section(struct page *page, const struct event_summary *summary, const char *key, bool has_all_rows)
{
    const struct event_section *section = section_with(key);
    size_t top = section == event_sections ? TOP_CORES : TOP_ROWS;
    if (!section->add(page, summary, has_all_rows ? SIZE_MAX : top))
        page_add(page, PAGE_TEXT, "The trace has %s.", section->why_empty);
}

static void write_blocks(struct request *request, const struct page *page)
{
    jw_array(&request->json, "blocks");
    write_page_blocks(&request->json, page, write_link, request->model->family_view);
    jw_end_array(&request->json);
}

static bool write_section(struct request *request)
{
    const char *key = request_text(request, "section");
    if (text_equal(key, "diff")) {
        write_blocks(request, version_page_asked(request->analysis, request));
        return true;
    }
    const struct event_view *view = request->model->family_view;
    struct page page = {0};
    if (text_equal(key, "overview"))
        page_event_overview(&page, view->summary);
    else
        add_section(&page, view->summary, key, request_flag(request, "allRows"));
    bool ok = page_finish(&page);
    write_blocks(request, &page);
    page_free(&page);
    return ok || fail_memory(request->error);
}

static const struct report_section sections[] = {
    {"overview", "Overview"},   {"findings", "Findings"}, {"calls", "Calls"},
    {"stalls", "Stalls"},       {"ports", "Ports"},       {"events", "Other events"},
    {"addresses", "Addresses"}, {"diff", "Diff"},         {0},
};

const struct family_analyses event_analyses = {sections, make_diff, version_pages_free, write_section,
                                               version_pages_refusal};
