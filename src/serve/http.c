/* Any local user can reach the port, and any web page can send requests to it. So every path starts with a random
 * token; a Host that is not loopback is refused, which stops DNS rebinding; and so is a foreign Origin.
 *
 * Each run has a new token, since whoever listened on the port in between may have seen the old one. A bookmark
 * therefore gets a page that asks for the new URL. That page is the same for everyone, and holds nothing of this run.
 */
#include "base/text.h"
#include "serve/serve.h"
#include "serve/viewer_files.h"
#include "serve/worker.h"

#include <arpa/inet.h>
#include <errno.h>
#include <fcntl.h>
#include <microhttpd.h>
#include <stdio.h>
#include <unistd.h>

enum { TOKEN_BYTES = 16, TOKEN_LENGTH = 2 * TOKEN_BYTES, MAX_CONNECTIONS = 128, IDLE_SECONDS = 60 };

struct http_server {
    struct query_session *session;
    struct worker worker;
    struct MHD_Daemon *daemon;
    char token[TOKEN_LENGTH + 1];
    char url[80];
};

static enum MHD_Result respond(struct MHD_Connection *connection, unsigned status, const char *type, const void *body,
                               size_t size)
{
    const char *const headers[][2] = {
        {"Content-Type", type},
        {"Content-Security-Policy",
         "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
         "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
        {"X-Content-Type-Options", "nosniff"},
        {"Referrer-Policy", "same-origin"},
        {"Cross-Origin-Resource-Policy", "same-origin"},
        {"Cache-Control", "no-store"},
    };
    struct MHD_Response *response = MHD_create_response_from_buffer(size, (void *)body, MHD_RESPMEM_MUST_COPY);
    if (!response)
        return MHD_NO;
    bool ok = true;
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        ok = ok && MHD_add_response_header(response, headers[i][0], headers[i][1]) == MHD_YES;
    ok = ok && MHD_queue_response(connection, status, response) == MHD_YES;
    MHD_destroy_response(response);
    return ok ? MHD_YES : MHD_NO;
}

static enum MHD_Result refuse(struct MHD_Connection *connection, unsigned status, const char *why)
{
    return respond(connection, status, "text/plain; charset=utf-8", why, strlen(why));
}

/* Any port passes, since SSH may forward the server to another. */
static bool is_loopback_host(const char *host)
{
    static const char *const names[] = {"127.0.0.1", "localhost", "[::1]"};
    for (size_t i = 0; host && i < COUNT_OF(names); i++) {
        const char *port = text_starts(host, names[i]) ? host + strlen(names[i]) : "?";
        if (!port[0] || (port[0] == ':' && !port[1 + strspn(port + 1, "0123456789")]))
            return true;
    }
    return false;
}

static bool comes_from_viewer(struct MHD_Connection *connection)
{
    const char *host = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Host");
    const char *origin = MHD_lookup_connection_value(connection, MHD_HEADER_KIND, "Origin");
    return is_loopback_host(host) &&
           (!origin || (text_starts(origin, "http://") && text_equal(origin + strlen("http://"), host)));
}

/* What follows "/<token>/", or NULL. It takes the same time wherever a guess goes wrong. */
static const char *after_token(const struct http_server *server, const char *url)
{
    if (strlen(url) < TOKEN_LENGTH + 2)
        return NULL;
    int difference = (url[0] ^ '/') | (url[TOKEN_LENGTH + 1] ^ '/');
    for (size_t i = 0; i < TOKEN_LENGTH; i++)
        difference |= url[i + 1] ^ server->token[i];
    return difference ? NULL : url + TOKEN_LENGTH + 2;
}

static enum MHD_Result send_file(struct MHD_Connection *connection, unsigned status, const char *name)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    for (const struct viewer_file *file = viewer_files; file->name; file++)
        for (size_t i = 0; i < COUNT_OF(types); i++)
            if (text_equal(file->name, name[0] ? name : "index.html") && text_ends_any_case(file->name, types[i][0]))
                return respond(connection, status, types[i][1], file->bytes, file->size);
    return refuse(connection, MHD_HTTP_NOT_FOUND, "Not found.\n");
}

static enum MHD_Result answer_without_token(struct MHD_Connection *connection, const char *url, bool fetches)
{
    if (!fetches)
        return refuse(connection, MHD_HTTP_FORBIDDEN, "Open the whole URL that `tickscope view` printed.\n");
    if (text_equal(url, "/old-link.js") || text_equal(url, "/old-link.css"))
        return send_file(connection, MHD_HTTP_OK, url + 1);
    return send_file(connection, MHD_HTTP_FORBIDDEN, "old-link.html");
}

static enum MHD_Result send_answer(struct http_server *server, struct MHD_Connection *connection,
                                   const struct out *request)
{
    struct out reply = {0};
    enum MHD_Result result =
        query_answer(server->session, request->text.items, request->text.count, &reply)
            ? respond(connection, MHD_HTTP_OK, "application/octet-stream", reply.text.items, reply.text.count)
            : MHD_NO;
    out_free(&reply);
    return result;
}

/* Called first for the headers, then for each piece of the body, and last with no piece. `*state` collects the body. */
static enum MHD_Result handle(void *user, struct MHD_Connection *connection, const char *url, const char *method,
                              const char *version, const char *piece, size_t *piece_size, void **state)
{
    (void)version;
    struct http_server *server = user;
    const char *name = after_token(server, url);
    struct out *body = *state;
    if (!body && !comes_from_viewer(connection))
        return refuse(connection, MHD_HTTP_FORBIDDEN, "Tickscope answers only its own page, on a loopback address.\n");
    bool fetches = text_equal(method, "GET") || text_equal(method, "HEAD");
    if (!name)
        return answer_without_token(connection, url, fetches);
    bool is_query = text_equal(name, "query");
    if (!body) {
        if (is_query ? !text_equal(method, "POST") : !fetches)
            return refuse(connection, MHD_HTTP_METHOD_NOT_ALLOWED, "Wrong method.\n");
        *state = calloc(1, sizeof *body);
        return *state ? MHD_YES : MHD_NO;
    }
    if (*piece_size == 0)
        return is_query ? send_answer(server, connection, body) : send_file(connection, MHD_HTTP_OK, name);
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

static bool make_token(struct http_server *server, tks_error *error)
{
    uint8_t bytes[TOKEN_BYTES] = {0};
    int descriptor = open("/dev/urandom", O_RDONLY | O_CLOEXEC);
    bool ok = (descriptor >= 0 && read(descriptor, bytes, sizeof bytes) == sizeof bytes) ||
              fail_errno(error, "read", "/dev/urandom");
    if (descriptor >= 0)
        close(descriptor);
    for (size_t i = 0; i < TOKEN_BYTES; i++)
        snprintf(server->token + 2 * i, 3, "%02x", bytes[i]);
    return ok;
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
    snprintf(server->url, sizeof server->url, "http://127.0.0.1:%u/%s/", info->port, server->token);
    return true;
}

static bool start(struct http_server *server, const char *path, const struct query_options *options, uint16_t port,
                  tks_error *error)
{
    server->session = query_session_new(options);
    if (!server->session)
        return fail_memory(error);
    if (!make_token(server, error))
        return false;
    if (!query_session_open(server->session, path, error))
        return false;
    if (!worker_start(&server->worker, server->session))
        return fail(error, TKS_ERROR_MEMORY, "cannot start a thread");
    if (!query_session_check(server->session, error))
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
    query_session_free(server->session);
    free(server);
}
