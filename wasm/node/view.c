/* `tickscope view` under Node, whose HTTP server runs only after main() has returned. view.ts calls these. */
#include "cli/view.h"

#include "cli/viewer_flags.h"
#include "host.h"
#include "serve/site.h"

/* The first is as site_refuses(). Each answer goes to host_respond(), unless memory runs out. */
bool view_refuses(const char *method, const char *path, const char *host, const char *origin);
void view_answer(const char *path, const char *body, size_t body_size);
bool view_step(void);
const char *view_url(unsigned port);
/* Gives the exit status. */
int view_end(void);

/* They last as long as the process. */
static struct arena arena;
static struct site site;
static bool is_strict;

static bool open_and_load(const struct arguments *arguments, tks_error *error)
{
    struct query_options options;
    if (!viewer_options_from_flags(arguments, &arena, &options, error))
        return false;
    options.on_step_progress = console_progress;
    if (!site_open(&site, operand(arguments, 0), &options, error))
        return false;
    /* No request is answered during a step, so the browser would have nothing to show of the first. */
    query_session_step(site.session);
    return query_session_check(site.session, error);
}

enum exit_status view_serve(const struct arguments *arguments, uint16_t port, bool opens_browser)
{
    tks_error error;
    if (!open_and_load(arguments, &error))
        return console_error(arguments->command, &error);
    is_strict = flag_text(arguments, "--strict") != NULL;
    host_listen(port, opens_browser);
    return EXIT_DONE;
}

static void send_and_free(struct site_response *response)
{
    struct out headers = {0};
    out_format(&headers, "Content-Type: %s", response->type);
    for (size_t i = 0; site_headers[i][0]; i++)
        out_format(&headers, "\n%s: %s", site_headers[i][0], site_headers[i][1]);
    const char *lines = out_string(&headers);
    if (lines && !response->body.failed)
        host_respond(response->status, lines, response->body.text.items, response->body.text.count);
    out_free(&headers);
    out_free(&response->body);
}

bool view_refuses(const char *method, const char *path, const char *host, const char *origin)
{
    struct site_request request = {.method = method, .path = path, .host = host, .origin = origin};
    struct site_response response = {0};
    if (!site_refuses(&site, &request, &response))
        return false;
    send_and_free(&response);
    return true;
}

void view_answer(const char *path, const char *body, size_t body_size)
{
    struct site_request request = {.path = path, .body = body, .body_size = body_size};
    struct site_response response = {0};
    site_answer(&site, &request, &response);
    send_and_free(&response);
}

bool view_step(void)
{
    return query_session_step(site.session);
}

const char *view_url(unsigned port)
{
    static char url[SITE_URL_BYTES];
    site_write_url(&site, port, url);
    return url;
}

int view_end(void)
{
    return is_strict && console_warning_count() > 0 ? EXIT_FAILED : EXIT_DONE;
}
