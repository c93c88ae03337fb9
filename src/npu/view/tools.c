#include "npu/view/tools.h"

#include "tickscope/aie.h"

static bool answer_in(struct tool_call *call, tks_aie_format format)
{
    tks_aie_report *results = tks_aie_report_read(call->open->trace, NULL, call->error);
    if (!results)
        return false;
    tks_status status = tks_aie_report_write(results, format, tool_write, call->answer, call->error);
    tks_aie_report_free(results);
    return tool_has_written(status);
}

static bool list_runs(struct tool_call *call)
{
    return answer_in(call, TKS_AIE_JSON_RUNS);
}

static bool list_layers(struct tool_call *call)
{
    return answer_in(call, TKS_AIE_CSV);
}

const struct family_tools npu_tools = {.open = list_runs, .summary = list_layers};
