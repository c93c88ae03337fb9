/* What a session holds. Requests change it on one thread, while steps may run on another. */
#ifndef QUERY_SESSION_H
#define QUERY_SESSION_H

#include "family/viewer.h"
#include "query/query.h"
#include "query/survey.h"

enum { MAX_LOADED_VIEWS = 4, MAX_TABS = 64 };

enum load_state { LOAD_RUNNING, LOAD_DONE, LOAD_CANCELLED, LOAD_FAILED };

/* What the next step has to do for a model. */
enum model_work { WORK_NONE, WORK_LOAD, WORK_ANALYSE, WORK_ANALYSE_AS_ASKED };

/* What the analyses made of a model. Zeroed is none. */
struct session_analysis {
    void *result;
    ARRAY(tks_trace *) baselines;
};

/* A view that is loaded, is loading, or waits for its turn. The tabs that show one view share it. */
struct held_view {
    size_t view;
    uint64_t generation; /* no two have the same, so that a request for an earlier one is refused */
    struct model *model;
    struct session_analysis analysis;
    enum model_work work;
    enum load_state state;
    tks_error failure;
    tks_error why_not_compared; /* with the baselines */
    uint64_t last_use;

    /* Only requests use these. */
    struct memo family_memo;
    uint64_t identity; /* of the view's files, for its markers; 0 until it is needed */
};

/* One page that shows the trace. A request names its tab, or else is of tab 0. */
struct session_tab {
    size_t id;
    uint64_t last_use;
    size_t view;
    struct held_view *held; /* NULL before its first request, and once its view has been dropped */
    bool wants_to_cancel;
    bool has_closed;
    ARRAY(struct table_order *) orders; /* by table; NULL for one that it has neither filtered nor sorted */
    struct memo memo;
};

struct query_session {
    /* Only requests set these, and before the first step that reads them. */
    const char *path;
    tks_trace *trace;
    const struct family_analyses *analyses; /* NULL if the trace's family has none */
    struct warnings open_warnings;

    /* Only requests use these. */
    struct arena arena;
    bool is_for_editor; /* a request opened the trace */

    /* Only a step sets these two, so its callbacks can read them unlocked. */
    struct model *loading;
    bool is_reading_again;            /* for the analyses of a view, or for the survey of all */
    atomic_bool interrupts_side_work; /* which is naming a view, or the survey */

    pthread_mutex_t lock; /* guards the rest; taken before a model's */
    pthread_cond_t wake;  /* there is a step to take, or the session stops */
    struct query_options options;
    tks_error told_of_baseline; /* the last reason that the host has got */
    bool is_stopping;
    char **view_names;
    size_t view_count, views_named;
    struct session_survey survey;
    size_t first_view;              /* what a new tab shows */
    ARRAY(struct held_view *) held; /* the oldest first */
    struct held_view *in_step;      /* NULL if no step works on a view, or that view has been dropped */
    struct session_tab tabs[MAX_TABS];
    size_t tab_count;
    uint64_t generations, uses; /* count the held views and the requests so far */
};

/* With the session locked: gives a step this to do for the view, and ends a step that only does side work. */
void session_schedule(struct query_session *session, struct held_view *held, enum model_work work);

/* The options of the session's traces, with callbacks that report to the model that is loading. */
tks_options session_trace_options(struct query_session *session);
/* A new string; NULL if it was cancelled or memory ran out. */
char *session_name_view(struct query_session *session, size_t view, bool reads);
void session_free_analysis(const struct query_session *session, struct session_analysis *analysis);

#endif
