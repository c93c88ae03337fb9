/* Asks a session as the viewer does, and checks the form of each reply. */
#ifndef FUZZ_QUERY_CLIENT_H
#define FUZZ_QUERY_CLIENT_H

#include "base/text.h"
#include "query/query.h"
#include "support/fuzz.h"

#include <jansson.h>
#include <unistd.h>

/* Gives the reply's JSON, for the caller to release. */
static inline json_t *fuzz_ask_bytes(struct query_session *session, const char *request, size_t size)
{
    struct out reply = {0};
    uint32_t length;
    FUZZ_REQUIRE(query_answer(session, request, size, &reply) && reply.text.count >= sizeof length);
    memcpy(&length, reply.text.items, sizeof length);
    FUZZ_REQUIRE(length <= reply.text.count - sizeof length);
    json_t *members = json_loadb(reply.text.items + sizeof length, length, JSON_DECODE_INT_AS_REAL, NULL);
    FUZZ_REQUIRE(json_is_object(members));
    out_free(&reply);
    return members;
}

static inline json_t *fuzz_ask(struct query_session *session, const char *request)
{
    return fuzz_ask_bytes(session, request, strlen(request));
}

static inline void fuzz_finish_steps(struct query_session *session)
{
    while (query_session_step(session))
        continue;
}

/* A loaded session that stores its files in tickscope/ of the working folder. `baseline` may be NULL. */
static inline struct query_session *fuzz_session_against(const char *path, const char *const *baseline)
{
    char folder[4096];
    FUZZ_REQUIRE(getcwd(folder, sizeof folder) && setenv("XDG_DATA_HOME", folder, 1) == 0);
    struct query_options options = {
        .trace.size = sizeof(tks_options), .baselines = baseline, .baseline_count = baseline != NULL};
    struct query_session *session = query_session_new(&options);
    FUZZ_REQUIRE(session && query_session_open(session, path, NULL));
    fuzz_finish_steps(session);
    return session;
}

static inline struct query_session *fuzz_session(const char *path)
{
    return fuzz_session_against(path, NULL);
}

#endif
