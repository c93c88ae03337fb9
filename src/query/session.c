/* Opening a trace, and ending. tabs.c chooses the views, and steps.c loads them. */
#include "query/session.h"

#include "family/reports.h"
#include "query/baselines.h"
#include "query/report_analyses.h"
#include "query/tabs.h"

#include <time.h>

enum { CHECK_MILLISECONDS = 200 };

static void on_warning(void *user, const tks_warning *warning)
{
    struct query_session *session = user;
    const tks_options *options = &session->options.trace;
    if (session->loading)
        model_note(session->loading, MODEL_WARNING, "%s", warning->message);
    else if (!session->trace)
        warn(&session->open_warnings, "", "%s", warning->message);
    if (options->on_warning && !session->is_reading_again) /* loading has given them */
        options->on_warning(options->user, warning);
}

static bool on_progress(void *user, uint64_t done, uint64_t total)
{
    struct query_session *session = user;
    if (session->options.on_step_progress)
        session->options.on_step_progress(NULL, done, total);
    if (session->loading)
        return model_progress(session->loading, done, total);
    if (session->is_reading_again) {
        session->survey.done = done;
        session->survey.total = total;
    }
    return !session->interrupts_side_work;
}

tks_options session_trace_options(struct query_session *session)
{
    tks_options options = session->options.trace;
    options.user = session;
    options.on_warning = on_warning;
    options.on_progress = on_progress;
    return options;
}

char *session_name_view(struct query_session *session, size_t view, bool reads)
{
    const tks_trace *trace = session->trace;
    struct out name = {0};
    if (trace->family->viewer->name_view(trace->state, view, reads, &name) && out_string(&name))
        return name.text.items;
    out_free(&name);
    return NULL;
}

void session_free_analysis(const struct query_session *session, struct session_analysis *analysis)
{
    if (analysis->result)
        session->analyses->free(analysis->result);
    for (size_t i = 0; i < analysis->baselines.count; i++)
        tks_close(analysis->baselines.items[i]);
    free((void *)analysis->baselines.items);
    *analysis = (struct session_analysis){0};
}

void session_schedule(struct query_session *session, struct held_view *held, enum model_work work)
{
    held->work = work;
    held->state = LOAD_RUNNING;
    session->interrupts_side_work = true;
    pthread_cond_signal(&session->wake);
}

struct query_session *query_session_new(const struct query_options *options)
{
    struct query_session *session = malloc(sizeof *session);
    if (session)
        *session = (struct query_session){
            .options = *options, .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    return session;
}

static const struct family_analyses *analyses_of(const tks_trace *trace)
{
    const struct trace_family *family = trace->family;
    const struct family_viewer *viewer = family->viewer;
    if (viewer->choose_analyses)
        return viewer->choose_analyses(trace->state);
    if (viewer->analyses)
        return viewer->analyses;
    return family->reports && family->reports->explain ? &report_analyses : NULL;
}

/* With the session locked. After a failure there is no step to take. */
static bool show_first_view(struct query_session *session, tks_error *error)
{
    const tks_trace *trace = session->trace;
    const struct family_viewer *viewer = trace->family->viewer;
    if (!viewer)
        return fail(error, TKS_ERROR_INPUT, "the viewer cannot show %s: this kind of trace has no timeline",
                    session->path);
    session->analyses = analyses_of(trace);
    size_t count = viewer->count_views ? viewer->count_views(trace->state, &session->first_view) : 1;
    session->view_names = arena_alloc(&session->arena, count * sizeof(char *));
    if (!session->view_names)
        return fail_memory(error);
    if (!session_hold_view(session, session->first_view))
        return fail_memory(error);
    session->view_count = count;
    baselines_check(session);
    /* A single view needs no name. */
    session->views_named = count > 1 ? 0 : count;
    for (size_t view = session->views_named; view < count; view++)
        session->view_names[view] = session_name_view(session, view, false);
    return true;
}

bool query_session_open(struct query_session *session, const char *path, tks_error *error)
{
    if (session->path)
        return fail(error, TKS_ERROR_ARGUMENT, "a trace is open already");
    session->path = arena_string(&session->arena, path);
    if (!session->path)
        return fail_memory(error);
    tks_options options = session_trace_options(session);
    session->trace = tks_open(path, &options, error);
    if (!session->trace)
        return false;
    pthread_mutex_lock(&session->lock);
    bool ok = show_first_view(session, error);
    pthread_mutex_unlock(&session->lock);
    if (!ok) {
        tks_close(session->trace);
        session->trace = NULL;
    }
    return ok;
}

static bool shows_something(struct model *model)
{
    pthread_mutex_lock(&model->lock);
    bool has_tracks = model->tracks.count > 0;
    pthread_mutex_unlock(&model->lock);
    return has_tracks;
}

bool query_session_check(struct query_session *session, tks_error *error)
{
    bool is_known = session->view_count > 1;
    bool is_useless = false;
    for (int waited = 0; !is_known && waited < CHECK_MILLISECONDS; waited++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        pthread_mutex_lock(&session->lock);
        const struct held_view *held = session->held.items[0];
        bool is_empty = !shows_something(held->model);
        is_known = !is_empty || held->state != LOAD_RUNNING;
        is_useless = is_empty && held->state == LOAD_FAILED;
        if (is_useless)
            error_hand_over(&held->failure, error);
        pthread_mutex_unlock(&session->lock);
    }
    return !is_useless;
}

void query_session_stop(struct query_session *session)
{
    pthread_mutex_lock(&session->lock);
    session->is_stopping = true;
    session->interrupts_side_work = true;
    session_drop_views(session);
    pthread_cond_signal(&session->wake);
    pthread_mutex_unlock(&session->lock);
}

void query_session_free(struct query_session *session)
{
    if (!session)
        return;
    query_session_stop(session);
    tks_close(session->trace);
    for (size_t view = 0; view < session->view_count; view++)
        free(session->view_names[view]);
    free((void *)session->held.items);
    page_free(&session->survey.page);
    warnings_free(&session->open_warnings);
    arena_free(&session->arena);
    pthread_cond_destroy(&session->wake);
    pthread_mutex_destroy(&session->lock);
    free(session);
}
