#include "query/tools/common_tools.h"

#include "api/families.h"
#include "api/reports.h"
#include "formats/page_text.h"
#include "query/tools/toolbox.h"

static const struct family_tools *tools_of(const struct trace_family *family)
{
    static const struct family_tools none;
    return family->tools ? family->tools : &none;
}

bool family_has_tool(const struct trace_family *family, const struct tool *tool)
{
    const struct family_tools *tools = tools_of(family);
    if (tool == &open_tool || tool == &current_tool || tool == &summary_tool)
        return true;
    if (tool == &findings_tool)
        return tools->findings || reports_of(family)->explain;
    if (tool == &diff_tool)
        return reports_of(family)->diff != NULL;
    for (const struct tool *own = tools->own; own && own->name; own++)
        if (own == tool)
            return true;
    return false;
}

static bool can_answer(const struct trace_family *family, const struct tool_call *call, const struct tool *tool)
{
    return family_has_tool(family, tool) && (!tool_picks_view(call) || tools_of(family)->pick_view);
}

/* Names the families that the call would fit. */
static bool refuse_call(struct tool_call *call, const struct tool *tool)
{
    struct out subjects = {0};
    for (size_t i = 0; i < family_count(); i++) {
        const struct trace_family *family = family_at(i);
        const char *subject = tools_of(family)->subject ? tools_of(family)->subject : family->title;
        if (can_answer(family, call, tool))
            out_format(&subjects, "%s%s", subjects.text.count > 0 ? " and " : "", subject);
    }
    if (!out_string(&subjects))
        fail_memory(call->error);
    else if (subjects.text.count == 0)
        fail(call->error, TKS_ERROR_ARGUMENT, "this trace has no dispatches");
    else
        fail(call->error, TKS_ERROR_ARGUMENT, "this is for %s; use summary for others", subjects.text.items);
    out_free(&subjects);
    return false;
}

bool tool_prepare(struct tool_call *call, const struct tool *tool)
{
    /* These two find their traces themselves. */
    if (tool == &current_tool || tool == &diff_tool)
        return true;
    if (!toolbox_open_named(call))
        return false;
    const struct trace_family *family = call->open->trace->family;
    if (!can_answer(family, call, tool))
        return refuse_call(call, tool);
    tool_fn *pick_view = tools_of(family)->pick_view;
    return !pick_view || pick_view(call);
}

/* A report that stops because the answer is full has not failed. */
static bool end_report(struct tool_call *call, struct out *text, tks_error *failure)
{
    out_close(text, failure);
    return tool_has_written(error_hand_over(failure, call->error));
}

/* `report` may be NULL. */
static bool answer_with_report(struct tool_call *call, report_fn *report)
{
    const struct report_request request = {.top = tool_top(call), .is_for_tools = true};
    struct out text = {.write = tool_write, .user = call->answer};
    struct text_pages pages = {.out = &text};
    struct report_sink sink = text_pages_sink(&pages);
    tks_error failure = {0};
    if (report)
        report(call->open->trace, &request, &sink, &failure);
    return end_report(call, &text, &failure);
}

static bool tool_open(struct tool_call *call)
{
    const struct trace_family *family = call->open->trace->family;
    tool_fn *own = tools_of(family)->open;
    return own ? own(call) : answer_with_report(call, reports_of(family)->info);
}

static bool tool_summary(struct tool_call *call)
{
    const struct trace_family *family = call->open->trace->family;
    tool_fn *own = tools_of(family)->summary;
    if (own)
        return own(call);
    if (!answer_with_report(call, reports_of(family)->info))
        return false;
    return answer_with_report(call, reports_of(family)->stats);
}

static bool tool_findings(struct tool_call *call)
{
    const struct trace_family *family = call->open->trace->family;
    tool_fn *own = tools_of(family)->findings;
    return own ? own(call) : answer_with_report(call, reports_of(family)->explain);
}

typedef ARRAY(tks_trace *) traces;

static bool compare(struct tool_call *call, const traces *versions)
{
    const struct report_request request = {.top = tool_top(call), .is_for_tools = true};
    struct out text = {.write = tool_write, .user = call->answer};
    struct text_pages pages = {.out = &text};
    struct report_sink sink = text_pages_sink(&pages);
    tks_error failure = {0};
    double slowdown;
    report_comparison(versions->items, versions->count, &request, &sink, &slowdown, &failure);
    return end_report(call, &text, &failure);
}

