/* The reports of `diff`: the pairs of two traces, or the histories of more. Dispatches are compared one at a time, and
 * to the last also when the reader stops early, so that the slowdown is always that of all. */
#include "gpu/report/report.h"
#include "gpu/report/reports.h"
#include "gpu/report/run/changes.h"

struct comparison {
    struct gpu_series series;
    const struct report_request *request;
    struct report_sink *sink;

    struct gpu_slowdown slowdown;
    bool has_any;      /* a diff that could be made. Nothing is written until then, since without one the whole fails */
    tks_error why_not; /* of the first that could not */

    bool sums_up; /* there are too many for a page each */
    struct gpu_changes changes;
    struct json_writer json;
    tks_error output_failure;
};

static bool has_two(const struct comparison *comparison)
{
    return comparison->series.count == SIDES;
}

/* A table across versions also lists what only the newest has. */
static bool is_listed(const struct comparison *comparison, size_t candidate)
{
    if (has_two(comparison))
        return gpu_series_has_partner(&comparison->series, candidate);
    return !gpu_series_newest(&comparison->series)->items[candidate].is_empty;
}

static void judge_diff(struct comparison *comparison, const struct gpu_diff *diff, size_t candidate, size_t version)
{
    if (!gpu_was_compared(diff))
        return;
    if (gpu_diff_slowdown(diff) > comparison->slowdown.percent)
        comparison->slowdown = (struct gpu_slowdown){gpu_diff_slowdown(diff), candidate, version};
}

static void judge(struct comparison *comparison, const struct gpu_history *history, size_t candidate)
{
    for (size_t i = 0; i < history->count; i++) {
        const struct gpu_diff *diff = &history->versions[i].since_previous;
        if (!gpu_was_compared(diff))
            continue;
        comparison->has_any |= !diff->why_not;
        if (diff->why_not && !comparison->why_not.status)
            fail(&comparison->why_not, TKS_ERROR_INPUT, "%s", diff->why_not);
        judge_diff(comparison, diff, candidate, i);
        judge_diff(comparison, &history->versions[i].since_first, candidate, i);
    }
}

static void begin_json(struct comparison *comparison)
{
    struct json_writer *json = &comparison->json;
    *json = (struct json_writer){.out = comparison->sink->out, .indented_levels = 4};
    jw_object(json, NULL);
    jw_string(json, "kind", "thread trace");
    jw_array(json, "kernels");
}

static void write_entry(struct comparison *comparison, const struct gpu_history *history, size_t candidate)
{
    tks_error *failure = &comparison->output_failure;
    if (failure->status || !is_listed(comparison, candidate))
        return;
    if (comparison->sums_up) {
        if (!gpu_changes_add(&comparison->changes, &comparison->series, candidate, history))
            fail_memory(failure);
    } else if (comparison->request->format == REPORT_JSON) {
        jw_object(&comparison->json, NULL);
        if (has_two(comparison))
            write_diff_json(&comparison->json, gpu_overall_diff(history));
        else
            write_history_json(&comparison->json, history);
        jw_end_object(&comparison->json);
        if (!out_flush(comparison->sink->out))
            fail_stopped(failure);
    } else {
        struct page page = {0};
        if (has_two(comparison))
            page_diff(&page, gpu_overall_diff(history), comparison->request->top);
        else
            page_history(&page, history);
        report_give_page(comparison->sink, &page, failure);
    }
}

/* Begins the output with the entries before `end`, which were held back. */
static bool catch_up(struct comparison *comparison, size_t end, tks_error *error)
{
    if (comparison->request->format == REPORT_JSON)
        begin_json(comparison);
    bool ok = true;
    for (size_t i = 0; ok && i < end; i++) {
        if (!is_listed(comparison, i))
            continue;
        struct gpu_history history;
        ok = gpu_series_compare(&comparison->series, i, &history, error);
        if (ok)
            write_entry(comparison, &history, i);
        gpu_series_release(&comparison->series, &history);
    }
    return ok;
}

static bool compare_one(struct comparison *comparison, size_t candidate, tks_error *error)
{
    struct gpu_history history;
    bool had_any = comparison->has_any;
    bool ok = gpu_series_compare(&comparison->series, candidate, &history, error);
    if (ok)
        judge(comparison, &history, candidate);
    if (ok && comparison->has_any && !had_any)
        ok = catch_up(comparison, candidate, error);
    if (ok && comparison->has_any)
        write_entry(comparison, &history, candidate);
    gpu_series_release(&comparison->series, &history);
    return ok;
}

