/* All that the viewer can ask, as one function from request to reply. The protocol is private: the viewer and the
 * program ship together, and viewer/src/protocol/messages/ describes each request.
 *
 * A request is a JSON object whose "query" names it. A reply is a 32-bit length, that much JSON, and binary data.
 *
 * Work that grows with the trace is done in slices. A reply with "progress" is unfinished, and the same request again
 * does the next slice. Nothing runs in between, so a client cancels by not asking again. */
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
    const char *const *baselines; /* traces to compare with, the oldest first */
    size_t baseline_count;
    void (*on_ignored_baseline)(const char *reason); /* may be NULL; the viewer shows the reason anyway */
    /* Hears how far a step has come, for a host that can answer no request meanwhile. It cannot cancel. May be NULL. */
    bool (*on_step_progress)(void *user, uint64_t done, uint64_t total);
    uint64_t item_limit; /* 0: none */
};

/* One trace, and the views of it that its tabs show (tabs.h). It starts no thread: its host takes its steps, either
 * between requests or on a thread of its own (serve/worker.h). */
struct query_session;

/* NULL when memory runs out. */
struct query_session *query_session_new(const struct query_options *options);
/* A session opens one trace in its life, here or by an "open" request. Loading is left to the steps. */
bool query_session_open(struct query_session *session, const char *path, tks_error *error);
/* Takes NULL. No step may be running. */
void query_session_free(struct query_session *session);

/* Does one unit of the work that waits: it loads a view, analyses it, or names a view. False if there was none.
 * One call at a time, but another thread may have requests answered meanwhile. */
bool query_session_step(struct query_session *session);

/* For a host that takes the steps on a thread of its own: */

/* Waits until there is a step to take. False once the session has been stopped. */
bool query_session_wait(struct query_session *session);
/* Cancels the step that is running, and allows no further step or request. */
void query_session_stop(struct query_session *session);
/* Before the first request: waits a moment for loading to show whether the trace is usable at all. Fails if its only
 * view is not. */
bool query_session_check(struct query_session *session, tks_error *error);

/* Fills the empty `reply` to the request `text`. It has only "error" if the request fails. False if there is no memory
 * even for that. One call at a time. */
bool query_answer(struct query_session *session, const char *text, size_t length, struct out *reply);

#endif
