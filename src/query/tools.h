/* All that an assistant can ask, as tools with bounded answers in text. docs/mcp.md describes them. */
#ifndef QUERY_TOOLS_H
#define QUERY_TOOLS_H

#include "query/query.h"
#include "text/json_write.h"

#include <jansson.h>

enum { TOOL_MAX_ANSWER_BYTES = 24000 };

/* It keeps the trace that was last named open. Set the first two, which must outlive it, and zero the rest. */
struct toolbox {
    const struct query_options *options;
    const char *selection_file; /* where an editor keeps what its user is looking at; may be NULL */

    char *path;
    tks_trace *trace;
    struct warnings warnings;
    size_t dispatch;                     /* its index, in a thread trace */
    struct gpu_explanation *explanation; /* of that dispatch; NULL until it is needed */
};

/* The elements of an open array: each tool's name, description and JSON schema. */
void write_tools(struct json_writer *json);
bool tool_exists(const char *name);
/* Fills the empty `answer`. `arguments` may be NULL. */
bool tool_call(struct toolbox *toolbox, const char *name, const json_t *arguments, struct out *answer,
               tks_error *error);
void toolbox_close(struct toolbox *toolbox);

#endif
