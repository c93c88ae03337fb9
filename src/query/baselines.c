#include "query/baselines.h"

#include "base/text.h"
#include "query/json_members.h"

static bool require_analyses(const struct query_session *session, tks_error *error)
{
    if (session->analyses)
        return true;
    return fail(error, TKS_ERROR_ARGUMENT, "the viewer cannot compare %s", session->trace->family->title);
}

bool baselines_open(const struct query_session *session, const char *const *paths, size_t count,
                    const tks_options *options, struct session_analysis *analysis, tks_error *error)
{
    const struct trace_family *family = session->trace->family;
    if (!require_analyses(session, error))
        return false;
    if (!ARRAY_RESERVE(&analysis->baselines, count))
        return fail_memory(error);
    for (size_t i = 0; i < count; i++) {
        tks_trace *baseline = tks_open(paths[i], options, error);
        if (!baseline)
            return false;
        analysis->baselines.items[analysis->baselines.count++] = baseline;
        if (baseline->family != family)
            return fail(error, TKS_ERROR_ARGUMENT, "%s is of another family: %s cannot be compared with %s", paths[i],
                        baseline->family->title, family->title);
    }
    return true;
}

/* Each view would repeat a reason that holds for all. */
static void tell_host(struct query_session *session, const tks_error *reason)
{
    if (!session->options.on_ignored_baseline || text_equal(reason->message, session->told_of_baseline.message))
        return;
    session->told_of_baseline = *reason;
    session->options.on_ignored_baseline(reason->message);
}

void baselines_check(struct query_session *session)
{
    const struct query_options *options = &session->options;
    if (options->baseline_count == 0)
        return;
    tks_options quiet = options->trace;
    quiet.on_warning = NULL;
    struct session_analysis opened = {0};
    tks_error reason = {0};
    if (!baselines_open(session, options->baselines, options->baseline_count, &quiet, &opened, &reason))
        tell_host(session, &reason);
    session_free_analysis(session, &opened);
}

/* The blocks that the viewer gets for the section "diff". NULL when memory runs out. */
static json_t *read_diff_section(struct query_session *session, struct held_view *held)
{
    json_t *members = json_pack("{ss}", "section", "diff");
    struct out text = {0};
    tks_error error = {0};
    struct request request = {.session = session,
                              .held = held,
                              .model = held->model,
                              .members = members_of(members),
                              .json = {.out = &text},
                              .error = &error,
                              .analysis = held->analysis.result,
                              .family_memo = &held->family_memo};
    jw_object(&request.json, NULL);
    bool ok = members && session->analyses->write_section(&request);
    jw_end_object(&request.json);
    json_t *section = ok && !text.failed ? json_loadb(text.text.items, text.text.count, 0, NULL) : NULL;
    json_t *blocks = json_incref(json_object_get(section, "blocks"));
    json_decref(section);
    json_decref(members);
    out_free(&text);
    out_free(&request.binary);
    return blocks;
}

/* Only the family knows what it can compare. Where it cannot, its section is one text with the reason. */
static bool require_diff(struct query_session *session, struct held_view *held, tks_error *error)
{
    json_t *blocks = read_diff_section(session, held);
    if (!blocks)
        return fail_memory(error);
    const char *kind = NULL;
    const char *text = NULL;
    bool is_one_block = json_unpack(blocks, "[{ssss}!]", "kind", &kind, "text", &text) == 0;
    bool is_refusal = is_one_block && text_equal(kind, "text");
    if (is_refusal) {
        size_t opening = text_starts(text, BASELINE_UNUSABLE) ? strlen(BASELINE_UNUSABLE) : 0;
        fail(error, TKS_ERROR_INPUT, "%s", text + opening);
    }
    json_decref(blocks);
    return !is_refusal;
}

static bool require_comparison(struct query_session *session, struct held_view *held, tks_error *error)
{
    if (!require_analyses(session, error))
        return false;
    if (held->state != LOAD_DONE)
        return fail(error, TKS_ERROR_INPUT, "only a trace that has loaded whole is compared");
    if (!held->analysis.result)
        return fail(error, TKS_ERROR_INPUT, "the analyses did not finish");
    return require_diff(session, held, error);
}

void baselines_review(struct query_session *session, struct held_view *held)
{
    held->why_not_compared = (tks_error){0};
    if (session->options.baseline_count == 0 || require_comparison(session, held, &held->why_not_compared))
        return;
    if (!held->model->cancelled)
        tell_host(session, &held->why_not_compared);
}
