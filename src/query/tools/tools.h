/* All that an assistant can ask: the tools that any trace has, and those of each family. */
#ifndef QUERY_TOOLS_TOOLS_H
#define QUERY_TOOLS_TOOLS_H

#include "query/tools/toolbox.h"

#include <jansson.h>

/* The elements of an open array: each tool's name, description and JSON schema. `is_stateless` says that each call will
 * get a toolbox of its own. */
void write_tools(struct json_writer *json, bool is_stateless);
bool tool_exists(const char *name);
/* Fills the empty `answer`. `arguments` may be NULL. */
bool toolbox_call(struct toolbox *toolbox, const char *name, const json_t *arguments, struct out *answer,
                  tks_error *error);

#endif
