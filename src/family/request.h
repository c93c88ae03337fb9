/* One request of the viewer, while it is being answered. viewer/src/protocol/messages/ describes each. */
#ifndef FAMILY_REQUEST_H
#define FAMILY_REQUEST_H

#include "family/members.h"
#include "model/model.h"
#include "text/json_write.h"

/* What a request worked out and the next is likely to want again. */
struct memo {
    char *key;
    uint64_t revision;
    ARRAY(char) value;
};

/* Where source files may be read: beside the trace, and in the folders that the user named. */
struct source_roots {
    const char *trace_path;
    const char *const *folders;
    size_t folder_count;
};

struct request {
    /* Only src/query/ looks into these three. */
    struct query_session *session;
    struct session_tab *tab;
    struct held_view *held;

    struct model *model;
    struct members members;
    struct json_writer json; /* inside the reply's object */
    struct out binary;
    tks_error *error;

    /* For the family: */
    const void *analysis;     /* what its analyses made of the model; NULL until they have run */
    struct memo *family_memo; /* shared by the tabs that show the view */
    struct memo *tab_memo;    /* for work in slices, which another tab must not undo */
    struct source_roots source_roots;
};

typedef bool query_fn(struct request *request);

struct query {
    const char *name;
    query_fn *answer;
    bool locks_model; /* the model is locked while it answers */
};

/* Members that are absent or of another type give `otherwise`. Numbers are held within what times can be. */
double request_number(const struct request *request, const char *name, double otherwise);
size_t request_index(const struct request *request, const char *name, size_t otherwise);
const char *request_text(const struct request *request, const char *name);
bool request_flag(const struct request *request, const char *name);
/* NULL if "track" is absent or names none. */
const struct model_track *request_track(const struct request *request);

/* The same for a member that is a list of numbers. */
size_t request_list_length(const struct request *request, const char *name);
size_t request_list_index(const struct request *request, const char *name, size_t place, size_t otherwise);
const struct model_track *request_list_track(const struct request *request, const char *name, size_t place);

/* Holds a number within what times can be. NaN gives `otherwise`. */
double bounded_number(double number, double otherwise);

/* Fails, since the request names something that does not exist. */
bool refuse_request(struct request *request);

/* Whether the memo holds what `key` names for the model as it is now. If not, it is emptied and will, once filled. */
bool memo_holds(struct request *request, struct memo *memo, const char *key);
void memo_forget(struct memo *memo);

#endif
