/* The ways to `query`: loopback HTTP for a browser, and standard input and output for an editor. */
#ifndef SERVE_SERVE_H
#define SERVE_SERVE_H

#include "query/query.h"

struct http_server;

/* Opens the trace and serves it and the viewer on 127.0.0.1 from a thread of its own. Port 0 is any free one. */
struct http_server *http_start(const char *path, const struct query_options *options, uint16_t port, tks_error *error);
/* It holds the secret that every request needs. */
const char *http_url(const struct http_server *server);
void http_stop(struct http_server *server);

/* Answers requests until standard input ends. Each request and reply follows its 32-bit length. */
bool serve_stdio(const struct query_options *options, struct out *output, tks_error *error);

#endif
