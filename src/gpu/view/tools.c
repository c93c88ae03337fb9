/* The tools that give the reports of `explain` and `diff`. */
#include "base/text.h"
#include "formats/page_text.h"
#include "gpu/analysis/explain.h"
#include "gpu/read/trace.h"
#include "gpu/report/report.h"
#include "gpu/view/load.h"
#include "query/tool.h"

enum { MAX_NAMED_DISPATCHES = 100, MAX_TOP = 200 };

void tool_forget_explanation(struct toolbox *toolbox)
{
    gpu_explanation_free(toolbox->explanation);
    toolbox->explanation = NULL;
}

bool tool_pick_dispatch(struct tool_call *call)
{
    struct toolbox *toolbox = call->toolbox;
    size_t number = tool_number(call, "dispatch", SIZE_MAX);
    const tks_gpu_dispatch *dispatch = tks_gpu_dispatch_at(toolbox->trace, toolbox->dispatch);
    for (size_t i = 0; number != SIZE_MAX && dispatch && dispatch->number != number; i++)
        dispatch = tks_gpu_dispatch_at(toolbox->trace, i);
    if (!dispatch)
        return fail(call->error, TKS_ERROR_ARGUMENT, "there is no dispatch %zu; open lists them", number);
    if (dispatch->index != toolbox->dispatch)
        tool_forget_explanation(toolbox);
    toolbox->dispatch = dispatch->index;
    return true;
}

bool tool_list_dispatches(struct tool_call *call)
{
    size_t count = tks_gpu_dispatch_count(call->toolbox->trace);
    out_format(call->answer, "A GPU thread trace with %zu dispatch%s. The other tools use the one marked *.\n", count,
               count == 1 ? "" : "es");
    for (size_t i = 0; i < count && call->answer->text.count <= TOOL_MAX_ANSWER_BYTES; i++) {
        struct out name = {0};
        att_name_dispatch(gpu_reader(call->toolbox->trace), i, i < MAX_NAMED_DISPATCHES, &name);
        call->answer->failed |= !out_string(&name);
        out_format(call->answer, "%c %.200s\n", i == call->toolbox->dispatch ? '*' : ' ',
                   name.failed ? "" : name.text.items);
        out_free(&name);
    }
    return true;
}

static bool keep_explanation(void *user, struct gpu_explanation *explanation)
{
    ((struct toolbox *)user)->explanation = explanation;
    return true;
}

const struct gpu_explanation *tool_explanation(struct tool_call *call)
{
    struct toolbox *toolbox = call->toolbox;
    struct gpu_explain_request request = {tks_gpu_dispatch_at(toolbox->trace, toolbox->dispatch), toolbox,
                                          .take = keep_explanation};
    if (!toolbox->explanation && !gpu_explain(toolbox->trace, &request, call->error))
        return NULL;
    if (toolbox->explanation && toolbox->explanation->why_empty) {
        fail(call->error, TKS_ERROR_INPUT, "the dispatch cannot be analysed. %s", toolbox->explanation->why_empty);
        return NULL;
    }
    return toolbox->explanation;
}

bool tool_answer_with(struct tool_call *call, struct page *page)
{
    bool ok = !page->failed || fail_memory(call->error);
    if (ok)
        out_page(call->answer, page);
    page_free(page);
    return ok;
}

static size_t top_of(const struct tool_call *call)
{
    return MIN(tool_number(call, "top", 0), MAX_TOP);
}

enum { SHOW_BUDGET = TKS_GPU_SHOW_ALL + 1, SHOW_FINDINGS = 2 * SHOW_BUDGET };

static bool show(struct tool_call *call, unsigned parts)
{
    const struct gpu_explanation *explanation = tool_explanation(call);
    struct page page = {0};
    if (!explanation)
        return false;
    page_heading(&page, explanation);
    if (parts & SHOW_BUDGET)
        page_budget(&page, explanation);
    if (parts & SHOW_FINDINGS)
        page_findings(&page, explanation, top_of(call));
    page_tables(&page, explanation, parts, top_of(call));
    return tool_answer_with(call, &page);
}

bool tool_gpu_summary(struct tool_call *call)
{
    return show(call, SHOW_BUDGET);
}

bool tool_findings(struct tool_call *call)
{
    return show(call, SHOW_FINDINGS);
}

bool tool_hot_spots(struct tool_call *call)
{
    return show(call, TKS_GPU_SHOW_STALLS);
}

bool tool_waits(struct tool_call *call)
{
    return show(call, TKS_GPU_SHOW_WAITS);
}

bool tool_table(struct tool_call *call)
{
    const char *name = tool_text(call, "name", "");
    unsigned table = text_equal(name, "matrix")      ? TKS_GPU_SHOW_MATRIX
                     : text_equal(name, "barriers")  ? TKS_GPU_SHOW_BARRIERS
                     : text_equal(name, "occupancy") ? TKS_GPU_SHOW_OCCUPANCY
                                                     : 0;
    return table ? show(call, table)
                 : fail(call->error, TKS_ERROR_ARGUMENT, "\"name\" must be matrix, barriers or occupancy");
}

bool tool_loops(struct tool_call *call)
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
    page_iteration(&page, explanation, explanation->rows.items[row].loop, top_of(call) ? top_of(call) : MAX_TOP);
    return tool_answer_with(call, &page);
}

bool tool_diff(struct tool_call *call)
{
    tks_trace *before = tool_open_trace(call, tool_text(call, "before", ""));
    tks_trace *after = before ? tool_open_trace(call, tool_text(call, "after", "")) : NULL;
    tks_gpu_report_options options = {sizeof options, .top = top_of(call)};
    bool ok =
        after && tool_has_written(tks_gpu_diff(before, after, &options, tool_write, call->answer, NULL, call->error));
    tks_close(before);
    tks_close(after);
    return ok;
}
