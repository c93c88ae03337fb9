/* The reports of `diff`: the pairs of two traces, or the histories of more. All is compared before anything is
 * written, so that the slowdown is known however early the reader stops. */
#include "gpu/report/report.h"
#include "gpu/report/reports.h"

static bool fail_no_pair(tks_error *error)
{
    return fail(error, TKS_ERROR_INPUT,
                "the captures have no traced kernel of the same name. To compare two dispatches whatever their names, "
                "give an .att file or ui_output folder of each");
}

static struct json_writer begin_json(struct report_sink *sink)
{
    struct json_writer json = {.out = sink->out, .indented_levels = 4};
    jw_object(&json, NULL);
    jw_string(&json, "kind", "thread trace");
    jw_array(&json, "kernels");
    return json;
}

static bool end_json(struct json_writer *json, tks_error *error)
{
    jw_end_object(json);
    out_char(json->out, '\n');
    return out_flush(json->out) || fail_stopped(error);
}

struct unpaired {
    enum gpu_side side;
    const struct gpu_explanation *explanation;
};

struct comparison {
    gpu_explanations sides[SIDES];
    ARRAY(struct gpu_diff) diffs;
    ARRAY(struct unpaired) unpaired; /* dispatches with waves */
};

static bool list_unpaired(struct comparison *comparison, const struct gpu_partner *partners)
{
    const gpu_explanations *sides = comparison->sides;
    bool *is_paired = calloc(sides[BEFORE].count + 1, sizeof *is_paired);
    bool ok = is_paired != NULL;
    for (size_t i = 0; ok && i < sides[AFTER].count; i++) {
        if (partners[i].index != GPU_NONE)
            is_paired[partners[i].index] = true;
        else if (!sides[AFTER].items[i]->why_empty)
            ok = ARRAY_PUSH(&comparison->unpaired, (struct unpaired){AFTER, sides[AFTER].items[i]});
    }
    for (size_t i = 0; ok && i < sides[BEFORE].count; i++)
        if (!is_paired[i] && !sides[BEFORE].items[i]->why_empty)
            ok = ARRAY_PUSH(&comparison->unpaired, (struct unpaired){BEFORE, sides[BEFORE].items[i]});
    free(is_paired);
    return ok;
}

/* False when memory runs out. */
static bool compare_pairs(struct comparison *comparison)
{
    const gpu_explanations *sides = comparison->sides;
    struct gpu_partner *partners = gpu_pair_dispatches(&sides[BEFORE], &sides[AFTER]);
    bool ok = partners && list_unpaired(comparison, partners);
    for (size_t i = 0; ok && i < sides[AFTER].count; i++) {
        if (partners[i].index == GPU_NONE)
            continue;
        ok = ARRAY_PUSH(&comparison->diffs, (struct gpu_diff){0});
        if (ok)
            ok = gpu_compare_partners(&sides[BEFORE], partners[i], sides[AFTER].items[i],
                                      ARRAY_LAST(&comparison->diffs));
    }
    free(partners);
    return ok;
}

/* Without a pair that can be compared, the whole diff fails. */
static bool judge_pairs(const struct comparison *comparison, double *slowdown, tks_error *error)
{
    bool has_any = false;
    for (size_t i = 0; i < comparison->diffs.count; i++) {
        has_any |= !comparison->diffs.items[i].why_not;
        *slowdown = MAX(*slowdown, gpu_diff_slowdown(&comparison->diffs.items[i]));
    }
    if (comparison->diffs.count == 0)
        return fail_no_pair(error);
    return has_any || fail(error, TKS_ERROR_INPUT, "%s", comparison->diffs.items->why_not);
}

static bool write_pairs_json(const struct comparison *comparison, struct report_sink *sink, tks_error *error)
{
    struct json_writer json = begin_json(sink);
    for (size_t i = 0; i < comparison->diffs.count; i++) {
        jw_object(&json, NULL);
        write_diff_json(&json, &comparison->diffs.items[i]);
        jw_end_object(&json);
    }
    jw_end_array(&json);
    jw_array(&json, "unpaired");
    for (size_t i = 0; i < comparison->unpaired.count; i++) {
        jw_object(&json, NULL);
        jw_string(&json, "side", comparison->unpaired.items[i].side == BEFORE ? "before" : "after");
        write_head_json(&json, comparison->unpaired.items[i].explanation);
        jw_end_object(&json);
    }
    jw_end_array(&json);
    return end_json(&json, error);
}

