/* The Model Context Protocol: JSON-RPC 2.0, one message to a line. docs/mcp.md says how its versions differ. */
#ifndef SERVE_MCP_H
#define SERVE_MCP_H

#include "query/tools/toolbox.h"
#include "serve/mcp_versions.h"

/* Set up `toolbox` and `warn`, and zero the rest. */
struct mcp_server {
    struct toolbox toolbox;            /* for the versions that have a session */
    void (*warn)(const char *message); /* takes the errors that the client's version has no message for */
    const struct mcp_version *version; /* what "initialize" agreed on; NULL before that */
};

/* Answers standard input until it ends, and closes the toolbox. */
bool mcp_serve(struct mcp_server *server, struct out *output, tks_error *error);

/* Writes the lines that answer one line. Of a line that is too long, only the start need be there; a zero ends it. */
void mcp_answer_line(struct mcp_server *server, const char *line, size_t length, struct out *output);

#endif
