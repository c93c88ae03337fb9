/* What a family gives the MCP server: tools with bounded answers in text. docs/mcp.md describes them. */
#ifndef FAMILY_TOOLS_H
#define FAMILY_TOOLS_H

#include "family/reports.h"
#include "family/request.h"

/* An answer is cut after so many bytes. Every tool takes an "offset" to go on from, which needs nothing of the tool
 * but that it writes the same answer again. */
enum { TOOL_MAX_ANSWER_BYTES = 24000, TOOL_MAX_PARAMETERS = 8 };

/* The trace that was last named, which stays open from one call to the next. */
struct tool_trace {
    tks_trace *trace;
    size_t view;
    bool is_view_chosen; /* by an argument or in the editor, and not by default */
    void *kept;          /* the family's own, such as an analysis of that view */
    struct source_roots source_roots;
};

struct tool_call {
    struct toolbox *toolbox; /* only src/query/ looks into it */
    struct tool_trace *open;
    struct members arguments; /* checked against the tool's parameters */
    struct out *answer;       /* flushing it fails once the rest is sure to be cut, and a tool may stop there */
    struct report_sink *sink; /* takes pages as the answer */
    tks_error *error;
};

typedef bool tool_fn(struct tool_call *call);

struct tool_parameter {
    const char *name;
    enum { TOOL_TEXT, TOOL_NUMBER, TOOL_CHOICE } type;
    const char *description; /* for a choice, its words, which '|' separates */
    bool is_required;
};

/* Parameters that many tools take. */
extern const struct tool_parameter tool_path_parameter, tool_top_parameter;
/* Those that pick a view. */
extern const struct tool_parameter tool_dispatch_parameter, tool_process_parameter, tool_agent_parameter;
#define TOOL_VIEW_PARAMETERS &tool_dispatch_parameter, &tool_process_parameter, &tool_agent_parameter

struct tool {
    const char *name, *description;
    tool_fn *answer;
    const struct tool_parameter *parameters[TOOL_MAX_PARAMETERS + 1]; /* up to a NULL */
};

/* Any member may be NULL. */
struct family_tools {
    const char *subject; /* what its tools are for: "GPU thread traces". By default the family's title */
    /* These replace the answers that otherwise come from its reports: `info`; `info` and `stats`; and `explain`. */
    tool_fn *open, *summary, *findings;
    /* Tools that only its traces have, up to one without a name. No other family may use the same name. */
    const struct tool *own;
    /* Sets the view from the arguments that pick one, if any is given. Called before each tool. */
    tool_fn *pick_view;
    void (*free_kept)(void *kept);
};

/* `otherwise` if it is absent. */
const char *tool_text(const struct tool_call *call, const char *name, const char *otherwise);
size_t tool_number(const struct tool_call *call, const char *name, size_t otherwise);
/* The argument "top"; 0 if it is absent. */
size_t tool_top(const struct tool_call *call);
/* Whether it has any of TOOL_VIEW_PARAMETERS. */
bool tool_picks_view(const struct tool_call *call);

/* What the options of tool_apply_picks() point to. */
struct tool_picks {
    uint64_t dispatch, agent;
    const char *process;
};

/* Makes the options pick what those arguments do, and leaves the rest of them alone. */
void tool_apply_picks(const struct tool_call *call, struct tool_picks *picks, tks_options *options);

/* Writes the page to the answer, and frees it. */
bool tool_answer_with(struct tool_call *call, struct page *page);

/* Adds to the answer that `user` is, and stops the writer once that is sure to be cut, which is no failure. */
tks_write_fn tool_write;
bool tool_has_written(tks_status status);

#endif
