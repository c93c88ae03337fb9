/* Serves the site with libmicrohttpd. */
#include "serve/serve.h"
#include "serve/site.h"
#include "serve/worker.h"

#include <arpa/inet.h>
#include <errno.h>
#include <microhttpd.h>

enum { MAX_CONNECTIONS = 128, IDLE_SECONDS = 60 };

struct http_server {
    struct site site;
    struct worker worker;
    struct MHD_Daemon *daemon;
    char url[SITE_URL_BYTES];
};

static bool queue_response(struct MHD_Connection *connection, const struct site_response *answer)
{
    struct MHD_Response *response =
        MHD_create_response_from_buffer(answer->body.text.count, answer->body.text.items, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return false;
    bool ok = MHD_add_response_header(response, "Content-Type", answer->type) == MHD_YES;
    for (size_t i = 0; ok && site_headers[i][0]; i++)
        ok = MHD_add_response_header(response, site_headers[i][0], site_headers[i][1]) == MHD_YES;
    ok = ok && MHD_queue_response(connection, answer->status, response) == MHD_YES;
    MHD_destroy_response(response);
    return ok;
}

static enum MHD_Result send_and_free(struct MHD_Connection *connection, struct site_response *answer)
{
    bool ok = !answer->body.failed && queue_response(connection, answer);
    out_free(&answer->body);
    return ok ? MHD_YES : MHD_NO;
}

/* Called first for the headers, then for each piece of the body, and last with no piece. `*state` collects the body. */
static enum MHD_Result handle(void *user, struct MHD_Connection *connection, const char *path, const char *method,
                              const char *version, const char *piece, size_t *piece_size, void **state)
{
    (void)version;
    struct http_server *server = user;
    struct site_request request = {.method = method,
                                   .path = path,
                                   .host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host"),
                                   .origin = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin")};
    struct site_response response = {0};
    struct out *body = *state;
    if (!body) {
        if (site_refuses(&server->site, &request, &response))
            return send_and_free(connection, &response);
        *state = calloc(1, sizeof *body);
        return *state ? MHD_YES : MHD_NO;
    }
    if (*piece_size == 0) {
        request.body = body->text.items;
        request.body_size = body->text.count;
        site_answer(&server->site, &request, &response);
        return send_and_free(connection, &response);
    }
    if (*piece_size > QUERY_MAX_REQUEST_BYTES - body->text.count)
        return MHD_NO;
    out_bytes(body, piece, *piece_size);
    *piece_size = 0;
    return body->failed ? MHD_NO : MHD_YES;
}

static void end_request(void *user, struct MHD_Connection *connection, void **state,
                        enum MHD_RequestTerminationCode code)
{
    (void)user, (void)connection, (void)code;
    if (*state)
        out_free(*state);
    free(*state);
    *state = NULL;
}

static bool listen_on(struct http_server *server, uint16_t port, tks_error *error)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(0x7f000001)};
    server->daemon =
        MHD_start_daemon(MHD_USE_AUTO_INTERNAL_THREAD, port, NULL, NULL, handle, server, MHD_OPTION_SOCK_ADDR, &address,
                         MHD_OPTION_NOTIFY_COMPLETED, end_request, NULL, MHD_OPTION_CONNECTION_LIMIT,
                         (unsigned)MAX_CONNECTIONS, MHD_OPTION_CONNECTION_TIMEOUT, (unsigned)IDLE_SECONDS,
                         MHD_OPTION_THREAD_STACK_SIZE, (size_t)8 << 20, MHD_OPTION_END);
    const union MHD_DaemonInfo *info =
        server->daemon ? MHD_get_daemon_info(server->daemon, MHD_DAEMON_INFO_BIND_PORT) : NULL;
    if (!info)
        return fail(error, TKS_ERROR_IO, "cannot listen on 127.0.0.1 port %u: %s. Try --port 0", port, strerror(errno));
    site_write_url(&server->site, info->port, server->url);
    return true;
}

static bool start(struct http_server *server, const char *path, const struct query_options *options, uint16_t port,
                  tks_error *error)
{
    if (!site_open(&server->site, path, options, error))
        return false;
    if (!worker_start(&server->worker, server->site.session))
        return fail(error, TKS_ERROR_MEMORY, "cannot start a thread");
    if (!query_session_check(server->site.session, error))
        return false;
    return listen_on(server, port, error);
}

struct http_server *http_start(const char *path, const struct query_options *options, uint16_t port, tks_error *error)
{
    struct http_server *server = calloc(1, sizeof *server);
    if (!server) {
        fail_memory(error);
        return NULL;
    }
    if (start(server, path, options, port, error))
        return server;
    http_stop(server);
    return NULL;
}

const char *http_url(const struct http_server *server)
{
    return server->url;
}

void http_stop(struct http_server *server)
{
    if (!server)
        return;
    if (server->daemon)
        MHD_stop_daemon(server->daemon);
    worker_stop(&server->worker);
    site_close(&server->site);
    free(server);
}
