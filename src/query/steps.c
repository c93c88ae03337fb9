/* A session's work, one unit at a time: loading a view, analysing it, surveying all views, or naming one.
 *
 * Each unit starts with the session locked, and lets go of it while it works, so that requests are answered meanwhile.
 * A request may therefore have dropped the view by the time the unit ends. */
#include "query/baselines.h"
#include "query/tabs.h"

static struct model *begin_work_on_model(struct query_session *session, struct held_view *held)
{
    struct model *model = held->model;
    session->in_step = held;
    session->loading = model;
    held->work = WORK_NONE;
    pthread_mutex_unlock(&session->lock);
    return model;
}

/* NULL if the view has been dropped, and then the caller has to free its model. */
static struct held_view *end_work_on_model(struct query_session *session, struct model *model, bool ok,
                                           tks_error *failure)
{
    model_finish(model);
    if (model->out_of_memory)
        ok = fail_memory(failure);
    pthread_mutex_lock(&session->lock);
    struct held_view *held = session->in_step;
    session->in_step = NULL;
    session->loading = NULL;
    if (!held)
        return NULL;
    held->failure = *failure;
    if (ok)
        held->state = LOAD_DONE;
    else
        held->state = model->cancelled ? LOAD_CANCELLED : LOAD_FAILED;
    return held;
}

static void load_view(struct query_session *session, struct held_view *held)
{
    const tks_trace *trace = session->trace;
    size_t view = held->view;
    session_make_room(session);
    struct model *model = begin_work_on_model(session, held);
    tks_error failure = {0};
    bool ok = trace->family->viewer->load(trace->state, view, model, &failure);
    held = end_work_on_model(session, model, ok, &failure);
    if (!held)
        model_free(model);
    else if (held->state == LOAD_DONE && session->analyses)
        session_schedule(session, held, WORK_ANALYSE);
    else
        baselines_review(session, held);
}

static void analyse_view(struct query_session *session, struct held_view *held)
{
    struct analysis_wish wish = {.view = held->view, .is_asked_for = held->work == WORK_ANALYSE_AS_ASKED};
    const char *const *baseline_paths = session->options.baselines;
    size_t baseline_count = session->options.baseline_count;
    struct model *model = begin_work_on_model(session, held);
    struct session_analysis analysis = {0};
    tks_error baseline_failure = {0};
    session->is_reading_again = true;
    tks_options options = session_trace_options(session);
    if (baselines_open(session, baseline_paths, baseline_count, &options, &analysis, &baseline_failure)) {
        wish.baselines = analysis.baselines.items;
        wish.baseline_count = baseline_count;
    } else {
        wish.baseline_failure = &baseline_failure;
    }
    analysis.result = session->analyses->run(session->trace, model, &wish);
    session->is_reading_again = false;
    tks_error failure = {0};
    held = end_work_on_model(session, model, true, &failure);
    if (held && analysis.result)
        held->analysis = analysis;
    else
        session_free_analysis(session, &analysis);
    if (held)
        baselines_review(session, held);
    else
        model_free(model);
}

static void name_next_view(struct query_session *session)
{
    size_t view = session->views_named;
    session->interrupts_side_work = false;
    pthread_mutex_unlock(&session->lock);
    char *name = session_name_view(session, view, true);
    pthread_mutex_lock(&session->lock);
    /* One that was interrupted is tried again later. */
    if (name || !session->interrupts_side_work)
        session->views_named++;
    if (name) {
        free(session->view_names[view]);
        session->view_names[view] = name;
    }
}

/* The views take turns in the order in which they were asked for, since a trace is read by one step at a time. */
static struct held_view *view_with_work(const struct query_session *session)
{
    for (size_t i = 0; i < session->held.count; i++)
        if (session->held.items[i]->work != WORK_NONE)
            return session->held.items[i];
    return NULL;
}

static bool has_step(const struct query_session *session)
{
    bool has_side_work = session->survey.state == SURVEY_WANTED || session->views_named < session->view_count;
    return (view_with_work(session) || has_side_work) && !session->is_stopping;
}

static void take_step(struct query_session *session)
{
    struct held_view *held = view_with_work(session);
    if (!held && session->survey.state == SURVEY_WANTED)
        survey_make(session);
    else if (!held)
        name_next_view(session);
    else if (held->work == WORK_LOAD)
        load_view(session, held);
    else
        analyse_view(session, held);
}

bool query_session_step(struct query_session *session)
{
    pthread_mutex_lock(&session->lock);
    bool steps = has_step(session);
    if (steps)
        take_step(session);
    pthread_mutex_unlock(&session->lock);
    return steps;
}

bool query_session_wait(struct query_session *session)
{
    pthread_mutex_lock(&session->lock);
    while (!has_step(session) && !session->is_stopping)
        pthread_cond_wait(&session->wake, &session->lock);
    bool goes_on = !session->is_stopping;
    pthread_mutex_unlock(&session->lock);
    return goes_on;
}
