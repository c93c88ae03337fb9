#include "apple/view/analyses.h"

#include "apple/report/explain/explanation.h"
#include "apple/report/profile/reports.h"
#include "apple/view/profile/queries.h"
#include "base/text.h"
#include "family/reply.h"
#include "family/version_pages.h"

enum { TOP_ROWS = 50 };

struct analysis {
    struct apple_explanation *explanation; /* NULL after a failure */
    tks_error failure;
    struct version_pages *diffs;
};

uint32_t run_of_view(const struct apple_trace *trace, size_t view)
{
    return trace->bundle.runs.count > 1 ? trace->bundle.runs.items[view].number : 0;
}

static void free_analysis(void *result)
{
    struct analysis *analysis = result;
    apple_explanation_free(analysis->explanation);
    version_pages_free(analysis->diffs);
    free(analysis);
}

/* The pages' texts are their own, and their links lead into the shown trace, so the baselines need not stay. */
static bool compare(struct version_pages *pages, void *shown, const struct analysis_wish *wish, tks_error *error)
{
    const struct analysis *analysis = shown;
    if (!analysis->explanation) {
        *error = analysis->failure;
        return false;
    }
    size_t count = wish->baseline_count + 1;
    struct activity **activities = (struct activity **)calloc(count, sizeof *activities);
    if (!activities)
        return fail_memory(error);
    activities[count - 1] = analysis->explanation->activity;
    bool ok = true;
    for (size_t i = 0; ok && i + 1 < count; i++) {
        activities[i] = activity_read(wish->baselines[i]->state, 0, ONLY_THE_PROFILE, error);
        ok = activities[i] != NULL;
    }
    const struct activity *const *versions = (const struct activity *const *)activities;
    ok = ok && check_profiles_comparable(versions, count, error);
    for (size_t i = 0; ok && i + 1 < count; i++) {
        page_profile_diff(&pages->items[i], versions, count, i, TOP_ROWS);
        page_profile_diff(&pages->with_all_rows[i], versions, count, i, SIZE_MAX);
    }
    for (size_t i = 0; i + 1 < count; i++)
        activity_free(activities[i]);
    free((void *)activities);
    return ok;
}

static void *run(tks_trace *trace, struct model *model, const struct analysis_wish *wish)
{
    struct analysis *analysis = calloc(1, sizeof *analysis);
    if (!analysis) {
        model->out_of_memory = true;
        return NULL;
    }
    /* Loading has given the warnings. */
    struct apple_trace quiet = *(const struct apple_trace *)trace->state;
    quiet.options.on_warning = NULL;
    analysis->explanation = apple_explain(&quiet, run_of_view(&quiet, wish->view), &analysis->failure);
    analysis->diffs = version_pages_make(compare, analysis, model, wish);
    if (analysis->diffs)
        return analysis;
    free_analysis(analysis);
    return NULL;
}

/* The analysis has read the trace for itself, so its functions have other numbers than those of the view. */
static void write_call_link(struct json_writer *json, const struct apple_profile *profile, const struct page_link *link)
{
    bool is_of_function = link->item == APPLE_LINK_FUNCTION || link->item == APPLE_LINK_CALLER;
    const struct apple_function *function = is_of_function ? namer_same_function(profile->namer, link->subject) : NULL;
    jw_object(json, "link");
    jw_object(json, "call");
    jw_bool(json, "bottomUp", link->item == APPLE_LINK_SAMPLES || link->item == APPLE_LINK_FUNCTION);
    if (function)
        jw_u64(json, "key", function->number);
    else if (link->item == APPLE_LINK_PROCESS)
        jw_u64(json, "key", call_key_of_process(link->subject));
    jw_end_object(json);
    jw_end_object(json);
}

static void write_link(struct json_writer *json, const void *user, const struct page_link *link)
{
    const struct request *request = user;
    const struct analysis *analysis = request->analysis;
    const struct apple_view *view = request->model->family_view;
    if (!view)
        return;
    if (link->item != APPLE_LINK_PLACE) {
        if (view->profile)
            write_call_link(json, view->profile, link);
        return;
    }
    const struct kdebug_thread *thread = link->subject == analysis->explanation ? NULL : link->subject;
    const struct model_track *track = thread ? id_map_get(&view->tracks, thread->tid) : NULL;
    jw_object(json, "link");
    jw_object(json, "place");
    if (track)
        jw_u64(json, "track", track->id);
    jw_i64(json, "from", link->begin + view->shift);
    jw_i64(json, "to", MAX(link->end, link->begin + 1) + view->shift);
    jw_end_object(json);
    jw_end_object(json);
}

static void lay_out(struct page *page, struct apple_explanation *explanation, const char *key, size_t top)
{
    if (text_equal(key, "overview")) {
        page_apple_overview(page, explanation);
        return;
    }
    const struct apple_section *section = apple_sections;
    while (section->key && !text_equal(section->key, key))
        section++;
    if (!section->key)
        section = apple_sections;
    if (!section->add(page, explanation, top))
        page_add(page, PAGE_TEXT, "The trace has %s.", section->why_empty);
    if (section == apple_sections)
        page_profile_caveats(page, explanation->activity);
}

static bool write_section(struct request *request)
{
    const struct analysis *analysis = request->analysis;
    const char *key = request_text(request, "section");
    bool has_all_rows = request_flag(request, "allRows");
    const struct page *diff = version_page_asked(analysis->diffs, request);
    struct page page = {0};
    bool is_diff = analysis->explanation && text_equal(key, "diff");
    if (!analysis->explanation)
        page_add(&page, PAGE_TEXT, "%s", analysis->failure.message);
    else if (!is_diff)
        lay_out(&page, analysis->explanation, key, has_all_rows ? SIZE_MAX : TOP_ROWS);
    bool ok = page_finish(&page);
    jw_array(&request->json, "blocks");
    write_page_blocks(&request->json, is_diff ? diff : &page, write_link, request);
    jw_end_array(&request->json);
    page_free(&page);
    return ok || fail_memory(request->error);
}

static const char *why_no_diff(const void *result)
{
    const struct analysis *analysis = result;
    return analysis->explanation ? version_pages_refusal(analysis->diffs) : analysis->failure.message;
}

static const struct report_section sections[] = {
    {"overview", "Overview"},
    {"findings", "Findings"},
    {"cpu", "CPU time"},
    {"launch", "Launch"},
    {"main", "Main thread"},
    {"wakes", "Wake-ups"},
    {"calls", "System calls"},
    {"disk", "Disk"},
    {"signposts", "Signposts"},
    {"diff", "Diff"},
    {0},
};

const struct family_analyses apple_analyses = {sections, run, free_analysis, write_section, why_no_diff};
