#include "query/baselines.h"

#include "base/text.h"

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
    quiet.on_progress = NULL;
    struct session_analysis opened = {0};
    tks_error reason = {0};
    if (!baselines_open(session, options->baselines, options->baseline_count, &quiet, &opened, &reason))
        tell_host(session, &reason);
    session_free_analysis(session, &opened);
}

static bool require_comparison(const struct query_session *session, const struct held_view *held, tks_error *error)
{
    if (!require_analyses(session, error))
        return false;
    if (held->state != LOAD_DONE)
        return fail(error, TKS_ERROR_INPUT, "only a trace that has loaded whole is compared");
    if (!held->analysis.result)
        return fail(error, TKS_ERROR_INPUT, "the analyses did not finish");
    const char *reason = session->analyses->why_no_diff(held->analysis.result);
    if (reason)
        return fail(error, TKS_ERROR_INPUT, "%s", reason);
    return true;
}

void baselines_review(struct query_session *session, struct held_view *held)
{
    held->why_not_compared = (tks_error){0};
    if (session->options.baseline_count == 0 || require_comparison(session, held, &held->why_not_compared))
        return;
    if (!held->model->cancelled)
        tell_host(session, &held->why_not_compared);
}
