/* What a session holds. Requests change it on one thread, while steps may run on another. */
#ifndef QUERY_SESSION_H
#define QUERY_SESSION_H

#include "family/viewer.h"
#include "query/query.h"

enum load_state { LOAD_RUNNING, LOAD_DONE, LOAD_CANCELLED, LOAD_FAILED };

/* What the next step has to do for the model. */
enum model_work { WORK_NONE, WORK_LOAD, WORK_ANALYSE, WORK_ANALYSE_AS_ASKED };

/* What the analyses made of a model. Zeroed is none. */
struct session_analysis {
    void *result;
    ARRAY(tks_trace *) baselines;
};

struct query_session {
    /* Only requests set these, and before the first step that reads them. */
    const char *path;
    tks_trace *trace;
    const struct family_analyses *analyses; /* NULL if the trace's family has none */
    struct warnings open_warnings;

    /* Only requests use these. */
    struct arena arena;
    struct memo table_memo, family_memo;
    bool is_for_editor; /* a request opened the trace */
    uint64_t identity;  /* of the view's files, for its markers; 0 until it is needed */

    /* Only a step sets these two, so its callbacks can read them unlocked. */
    struct model *loading;
    bool is_analysing;
    atomic_bool interrupts_naming;

    pthread_mutex_t lock; /* guards the rest; taken before the model's */
    pthread_cond_t wake;  /* there is a step to take, or the session stops */
    struct query_options options;
    bool is_stopping;
    char **view_names;
    size_t view_count, views_named;
    size_t view;
    uint64_t generation; /* counts models, so that a request for an earlier one is refused */
    struct model *model;
    struct session_analysis analysis;
    enum model_work work;
    enum load_state state;
    tks_error failure;
};

/* With the session locked: replaces the model by a new one of this view. */
bool session_select_view(struct query_session *session, size_t view, tks_error *error);
/* With the session locked: gives the next step this to do, and ends a step that only names a view. */
void session_schedule(struct query_session *session, enum model_work work);

/* The options of the session's traces, with callbacks that report to the model that is loading. */
tks_options session_trace_options(struct query_session *session);
/* A new string; NULL if it was cancelled or memory ran out. */
char *session_name_view(struct query_session *session, size_t view, bool reads);
void session_free_analysis(const struct query_session *session, struct session_analysis *analysis);

#endif
