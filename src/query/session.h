/* What the parts of `query` share. */
#ifndef QUERY_SESSION_H
#define QUERY_SESSION_H

#include "family/viewer.h"
#include "model/search.h"
#include "query/query.h"
#include "text/json_write.h"

#include <jansson.h>

enum load_state { LOAD_RUNNING, LOAD_DONE, LOAD_CANCELLED, LOAD_FAILED };

/* What a request worked out and the next is likely to want again, such as the order of a table. */
struct memo {
    char *key;
    uint64_t revision;
    ARRAY(char) value;
};

enum { MEMO_COUNTER_USES, MEMO_TABLE, MEMO_COUNT };

struct query_session {
    struct query_options options;
    const char *path;
    tks_trace *trace;
    size_t view_count;
    struct warnings open_warnings;
    struct arena arena;
    struct memo memos[MEMO_COUNT];
    bool is_for_editor; /* a request opened the trace */
    uint64_t identity;  /* of the view's files, for its markers; 0 until it is needed */

    /* Only the loader's thread sets this, so its callbacks can read it unlocked. */
    struct model *loading;
    bool is_analysing;
    atomic_bool interrupts_naming;

    pthread_t loader;
    pthread_mutex_t lock; /* guards the rest; taken before the model's */
    pthread_cond_t wake;
    bool is_closing;
    char **view_names;
    size_t views_named;
    size_t view;
    uint64_t generation; /* counts models, so that a request for an earlier one is refused */
    struct model *model;
    struct analysis *analysis; /* of the model; NULL until it has run */
    bool model_waits, analysis_waits;
    enum load_state state;
    tks_error failure;
};

/* With the session locked: replaces the model by a new one of this view. */
bool session_select_view(struct query_session *session, size_t view, tks_error *error);

struct analysis_wish {
    size_t view;
    bool is_asked_for;
    const char *baseline;
    const tks_options *options; /* for opening that */
};

/* From gpu_analysis.c. Adds tracks to the loaded model. NULL if the view has no analyses, or is too large to get them
 * unasked. */
struct analysis *analysis_run(tks_trace *trace, struct model *model, const struct analysis_wish *wish);
void analysis_free(struct analysis *analysis);

/* One request being answered. The session is locked, and so is the model for all but a few queries. */
struct request {
    struct query_session *session;
    struct model *model;
    const json_t *members;
    struct json_writer json; /* inside the reply's object */
    struct out binary;
    tks_error *error;
};

typedef bool query_fn(struct request *request);

query_fn query_status, query_tracks, query_frame, query_hit, query_slice, query_find, query_table, query_flame;
query_fn query_code, query_totals, query_lane_counts, query_occurrences, query_source, query_markers, query_palette;
query_fn query_report, query_analyse, query_baseline, query_context;

/* Members that are absent or of another type give `otherwise`. Numbers are held within what times can be. */
double request_number(const struct request *request, const char *name, double otherwise);
size_t request_index(const struct request *request, const char *name, size_t otherwise);
const char *request_text(const struct request *request, const char *name);
bool request_flag(const struct request *request, const char *name);
/* NULL if "track" is absent or names none. */
const struct model_track *request_track(const struct request *request);
/* The same for a value that lies deeper, or is NULL. */
double json_to_number(const json_t *value, double otherwise);
size_t json_to_index(const json_t *value, size_t otherwise);
const struct model_track *json_to_track(const json_t *value, const struct model *model);
bool refuse_request(struct request *request);

/* Whether the memo holds what `key` names for the model as it is now. If not, it is emptied and will, once filled. */
bool memo_holds(struct request *request, struct memo *memo, const char *key);
void memo_forget(struct memo *memo);

/* From gpu_waits.c: the members that say what a lane's instruction waited for, if it is a wait. */
bool write_waits(struct request *request, const struct model_track *lane, size_t index);
/* Its title is always set. Free its facts and its arena. */
struct model_details describe_slice(const struct model *model, const struct model_track *track, size_t level,
                                    const struct model_item *item);
/* The members that place an item, in shown time. */
void write_slice_place(struct json_writer *json, const struct model_track *track, size_t level, size_t index,
                       const struct model_item *item);

#endif
