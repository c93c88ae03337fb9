/* What lasts from one call of a tool to the next: the trace that was last named. */
#ifndef QUERY_TOOLS_TOOLBOX_H
#define QUERY_TOOLS_TOOLBOX_H

#include "family/tools.h"
#include "query/query.h"

/* Set the first three, and zero the rest. What they point to must outlive it. */
struct toolbox {
    const struct query_options *options;
    const char *selection_file; /* where an editor keeps what its user is looking at; may be NULL */
    bool is_for_one_call;

    char *path;
    struct tool_trace open;
    struct warnings warnings;
};

void toolbox_close(struct toolbox *toolbox);

/* Makes the open trace that of the argument "path", else the last one, else the editor's. */
bool toolbox_open_named(struct tool_call *call);
/* Opens the trace that the editor shows, and answers with what its user is looking at. */
bool toolbox_open_current(struct tool_call *call);
/* Opens a further trace, which the caller closes. The callbacks of `options` are replaced. */
tks_trace *toolbox_open_other(struct tool_call *call, const char *path, tks_options options);

/* Moves the warnings of all those to the answer. False if memory ran out for one. */
bool toolbox_add_warnings(struct toolbox *toolbox, struct out *answer);

#endif
