/* What `tickscope view` answers to each HTTP request, whichever server receives it. */
#ifndef SERVE_SITE_H
#define SERVE_SITE_H

#include "query/query.h"

enum { SITE_TOKEN_LENGTH = 32, SITE_URL_BYTES = 80 };

/* Zeroed is closed. */
struct site {
    struct query_session *session;
    char token[SITE_TOKEN_LENGTH + 1];
};

struct site_request {
    const char *method, *path;
    const char *host, *origin; /* the headers; NULL if absent */
    const char *body;
    size_t body_size;
};

/* Start with a zeroed one, and free its `body`. */
struct site_response {
    unsigned status;
    const char *type;
    struct out body; /* it has failed if memory ran out */
};

/* The names and values of the headers that every response has, up to a NULL name. */
extern const char *const site_headers[][2];

/* Opens the trace. Taking the session's steps is left to the caller. The site needs closing in any case. */
bool site_open(struct site *site, const char *path, const struct query_options *options, tks_error *error);
/* No step may be running. */
void site_close(struct site *site);

/* It holds the secret that every request needs. */
void site_write_url(const struct site *site, unsigned port, char url[SITE_URL_BYTES]);

/* Looks only at the headers, so that the body of a stranger's request need not be read. If it says true, `response` is
 * the answer. */
bool site_refuses(const struct site *site, const struct site_request *request, struct site_response *response);
/* For a request that was not refused. */
void site_answer(struct site *site, const struct site_request *request, struct site_response *response);

#endif
