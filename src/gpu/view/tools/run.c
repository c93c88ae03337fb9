#include "gpu/view/tools/run.h"

#include "gpu/analysis/explain.h"
#include "gpu/read/dispatch_title.h"
#include "gpu/read/selection.h"
#include "gpu/read/trace.h"
#include "gpu/report/run/run.h"
#include "gpu/view/load/load.h"
#include "gpu/view/tools/explanation.h"

enum { NAME_WIDTH = 200 };

bool tool_is_about_run(const struct tool_call *call)
{
    return !call->open->is_view_chosen && gpu_has_many_dispatches(call->open->trace);
}

/* What the call leaves open stays as it was, as far as possible: the rank, else the number. Then the largest wins. */
static bool is_better_pick(const tks_gpu_dispatch *one, const tks_gpu_dispatch *other, const tks_gpu_dispatch *last)
{
    int order = COMPARE(one->rank == last->rank, other->rank == last->rank);
    order = order ? order : COMPARE(one->number == last->number, other->number == last->number);
    order = order ? order : COMPARE(one == last, other == last);
    return order ? order > 0 : one->bytes > other->bytes;
}

bool tool_pick_dispatch(struct tool_call *call)
{
    if (!tool_picks_view(call))
        return true;
    const tks_trace *trace = call->open->trace;
    struct tool_picks picks;
    tks_options options = {0};
    tool_apply_picks(call, &picks, &options);
    size_t count = tks_gpu_dispatch_count(trace);
    bool *is_picked = calloc(count, sizeof *is_picked);
    if (!is_picked)
        return fail_memory(call->error);
    bool ok = att_mark_by_names(gpu_reader(trace), &options, is_picked, call->error);
    const tks_gpu_dispatch *last = tks_gpu_dispatch_at(trace, call->open->view), *best = NULL;
    for (size_t i = 0; ok && i < count; i++)
        if (is_picked[i] && (!best || is_better_pick(tks_gpu_dispatch_at(trace, i), best, last)))
            best = tks_gpu_dispatch_at(trace, i);
    free(is_picked);
    if (!best)
        return ok && fail(call->error, TKS_ERROR_ARGUMENT, "the server's flags leave out that process");
    tool_change_view(call->open, best->index);
    return true;
}

static struct report_request request_of(const struct tool_call *call)
{
    return (struct report_request){.top = tool_top(call), .is_for_tools = true};
}

/* `overview` is NULL if the trace has none. */
static void list_dispatch(struct tool_call *call, const struct gpu_overview *overview, size_t index)
{
    struct out name = {0};
    if (overview) {
        const struct gpu_surveyed *each = &overview->survey.dispatches.items[index];
        const tks_gpu_summary summary = {.kernels = &each->kernel, .kernel_count = each->kernel_count};
        out_dispatch_title(&name, each->dispatch, &summary, 0);
    } else {
        gpu_name_dispatch(gpu_reader(call->open->trace), index, true, &name);
    }
    const char *text = out_string(&name);
    call->answer->failed |= !text;
    out_text(call->answer, index == call->open->view ? "* " : "  ");
    out_clipped(call->answer, or_empty(text), NAME_WIDTH);
    out_char(call->answer, '\n');
    out_free(&name);
}

bool tool_list_dispatches(struct tool_call *call)
{
    size_t count = tks_gpu_dispatch_count(call->open->trace);
    const struct gpu_overview *overview = NULL;
    if (gpu_has_many_dispatches(call->open->trace)) {
        const struct report_request request = request_of(call);
        overview = tool_overview(call);
        if (!overview || !gpu_give_run_info(overview, &request, call->sink, call->error))
            return false;
        out_char(call->answer, '\n');
    }
    out_format(
        call->answer,
        "A GPU thread trace with %zu dispatch%s. Given this path alone, %sthe other tools use the one marked *.\n",
        count, count == 1 ? "" : "es", overview ? "summary and findings cover all, and " : "");
    for (size_t i = 0; i < count && !call->answer->failed; i++)
        list_dispatch(call, overview, i);
    return true;
}

bool tool_sum_up_run(struct tool_call *call)
{
    const struct report_request request = request_of(call);
    struct gpu_overview *overview = tool_overview(call);
    return overview && gpu_give_kernels(overview, &request, call->sink, call->error);
}

bool tool_explain_run(struct tool_call *call)
{
    const struct report_request request = request_of(call);
    if (!gpu_require_records(call->open->trace, call->error))
        return false;
    struct gpu_overview *overview = tool_overview(call);
    return overview && gpu_give_run_explanation(overview, &request, 0, call->sink, call->error);
}
