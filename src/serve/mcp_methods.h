/* The answer to one well-formed request of an MCP client. */
#ifndef SERVE_MCP_METHODS_H
#define SERVE_MCP_METHODS_H

#include "serve/mcp.h"

#include <jansson.h>

enum mcp_error_code {
    MCP_PARSE_ERROR = -32700,
    MCP_INVALID_REQUEST = -32600,
    MCP_NO_SUCH_METHOD = -32601,
    MCP_INVALID_PARAMETERS = -32602,
    MCP_UNSUPPORTED_VERSION = -32022,
};

struct mcp_request {
    const json_t *id; /* a string or a whole number */
    const char *method;
    const json_t *parameters; /* may be NULL, or of any type */
    bool is_in_batch;
};

/* Writes its response. A notification that must come first gets a line of its own, which never happens in a batch. */
void mcp_answer_request(struct mcp_server *server, const struct mcp_request *request, struct json_writer *json);
/* Writes a response that is an error. `id` is left out if it is NULL. */
void mcp_write_error(struct json_writer *json, const json_t *id, enum mcp_error_code code, const char *message);

#endif
