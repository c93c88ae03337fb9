/* All that the viewer can ask, as one function from request to reply. The protocol is private: the viewer and the
 * program ship together, and viewer/src/protocol/types.ts describes each request.
 *
 * A request is a JSON object whose "query" names it. A reply is a 32-bit length, that much JSON, and binary data. */
#ifndef QUERY_QUERY_H
#define QUERY_QUERY_H

#include "base/out.h"
#include "tickscope/trace.h"

enum { QUERY_MAX_REQUEST_BYTES = 1 << 20 };

/* All that it points to must outlive the session. */
struct query_options {
    tks_options trace;
    const char *const *source_roots; /* where source files may be read, besides the trace's own folder */
    size_t source_root_count;
    const char *baseline; /* a thread trace to compare with, or NULL */
    uint64_t item_limit;  /* 0: none */
};

/* One trace, and the view of it that is loaded or loading. */
struct query_session;

struct query_session *query_session_new(const struct query_options *options);
/* Starts loading in the background. A session opens one trace in its life, here or by an "open" request. */
bool query_session_open(struct query_session *session, const char *path, tks_error *error);
/* Waits a moment for loading to show whether the trace is usable at all. Fails if its only view is not. */
bool query_session_check(struct query_session *session, tks_error *error);
void query_session_free(struct query_session *session);

/* Fills the empty `reply` to the request `text`. It has only "error" if the request fails. False if there is no memory
 * even for that. One call at a time. */
bool query_answer(struct query_session *session, const char *text, size_t length, struct out *reply);

#endif
