/* Any local user can reach the port, and any web page can send requests to it. So every path starts with a random
 * token; a Host that is not loopback is refused, which stops DNS rebinding; and so is a foreign Origin.
 *
 * Each run has a new token, since whoever listened on the port in between may have seen the old one. A bookmark
 * therefore gets a page that asks for the new URL. That page is the same for everyone, and holds nothing of this run.
 */
#include "serve/site.h"

#include "base/text.h"
#include "serve/viewer_files.h"

#include <stdio.h>
#include <sys/random.h>

enum { HTTP_OK = 200, HTTP_FORBIDDEN = 403, HTTP_NOT_FOUND = 404, HTTP_METHOD_NOT_ALLOWED = 405 };

const char *const site_headers[][2] = {
    {"Content-Security-Policy",
     "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
     "base-uri 'none'; form-action 'none'; frame-ancestors 'none'"},
    {"X-Content-Type-Options", "nosniff"},
    {"Referrer-Policy", "same-origin"},
    {"Cross-Origin-Resource-Policy", "same-origin"},
    {"Cache-Control", "no-store"},
    {NULL, NULL},
};

static void respond(struct site_response *response, unsigned status, const char *type, const void *body, size_t size)
{
    response->status = status;
    response->type = type;
    out_bytes(&response->body, body, size);
}

static void refuse(struct site_response *response, unsigned status, const char *why)
{
    respond(response, status, "text/plain; charset=utf-8", why, strlen(why));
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

static bool comes_from_viewer(const struct site_request *request)
{
    const char *origin = request->origin;
    if (!is_loopback_host(request->host))
        return false;
    return !origin || (text_starts(origin, "http://") && text_equal(origin + strlen("http://"), request->host));
}

/* What follows "/<token>/", or NULL. It takes the same time wherever a guess goes wrong. */
static const char *after_token(const struct site *site, const char *path)
{
    if (strlen(path) < SITE_TOKEN_LENGTH + 2)
        return NULL;
    int difference = (path[0] ^ '/') | (path[SITE_TOKEN_LENGTH + 1] ^ '/');
    for (size_t i = 0; i < SITE_TOKEN_LENGTH; i++)
        difference |= path[i + 1] ^ site->token[i];
    return difference ? NULL : path + SITE_TOKEN_LENGTH + 2;
}

static void send_file(struct site_response *response, unsigned status, const char *name)
{
    static const char *const types[][2] = {{".html", "text/html; charset=utf-8"},
                                           {".js", "text/javascript; charset=utf-8"},
                                           {".css", "text/css; charset=utf-8"},
                                           {".svg", "image/svg+xml"}};
    for (const struct viewer_file *file = viewer_files; file->name; file++) {
        for (size_t i = 0; i < COUNT_OF(types); i++) {
            if (text_equal(file->name, name[0] ? name : "index.html") && text_ends_any_case(file->name, types[i][0])) {
                respond(response, status, types[i][1], file->bytes, file->size);
                return;
            }
        }
    }
    refuse(response, HTTP_NOT_FOUND, "Not found.\n");
}

static void answer_without_token(struct site_response *response, const char *path, bool fetches)
{
    if (!fetches)
        refuse(response, HTTP_FORBIDDEN, "Open the whole URL that `tickscope view` printed.\n");
    else if (text_equal(path, "/old-link.js") || text_equal(path, "/old-link.css"))
        send_file(response, HTTP_OK, path + 1);
    else
        send_file(response, HTTP_FORBIDDEN, "old-link.html");
}

bool site_refuses(const struct site *site, const struct site_request *request, struct site_response *response)
{
    const char *name = after_token(site, request->path);
    bool fetches = text_equal(request->method, "GET") || text_equal(request->method, "HEAD");
    if (!comes_from_viewer(request))
        refuse(response, HTTP_FORBIDDEN, "Tickscope answers only its own page, on a loopback address.\n");
    else if (!name)
        answer_without_token(response, request->path, fetches);
    else if (text_equal(name, "query") ? !text_equal(request->method, "POST") : !fetches)
        refuse(response, HTTP_METHOD_NOT_ALLOWED, "Wrong method.\n");
    else
        return false;
    return true;
}

void site_answer(struct site *site, const struct site_request *request, struct site_response *response)
{
    const char *name = after_token(site, request->path);
    if (!text_equal(name, "query")) {
        send_file(response, HTTP_OK, name);
        return;
    }
    response->status = HTTP_OK;
    response->type = "application/octet-stream";
    if (!query_answer(site->session, request->body, request->body_size, &response->body))
        response->body.failed = true;
}

static bool make_token(struct site *site, tks_error *error)
{
    uint8_t bytes[SITE_TOKEN_LENGTH / 2];
    if (getentropy(bytes, sizeof bytes) != 0)
        return fail_errno(error, "get", "random bytes");
    for (size_t i = 0; i < sizeof bytes; i++)
        snprintf(site->token + 2 * i, 3, "%02x", bytes[i]);
    return true;
}

bool site_open(struct site *site, const char *path, const struct query_options *options, tks_error *error)
{
    site->session = query_session_new(options);
    if (!site->session)
        return fail_memory(error);
    return make_token(site, error) && query_session_open(site->session, path, error);
}

void site_close(struct site *site)
{
    query_session_free(site->session);
    site->session = NULL;
}

void site_write_url(const struct site *site, unsigned port, char url[SITE_URL_BYTES])
{
    snprintf(url, SITE_URL_BYTES, "http://127.0.0.1:%u/%s/", port, site->token);
}
