/* The report on all views of a trace (struct family_survey). It is made once, when a tab first asks for it. */
#ifndef QUERY_SURVEY_H
#define QUERY_SURVEY_H

#include "family/viewer.h"

#include <stdatomic.h>

/* Zeroed is not asked for. */
struct session_survey {
    enum { SURVEY_UNWANTED, SURVEY_WANTED, SURVEY_DONE } state;
    struct page page;
    tks_error failure;
    _Atomic uint64_t done, total; /* a step sets them unlocked */
};

/* Adds "survey" to a status, if the trace has one. */
void survey_describe(const struct query_session *session, struct json_writer *json);
/* A step. If work on a view interrupts it, it is still wanted afterwards. */
void survey_make(struct query_session *session);

#endif
