/* The versions of the Model Context Protocol, and what a server of tools must do differently in each. */
#ifndef SERVE_MCP_VERSIONS_H
#define SERVE_MCP_VERSIONS_H

#include "text/json_write.h"

struct mcp_version {
    const char *name;
    bool is_stateless; /* each request names the version, and none may depend on an earlier one */
    bool has_batches;
    bool has_errors_without_id; /* no version allows an id of null */
};

/* NULL unless the server has that version. */
const struct mcp_version *mcp_version_named(const char *name);
/* What "initialize" agrees on: `wanted`, which may be NULL, or else the newest version that has that request. */
const struct mcp_version *mcp_version_for_session(const char *wanted);
/* An array of all their names. */
void mcp_write_versions(struct json_writer *json, const char *key);

#endif
