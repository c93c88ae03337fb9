/* The traces that a view is compared with. Where that cannot be done the view is still shown, and the user is told. */
#ifndef QUERY_BASELINES_H
#define QUERY_BASELINES_H

#include "query/session.h"

/* Adds them to the analysis, also those before one that fails. Fails too if the trace cannot be compared with any. */
bool baselines_open(const struct query_session *session, const char *const *paths, size_t count,
                    const tks_options *options, struct session_analysis *analysis, tks_error *error);

/* With the session locked: tells the host at once what is wrong whatever the view, since loading one can take long. */
void baselines_check(struct query_session *session);
/* With the session locked, once a view has no work left: notes for its tabs why it has no comparison, if it has none
 * although there are baselines, and tells the host. */
void baselines_review(struct query_session *session, struct held_view *held);

#endif
