#include "npu/view/tools.h"

#include "npu/opening/trace.h"
#include "npu/report/events/reports.h"
#include "npu/report/events/sections.h"
#include "tickscope/aie.h"

enum { SUMMARY_ROWS = 64 };

static bool answer_in(struct tool_call *call, tks_aie_format format)
{
    tks_aie_report *results = tks_aie_report_read(call->open->trace, NULL, call->error);
    if (!results)
        return false;
    tks_status status = tks_aie_report_write(results, format, tool_write, call->answer, call->error);
    tks_aie_report_free(results);
    return tool_has_written(status);
}

static bool describe(struct tool_call *call)
{
    if (npu_results_of(call->open->trace))
        return answer_in(call, TKS_AIE_JSON_RUNS);
    tks_error failure = {0};
    event_info(call->open->trace, &(struct report_request){0}, call->sink, &failure);
    return tool_has_written(error_hand_over(&failure, call->error));
}

static bool sum_up(struct tool_call *call)
{
    if (npu_results_of(call->open->trace))
        return answer_in(call, TKS_AIE_CSV);
    struct event_summary *summary = event_summary_read(npu_events_of(call->open->trace), false, call->error);
    if (!summary)
        return false;
    struct page page = {0};
    event_sections[0].add(&page, summary, SUMMARY_ROWS);
    event_summary_free(summary);
    return tool_answer_with(call, &page);
}

const struct family_tools npu_tools = {.open = describe, .summary = sum_up};
