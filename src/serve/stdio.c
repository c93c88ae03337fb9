#include "serve/serve.h"
#include "serve/worker.h"

#include <stdio.h>

static bool send_reply(const struct out *reply, struct out *output, tks_error *error)
{
    out_bytes(output, &(uint32_t){(uint32_t)reply->text.count}, sizeof(uint32_t));
    out_bytes(output, reply->text.items, reply->text.count);
    return out_flush(output) || fail_stopped(error);
}

/* Reads the request of `length` bytes into `request`, and answers it. */
static bool answer_next(struct query_session *session, char *request, uint32_t length, struct out *output,
                        tks_error *error)
{
    if (length > QUERY_MAX_REQUEST_BYTES || fread(request, 1, length, stdin) != length)
        return fail(error, TKS_ERROR_INPUT, "expected a request of at most %d bytes after its 32-bit length",
                    QUERY_MAX_REQUEST_BYTES);
    struct out reply = {0};
    bool ok = query_answer(session, request, length, &reply) ? send_reply(&reply, output, error) : fail_memory(error);
    out_free(&reply);
    return ok;
}

static bool answer_all(struct query_session *session, char *request, struct out *output, tks_error *error)
{
    struct worker worker = {0};
    bool has_thread = worker_start(&worker, session);
    bool ok = true;
    uint32_t length;
    while (ok && fread(&length, sizeof length, 1, stdin) == 1) {
        ok = answer_next(session, request, length, output, error);
        /* The viewer keeps asking for the status while work waits, so a step for each request gets all of it done. */
        if (ok && !has_thread)
            query_session_step(session);
    }
    worker_stop(&worker);
    return ok;
}

bool serve_stdio(const struct query_options *options, struct out *output, tks_error *error)
{
    struct query_session *session = query_session_new(options);
    char *request = malloc(QUERY_MAX_REQUEST_BYTES);
    bool ok = session && request ? answer_all(session, request, output, error) : fail_memory(error);
    free(request);
    query_session_free(session);
    return ok;
}
