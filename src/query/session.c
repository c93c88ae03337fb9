#include "query/session.h"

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
    if (options->on_warning && !session->is_analysing) /* that reads the trace again */
        options->on_warning(options->user, warning);
}

static bool on_progress(void *user, uint64_t done, uint64_t total)
{
    struct query_session *session = user;
    return session->loading ? model_progress(session->loading, done, total) : !session->interrupts_naming;
}

static tks_options reporting_options(struct query_session *session)
{
    tks_options options = session->options.trace;
    options.user = session;
    options.on_warning = on_warning;
    options.on_progress = on_progress;
    return options;
}

#ifndef TICKSCOPE_GPU
#define analysis_run(trace, model, wish) ((void)(wish), NULL)
#define analysis_free(analysis) ((void)(analysis))
#endif

/* These two are called with the session locked, and let go of it while they work. */
static void load_model(struct query_session *session)
{
    struct model *model = session->loading = session->model;
    tks_options options = reporting_options(session);
    struct analysis_wish wish = {session->view, session->analysis_waits, session->options.baseline, &options};
    session->model_waits = session->analysis_waits = false;
    pthread_mutex_unlock(&session->lock);
    tks_error failure = {0};
    bool ok =
        wish.is_asked_for || session->trace->family->viewer->load(session->trace->state, wish.view, model, &failure);
    model_finish(model);
    session->is_analysing = true;
    struct analysis *analysis = ok && !model->out_of_memory ? analysis_run(session->trace, model, &wish) : NULL;
    session->is_analysing = false;
    model_finish(model);
    if (model->out_of_memory)
        ok = fail_memory(&failure);
    pthread_mutex_lock(&session->lock);
    session->loading = NULL;
    if (model != session->model) {
        analysis_free(analysis);
        model_free(model);
        return;
    }
    session->analysis = analysis;
    session->failure = failure;
    session->state = ok ? LOAD_DONE : model->cancelled ? LOAD_CANCELLED : LOAD_FAILED;
}

static char *name_view(struct query_session *session, size_t view, bool reads)
{
    struct out name = {0};
    if (session->trace->family->viewer->name_view(session->trace->state, view, reads, &name) && out_string(&name))
        return name.text.items;
    out_free(&name);
    return NULL;
}

static void name_next_view(struct query_session *session)
{
    size_t view = session->views_named;
    session->interrupts_naming = false;
    pthread_mutex_unlock(&session->lock);
    char *name = name_view(session, view, true);
    pthread_mutex_lock(&session->lock);
    session->views_named += name || !session->interrupts_naming;
    if (name) {
        free(session->view_names[view]);
        session->view_names[view] = name;
    }
}

static void *work(void *argument)
{
    struct query_session *session = argument;
    pthread_mutex_lock(&session->lock);
    while (!session->is_closing) {
        if (session->model_waits || session->analysis_waits)
            load_model(session);
        else if (session->views_named < session->view_count)
            name_next_view(session);
        else
            pthread_cond_wait(&session->wake, &session->lock);
    }
    pthread_mutex_unlock(&session->lock);
    return NULL;
}

/* The loader frees a model that it is still filling. */
static void drop_model(struct query_session *session)
{
    session->interrupts_naming = true;
    if (session->model && session->model == session->loading)
        session->model->cancelled = true;
    else
        model_free(session->model);
    analysis_free(session->analysis);
    session->analysis = NULL;
    session->analysis_waits = false;
    session->model = NULL;
    session->identity = 0;
    for (size_t i = 0; i < MEMO_COUNT; i++)
        memo_forget(&session->memos[i]);
    pthread_cond_signal(&session->wake);
}

bool session_select_view(struct query_session *session, size_t view, tks_error *error)
{
    struct model *model = model_new();
    if (!model)
        return fail_memory(error);
    model->item_limit = session->options.item_limit;
    for (size_t i = 0; i < session->open_warnings.list.count; i++)
        model_note(model, MODEL_WARNING, "%s", session->open_warnings.list.items[i]->message);
    drop_model(session);
    session->model = model;
    session->view = view;
    session->generation++;
    session->model_waits = true;
    session->state = LOAD_RUNNING;
    return true;
}

struct query_session *query_session_new(const struct query_options *options)
{
    struct query_session *session = malloc(sizeof *session);
    if (session)
        *session = (struct query_session){
            .options = *options, .lock = PTHREAD_MUTEX_INITIALIZER, .wake = PTHREAD_COND_INITIALIZER};
    return session;
}

static bool start(struct query_session *session, tks_error *error)
{
    const struct family_viewer *reader = session->trace->family->viewer;
    if (!reader->load)
        return fail(error, TKS_ERROR_INPUT, "the viewer cannot show %s: this kind of trace has no timeline",
                    session->path);
    size_t first = 0, count = reader->count_views ? reader->count_views(session->trace->state, &first) : 1;
    session->view_names = arena_alloc(&session->arena, count * sizeof(char *));
    if (!session->view_names)
        return fail_memory(error);
    session->view_count = count;
    session->views_named = count > 1 ? 0 : count;
    for (size_t view = 0; count > 1 && view < count; view++)
        session->view_names[view] = name_view(session, view, false);
    return session_select_view(session, first, error) && (pthread_create(&session->loader, NULL, work, session) == 0 ||
                                                          fail(error, TKS_ERROR_MEMORY, "cannot start a thread"));
}

bool query_session_open(struct query_session *session, const char *path, tks_error *error)
{
    if (session->path)
        return fail(error, TKS_ERROR_ARGUMENT, "a trace is open already");
    tks_options options = reporting_options(session);
    if (!(session->path = arena_string(&session->arena, path)))
        return fail_memory(error);
    if ((session->trace = tks_open(path, &options, error)) && start(session, error))
        return true;
    drop_model(session);
    tks_close(session->trace);
    session->trace = NULL;
    return false;
}

bool query_session_check(struct query_session *session, tks_error *error)
{
    bool is_known = session->view_count > 1, ok = true;
    for (int waited = 0; !is_known && waited < CHECK_MILLISECONDS; waited++) {
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
        pthread_mutex_lock(&session->lock);
        pthread_mutex_lock(&session->model->lock);
        bool shows_something = session->model->tracks.count > 0;
        pthread_mutex_unlock(&session->model->lock);
        is_known = shows_something || session->state != LOAD_RUNNING;
        ok = shows_something || session->state != LOAD_FAILED || !error_hand_over(&session->failure, error);
        pthread_mutex_unlock(&session->lock);
    }
    return ok;
}

void query_session_free(struct query_session *session)
{
    if (!session)
        return;
    if (session->trace) {
        pthread_mutex_lock(&session->lock);
        session->is_closing = true;
        drop_model(session);
        pthread_mutex_unlock(&session->lock);
        pthread_join(session->loader, NULL);
        tks_close(session->trace);
    }
    for (size_t view = 0; view < session->view_count; view++)
        free(session->view_names[view]);
    warnings_free(&session->open_warnings);
    arena_free(&session->arena);
    pthread_cond_destroy(&session->wake);
    pthread_mutex_destroy(&session->lock);
    free(session);
}
