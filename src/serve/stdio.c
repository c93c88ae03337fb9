#include "serve/serve.h"

#include <stdio.h>

static bool send_reply(const struct out *reply, struct out *output, tks_error *error)
{
    out_bytes(output, &(uint32_t){(uint32_t)reply->text.count}, sizeof(uint32_t));
    out_bytes(output, reply->text.items, reply->text.count);
    return out_flush(output) || fail_stopped(error);
}

bool serve_stdio(const struct query_options *options, struct out *output, tks_error *error)
{
    struct query_session *session = query_session_new(options);
    char *request = malloc(QUERY_MAX_REQUEST_BYTES);
    bool ok = (session && request) || fail_memory(error);
    for (uint32_t length; ok && fread(&length, sizeof length, 1, stdin) == 1;) {
        if (length > QUERY_MAX_REQUEST_BYTES || fread(request, 1, length, stdin) != length) {
            ok = fail(error, TKS_ERROR_INPUT, "expected a request of at most %d bytes after its 32-bit length",
                      QUERY_MAX_REQUEST_BYTES);
            break;
        }
        struct out reply = {0};
        ok = query_answer(session, request, length, &reply) ? send_reply(&reply, output, error) : fail_memory(error);
        out_free(&reply);
    }
    free(request);
    query_session_free(session);
    return ok;
}