static bool compare_all(struct comparison *comparison, tks_error *error)
{
    const struct gpu_series *series = &comparison->series;
    for (size_t i = 0; i < gpu_series_newest(series)->count; i++) {
        bool is_needed = gpu_series_has_partner(series, i) || (comparison->has_any && is_listed(comparison, i));
        if (is_needed && !compare_one(comparison, i, error))
            return false;
    }
    if (comparison->has_any)
        return error_hand_over(&comparison->output_failure, error) == TKS_OK;
    if (comparison->why_not.status)
        return error_hand_over(&comparison->why_not, error) == TKS_OK;
    return fail(error, TKS_ERROR_INPUT,
                "the captures have no traced kernel of the same name. To compare two dispatches whatever their names, "
                "give an .att file or ui_output folder of each");
}

/* The dispatches with waves that have no partner: in the JSON all, and on a page the first so many. */
struct unpaired {
    struct json_writer *json; /* NULL for a page */
    struct page page;
    size_t most, count;
};

static bool add_unpaired(struct unpaired *list, const struct gpu_roster *roster, enum gpu_side side, size_t candidate,
                         tks_error *error)
{
    if (list->count++ >= list->most)
        return true;
    const struct gpu_explanation *explanation = gpu_roster_explain(roster, candidate, error);
    if (!explanation)
        return false;
    if (list->json) {
        jw_object(list->json, NULL);
        jw_string(list->json, "side", side == BEFORE ? "before" : "after");
        write_head_json(list->json, explanation);
        jw_end_object(list->json);
    } else {
        page_add(&list->page, PAGE_TEXT, "%s %s: %.80s",
                 side == BEFORE ? "Before:" : "After: ", page_origin(&list->page, explanation),
                 gpu_kernel_of(explanation));
    }
    gpu_roster_release(roster, explanation);
    return true;
}

static bool list_unpaired(struct unpaired *list, const struct gpu_series *series, tks_error *error)
{
    static const enum gpu_side order[SIDES] = {AFTER, BEFORE};
    bool ok = true;
    for (size_t k = 0; ok && k < SIDES; k++) {
        const struct gpu_roster *roster = &series->rosters[order[k]];
        bool *is_paired = gpu_series_paired(series, order[k]);
        ok = is_paired || fail_memory(error);
        for (size_t i = 0; ok && i < roster->candidates.count; i++)
            if (!is_paired[i] && !roster->candidates.items[i].is_empty)
                ok = add_unpaired(list, roster, order[k], i, error);
        free(is_paired);
    }
    return ok;
}

static bool end_json(struct comparison *comparison, tks_error *error)
{
    struct json_writer *json = &comparison->json;
    jw_end_array(json);
    if (has_two(comparison)) {
        jw_array(json, "unpaired");
        if (!list_unpaired(&(struct unpaired){json, .most = SIZE_MAX}, &comparison->series, error))
            return false;
        jw_end_array(json);
    }
    jw_end_object(json);
    out_char(json->out, '\n');
    return out_flush(json->out) || fail_stopped(error);
}

static bool give_unpaired_page(struct comparison *comparison, tks_error *error)
{
    struct unpaired list = {.most = comparison->request->top ? comparison->request->top : GPU_DEFAULT_ROWS};
    page_add(&list.page, PAGE_HEADING, "Not compared, for lack of a partner");
    bool ok = list_unpaired(&list, &comparison->series, error);
    page_rest(&list.page, list.most, list.count);
    if (ok && list.count > 0)
        return report_give_page(comparison->sink, &list.page, error);
    page_free(&list.page);
    return ok;
}

static bool end_output(struct comparison *comparison, tks_error *error)
{
    if (comparison->request->format == REPORT_JSON)
        return end_json(comparison, error);
    if (!comparison->sums_up)
        return !has_two(comparison) || give_unpaired_page(comparison, error);
    if (!gpu_changes_finish(&comparison->changes, &comparison->series))
        return fail_memory(error);
    return gpu_give_changes(&comparison->series, &comparison->changes, comparison->slowdown, comparison->request,
                            comparison->sink, error);
}

static bool is_too_long(const struct comparison *comparison)
{
    size_t listed = 0;
    for (size_t i = 0; i < gpu_series_newest(&comparison->series)->count; i++)
        listed += is_listed(comparison, i);
    return listed > GPU_FEW_DISPATCHES;
}

bool gpu_report_versions(tks_trace *const *traces, size_t count, const struct report_request *request,
                         struct report_sink *sink, double *slowdown, tks_error *error)
{
    struct comparison comparison = {.request = request, .sink = sink};
    bool ok = gpu_series_read(&comparison.series, traces, count, error);
    if (ok) {
        comparison.sums_up = request->format == REPORT_PAGES && !request->wants_each && is_too_long(&comparison);
        ok = compare_all(&comparison, error) && end_output(&comparison, error);
    }
    *slowdown = comparison.slowdown.percent;
    gpu_changes_free(&comparison.changes);
    gpu_series_free(&comparison.series);
    return ok;
}

bool gpu_report_diff(tks_trace *before, tks_trace *after, const struct report_request *request,
                     struct report_sink *sink, double *slowdown, tks_error *error)
{
    return gpu_report_versions((tks_trace *const[]){before, after}, SIDES, request, sink, slowdown, error);
}
