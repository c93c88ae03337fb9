/* The tools that give the tables of `explain`. */
#include "gpu/view/tools/tools.h"

#include "base/text.h"
#include "gpu/report/report.h"
#include "gpu/view/tools/code.h"
#include "gpu/view/tools/explanation.h"
#include "gpu/view/tools/run.h"

enum { SHOW_BUDGET = TKS_GPU_SHOW_ALL + 1, SHOW_FINDINGS = 2 * SHOW_BUDGET };

static bool show(struct tool_call *call, unsigned parts)
{
    const struct gpu_explanation *explanation = tool_explanation(call);
    struct page page = {0};
    if (!explanation)
        return false;
    if (parts & (SHOW_BUDGET | SHOW_FINDINGS))
        page_heading_and_verdict(&page, explanation);
    else
        page_heading(&page, explanation);
    if (parts & SHOW_BUDGET)
        page_budget(&page, explanation);
    if (parts & SHOW_FINDINGS)
        page_findings(&page, explanation, tool_top(call));
    page_tables(&page, explanation, parts, tool_top(call));
    return tool_answer_with(call, &page);
}

static bool tool_summary(struct tool_call *call)
{
    return tool_is_about_run(call) ? tool_sum_up_run(call) : show(call, SHOW_BUDGET);
}

static bool tool_findings(struct tool_call *call)
{
    return tool_is_about_run(call) ? tool_explain_run(call) : show(call, SHOW_FINDINGS);
}

static bool tool_hot_spots(struct tool_call *call)
{
    return show(call, TKS_GPU_SHOW_STALLS);
}

static bool tool_waits(struct tool_call *call)
{
    return show(call, TKS_GPU_SHOW_WAITS);
}

#define TABLE_NAMES "matrix|barriers|occupancy|bounds|counters|markers"

static bool tool_table(struct tool_call *call)
{
    const char *name = tool_text(call, "name", "");
    for (unsigned table = 0; table < GPU_TABLE_COUNT; table++)
        if (text_equal(name, gpu_table_names[table]) && strstr(TABLE_NAMES, name))
            return show(call, 1u << table);
    return fail(call->error, TKS_ERROR_ARGUMENT,
                "\"name\" must be matrix, barriers, occupancy, bounds, counters or markers");
}

static bool tool_loops(struct tool_call *call)
{
    if (!tool_text(call, "address", NULL))
        return show(call, TKS_GPU_SHOW_LOOPS);
    const struct gpu_explanation *explanation = tool_explanation(call);
    uint32_t row;
    if (!explanation || !tool_find_row(call, explanation, &row))
        return false;
    if (explanation->rows.items[row].loop == GPU_NONE)
        return fail(call->error, TKS_ERROR_ARGUMENT, "that address is in no loop");
    struct page page = {0};
    page_heading(&page, explanation);
    page_iteration(&page, explanation, explanation->rows.items[row].loop, tool_top(call) ? tool_top(call) : SIZE_MAX);
    return tool_answer_with(call, &page);
}

static const struct tool own_tools[] = {
    {"hot_spots",
     "A GPU kernel's exposed and hidden cycles by instruction, source line and call site.",
     tool_hot_spots,
     {&tool_path_parameter, TOOL_VIEW_PARAMETERS, &tool_top_parameter}},
    {"loops",
     "A GPU kernel's loops, with cycles per iteration and MFMA efficiency; or one loop's iterations folded into one.",
     tool_loops,
     {&tool_path_parameter, TOOL_VIEW_PARAMETERS, &tool_top_parameter,
      &(const struct tool_parameter){"address", TOOL_TEXT,
                                     "Fold the innermost loop that holds this address, such as 0x1f74.", false}}},
    {"waits",
     "Each wait of a GPU kernel, the load that it blocked on, and how early that was issued.",
     tool_waits,
     {&tool_path_parameter, TOOL_VIEW_PARAMETERS, &tool_top_parameter}},
    {"table",
     "Why a GPU kernel's matrix pipe is idle, who is late to its barriers, what limits its occupancy, what bounds each "
     "loop, or its counter samples or marker regions.",
     tool_table,
     {&(const struct tool_parameter){"name", TOOL_CHOICE, TABLE_NAMES, true}, &tool_path_parameter,
      TOOL_VIEW_PARAMETERS, &tool_top_parameter}},
    {"listing",
     "A GPU kernel's executed instructions with their cycles.",
     tool_listing,
     {&tool_path_parameter, TOOL_VIEW_PARAMETERS,
      &(const struct tool_parameter){
          "address", TOOL_TEXT, "Where to start, such as 0x1f74. Default: just before the most exposed instruction.",
          false},
      &(const struct tool_parameter){"count", TOOL_NUMBER, "How many instructions; default 60.", false}}},
    {"source",
     "A GPU kernel's source lines with their cycles. Reads only files that the trace names.",
     tool_source,
     {&tool_path_parameter, TOOL_VIEW_PARAMETERS,
      &(const struct tool_parameter){
          "file", TOOL_TEXT, "The file's name or the end of its path. Default: that of the most exposed line.", false},
      &(const struct tool_parameter){"line", TOOL_NUMBER, "The line in the middle. Default: the file's most exposed.",
                                     false},
      &(const struct tool_parameter){"count", TOOL_NUMBER, "How many lines; default 40.", false}}},
    {0},
};

const struct family_tools gpu_tools = {
    .subject = "GPU thread traces",
    .open = tool_list_dispatches,
    .summary = tool_summary,
    .findings = tool_findings,
    .own = own_tools,
    .pick_view = tool_pick_dispatch,
    .free_kept = tool_free_memory,
};