/* What the call picks replaces what the server's flags do. */
static tks_trace *open_picked(struct tool_call *call, const char *path)
{
    tks_options options = call->toolbox->options->trace;
    struct tool_picks picks;
    tool_apply_picks(call, &picks, &options);
    options.kernel = tool_text(call, "kernel", options.kernel);
    return toolbox_open_other(call, path, options);
}

static bool open_version(struct tool_call *call, const char *path, traces *versions)
{
    if (!ARRAY_RESERVE(versions, versions->count + 1))
        return fail_memory(call->error);
    tks_trace *trace = open_picked(call, path);
    if (!trace)
        return false;
    versions->items[versions->count++] = trace;
    bool picks = tool_picks_view(call) || tool_text(call, "kernel", NULL);
    if (picks && !tools_of(trace->family)->pick_view)
        return fail(call->error, TKS_ERROR_ARGUMENT, "%s have no kernels, dispatches or ranks to pick",
                    trace->family->title);
    return true;
}

static bool open_later_versions(struct tool_call *call, traces *versions)
{
    char *paths = strdup(tool_text(call, "later", ""));
    if (!paths)
        return fail_memory(call->error);
    bool ok = true;
    char *rest;
    for (char *path = strtok_r(paths, "\r\n", &rest); ok && path; path = strtok_r(NULL, "\r\n", &rest))
        ok = open_version(call, path, versions);
    free(paths);
    return ok;
}

static bool tool_diff(struct tool_call *call)
{
    traces versions = {0};
    bool ok = open_version(call, tool_text(call, "before", ""), &versions) &&
              open_version(call, tool_text(call, "after", ""), &versions);
    if (ok)
        ok = open_later_versions(call, &versions) && compare(call, &versions);
    for (size_t i = 0; i < versions.count; i++)
        tks_close(versions.items[i]);
    free((void *)versions.items);
    return ok;
}

const struct tool open_tool = {
    "open",
    "Opens an AMD GPU thread trace (a rocprofv3 --att folder, an .rgp capture or tinygrad's profile.pkl), "
    "an Apple trace (an Instruments .trace bundle or kdebug) or an AMD NPU trace (an event trace such as trace.txt, or "
    "the results of CT scripts), and says what it holds.",
    tool_open,
    {&(const struct tool_parameter){"path", TOOL_TEXT, "A trace file or folder.", true}}};

const struct tool current_tool = {
    "current",
    "What the user is looking at in the editor: the trace, the time range with its costliest instructions, and "
    "the selection. The other tools then use that trace if they get no path.",
    toolbox_open_current,
    {NULL}};

const struct tool summary_tool = {
    "summary",
    "Where the time went. GPU: what bounds the kernel, the budget of wave time by cause, "
    "the main loop and occupancy; for a run of many dispatches, each kernel and the slow ranks. Apple: processes, "
    "system calls and CPU time, or the heaviest functions. NPU results: a CSV row for each layer, with what bounds "
    "it. NPU event trace: what bounds each core.",
    tool_summary,
    {&tool_path_parameter, TOOL_VIEW_PARAMETERS}};

const struct tool findings_tool = {"findings",
                                   "What slows a GPU kernel down, most important first, each with its evidence, what "
                                   "to try, and the most that a fix can gain. A cycle is "
                                   "exposed if its SIMD did no other useful work. For a run of many dispatches: each "
                                   "kernel once, and the slow ranks and dispatches. For an Apple trace: the findings, "
                                   "the launch, the main thread, system calls and signposts. For an NPU trace: the "
                                   "findings, with each core's calls, stalls and ports, or with the longest layers.",
                                   tool_findings,
                                   {&tool_path_parameter, TOOL_VIEW_PARAMETERS, &tool_top_parameter}};

const struct tool diff_tool = {
    "diff",
    "Whether a change helped beyond the noise, and where. A GPU kernel is compared by cause, loop, source line and "
    "instruction. Two Apple profiles are compared by function, NPU event traces by cycles per call, and NPU results "
    "by layer.",
    tool_diff,
    {&(const struct tool_parameter){"before", TOOL_TEXT, "The earlier capture.", true},
     &(const struct tool_parameter){"after", TOOL_TEXT, "The later capture.", true},
     &(const struct tool_parameter){
         "later", TOOL_TEXT,
         "Still later captures, a path on each line. The answer is then a table across all versions.", false},
     &tool_top_parameter,
     &(const struct tool_parameter){"kernel", TOOL_TEXT, "Only GPU kernels that match this regular expression.", false},
     &(const struct tool_parameter){"dispatch", TOOL_NUMBER, "Only the GPU dispatches with this number.", false},
     &tool_process_parameter, &tool_agent_parameter}};
