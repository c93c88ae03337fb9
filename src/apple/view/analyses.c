#include "apple/view/analyses.h"

#include "apple/report/explain/explanation.h"
#include "apple/report/profile/reports.h"
#include "apple/view/profile/queries.h"
#include "base/text.h"
#include "family/reply.h"

enum { TOP_ROWS = 50 };

struct analysis {
    struct apple_explanation *explanation; /* NULL after a failure */
    tks_error failure;
    struct page diff, whole_diff; /* the second has all rows; it is empty where there is no comparison */
};

uint32_t run_of_view(const struct apple_trace *trace, size_t view)
{
    return trace->bundle.runs.count > 1 ? trace->bundle.runs.items[view].number : 0;
}

static void free_analysis(void *result)
{
    struct analysis *analysis = result;
    apple_explanation_free(analysis->explanation);
    page_free(&analysis->diff);
    page_free(&analysis->whole_diff);
    free(analysis);
}

/* The page's texts are its own, so the baselines need not stay. */
static void compare(struct analysis *analysis, const struct analysis_wish *wish)
{
    size_t count = wish->baseline_count + 1;
    struct activity **activities = (struct activity **)calloc(count, sizeof *activities);
    tks_error failure = {0};
    bool ok = activities ? true : fail_memory(&failure);
    for (size_t i = 0; ok && i < count; i++) {
        activities[i] = i + 1 == count ? analysis->explanation->activity
                                       : activity_read(wish->baselines[i]->state, 0, ONLY_THE_PROFILE, &failure);
        ok = activities[i] != NULL;
    }
    if (ok && check_profiles_comparable((const struct activity *const *)activities, count, &failure)) {
        page_profile_diff(&analysis->diff, (const struct activity *const *)activities, count, TOP_ROWS);
        page_profile_diff(&analysis->whole_diff, (const struct activity *const *)activities, count, SIZE_MAX);
    } else {
        page_add(&analysis->diff, PAGE_TEXT, BASELINE_UNUSABLE "%s", failure.message);
    }
    for (size_t i = 0; activities && i + 1 < count; i++)
        activity_free(activities[i]);
    free((void *)activities);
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
    if (wish->baseline_failure)
        page_add(&analysis->diff, PAGE_TEXT, BASELINE_UNUSABLE "%s", wish->baseline_failure->message);
    else if (wish->baseline_count == 0)
        page_add(&analysis->diff, PAGE_TEXT, BASELINE_MISSING);
    else if (analysis->explanation)
        compare(analysis, wish);
    if (!page_finish(&analysis->diff) || !page_finish(&analysis->whole_diff))
        model->out_of_memory = true;
    if (!model->out_of_memory && !model->cancelled)
        return analysis;
    free_analysis(analysis);
    return NULL;
}

static void write_link(struct json_writer *json, const void *user, const struct page_link *link)
{
    const struct request *request = user;
    const struct analysis *analysis = request->analysis;
    const struct apple_view *view = request->model->family_view;
    if (!view)
        return;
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
    const struct page *diff =
        has_all_rows && analysis->whole_diff.blocks.count > 0 ? &analysis->whole_diff : &analysis->diff;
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

const struct family_analyses apple_analyses = {sections, run, free_analysis, write_section};