static bool give_pair_pages(const struct comparison *comparison, size_t top, struct report_sink *sink, tks_error *error)
{
    for (size_t i = 0; i < comparison->diffs.count; i++) {
        struct page page = {0};
        page_diff(&page, &comparison->diffs.items[i], top);
        if (!report_give_page(sink, &page, error))
            return false;
    }
    if (comparison->unpaired.count == 0)
        return true;
    struct page page = {0};
    size_t most = top ? top : GPU_DEFAULT_ROWS;
    page_add(&page, PAGE_HEADING, "Not compared, for lack of a partner");
    for (size_t i = 0; i < MIN(comparison->unpaired.count, most); i++) {
        const struct unpaired *unpaired = &comparison->unpaired.items[i];
        page_add(&page, PAGE_TEXT, "%s %s: %.80s",
                 unpaired->side == BEFORE ? "Before:" : "After: ", page_origin(&page, unpaired->explanation),
                 gpu_kernel_of(unpaired->explanation));
    }
    page_rest(&page, most, comparison->unpaired.count);
    return report_give_page(sink, &page, error);
}

static bool report_pairs(struct comparison *comparison, const struct report_request *request, struct report_sink *sink,
                         double *slowdown, tks_error *error)
{
    if (!compare_pairs(comparison))
        return fail_memory(error);
    if (!judge_pairs(comparison, slowdown, error))
        return false;
    if (request->format == REPORT_JSON)
        return write_pairs_json(comparison, sink, error);
    return give_pair_pages(comparison, request->top, sink, error);
}

bool gpu_report_diff(tks_trace *before, tks_trace *after, const struct report_request *request,
                     struct report_sink *sink, double *slowdown, tks_error *error)
{
    struct comparison comparison = {0};
    *slowdown = 0;
    bool ok = gpu_explain_all(before, &comparison.sides[BEFORE], error) &&
              gpu_explain_all(after, &comparison.sides[AFTER], error);
    if (ok)
        ok = report_pairs(&comparison, request, sink, slowdown, error);
    for (size_t i = 0; i < comparison.diffs.count; i++)
        gpu_diff_free(&comparison.diffs.items[i]);
    free(comparison.diffs.items);
    free(comparison.unpaired.items);
    gpu_explanations_free(&comparison.sides[BEFORE]);
    gpu_explanations_free(&comparison.sides[AFTER]);
    return ok;
}

static bool has_waves(const struct gpu_history *history)
{
    return !history->versions[history->count - 1].explanation->why_empty;
}

static bool judge_histories(const gpu_histories *histories, double *slowdown, tks_error *error)
{
    const char *why_not = NULL;
    bool has_any = false;
    for (size_t i = 0; i < histories->count; i++) {
        for (size_t k = 0; k < histories->items[i].count; k++) {
            const struct gpu_version *version = &histories->items[i].versions[k];
            if (!gpu_was_compared(&version->since_previous))
                continue;
            has_any |= !version->since_previous.why_not;
            why_not = why_not ? why_not : version->since_previous.why_not;
            *slowdown = MAX(*slowdown, gpu_diff_slowdown(&version->since_previous));
            *slowdown = MAX(*slowdown, gpu_diff_slowdown(&version->since_first));
        }
    }
    if (has_any)
        return true;
    return why_not ? fail(error, TKS_ERROR_INPUT, "%s", why_not) : fail_no_pair(error);
}

static bool write_histories_json(const gpu_histories *histories, struct report_sink *sink, tks_error *error)
{
    struct json_writer json = begin_json(sink);
    for (size_t i = 0; i < histories->count; i++) {
        if (!has_waves(&histories->items[i]))
            continue;
        jw_object(&json, NULL);
        write_history_json(&json, &histories->items[i]);
        jw_end_object(&json);
    }
    jw_end_array(&json);
    return end_json(&json, error);
}

static bool report_histories(const gpu_histories *histories, const struct report_request *request,
                             struct report_sink *sink, double *slowdown, tks_error *error)
{
    if (!judge_histories(histories, slowdown, error))
        return false;
    if (request->format == REPORT_JSON)
        return write_histories_json(histories, sink, error);
    for (size_t i = 0; i < histories->count; i++) {
        if (!has_waves(&histories->items[i]))
            continue;
        struct page page = {0};
        page_history(&page, &histories->items[i]);
        if (!report_give_page(sink, &page, error))
            return false;
    }
    return true;
}

bool gpu_report_versions(tks_trace *const *traces, size_t count, const struct report_request *request,
                         struct report_sink *sink, double *slowdown, tks_error *error)
{
    *slowdown = 0;
    gpu_explanations *explained = calloc(count, sizeof *explained);
    if (!explained)
        return fail_memory(error);
    gpu_histories histories = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < count; i++)
        ok = gpu_explain_all(traces[i], &explained[i], error);
    if (ok && !gpu_trace_histories(explained, count, &histories))
        ok = fail_memory(error);
    if (ok)
        ok = report_histories(&histories, request, sink, slowdown, error);
    gpu_histories_free(&histories);
    for (size_t i = 0; i < count; i++)
        gpu_explanations_free(&explained[i]);
    free(explained);
    return ok;
}
