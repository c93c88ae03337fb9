/* What the files of tools share. */
#ifndef QUERY_TOOL_H
#define QUERY_TOOL_H

#include "query/tools.h"

struct tool_call {
    struct toolbox *toolbox;
    const json_t *arguments; /* checked against the tool's parameters */
    struct out *answer;
    tks_error *error;
};

typedef bool tool_fn(struct tool_call *call);

/* `otherwise` if it is absent. */
const char *tool_text(const struct tool_call *call, const char *name, const char *otherwise);
size_t tool_number(const struct tool_call *call, const char *name, size_t otherwise);

enum tool_need { NO_TRACE, ANY_TRACE, THREAD_TRACE };

/* Opens the trace, and picks the dispatch, that the arguments name. */
bool tool_prepare(struct tool_call *call, enum tool_need need);
/* Moves the call's warnings to its answer. False if memory ran out for one. */
bool tool_add_warnings(struct tool_call *call);

/* Opens a trace with the toolbox's options. Its warnings end up in the answer. */
tks_trace *tool_open_trace(struct tool_call *call, const char *path);

/* Adds to the answer that `user` is, and stops the writer once that is sure to be cut, which is no failure. */
tks_write_fn tool_write;
bool tool_has_written(tks_status status);

tool_fn tool_current, tool_open, tool_summary;
/* From gpu_tools.c and gpu_tools_code.c. */
tool_fn tool_pick_dispatch, tool_list_dispatches, tool_gpu_summary, tool_findings, tool_hot_spots, tool_loops,
    tool_waits, tool_table, tool_diff, tool_listing, tool_source;
/* Of the chosen dispatch. NULL if it has no waves, or on failure. */
const struct gpu_explanation *tool_explanation(struct tool_call *call);
/* The first executed instruction at or after "address". */
bool tool_find_row(struct tool_call *call, const struct gpu_explanation *explanation, uint32_t *row);
void tool_forget_explanation(struct toolbox *toolbox);
/* Writes the page to the answer, and frees it. */
struct page;
bool tool_answer_with(struct tool_call *call, struct page *page);

#endif
