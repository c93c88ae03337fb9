/* The tools that answer for every kind of trace. */
#include "query/tool.h"
#include "tickscope/aie.h"
#include "tickscope/kdebug_report.h"

static bool describe(struct tool_call *call, bool in_full)
{
    tks_trace *trace = call->toolbox->trace;
    bool ok = true;
#ifdef TICKSCOPE_GPU
    if (tks_kind(trace) == TKS_TRACE_GPU)
        ok = in_full ? tool_gpu_summary(call) : tool_list_dispatches(call);
#endif
#ifdef TICKSCOPE_KDEBUG
    for (int stats = 0; ok && tks_kind(trace) == TKS_TRACE_KDEBUG && stats <= in_full; stats++) {
        tks_kdebug_report_options options = {sizeof options, .kind = stats ? TKS_KDEBUG_STATS : TKS_KDEBUG_INFO};
        tks_kdebug *pass = tks_kdebug_open_trace(trace, NULL, call->error);
        ok = pass && tool_has_written(tks_kdebug_report(pass, &options, tool_write, call->answer, call->error));
        tks_kdebug_close(pass);
    }
#endif
#ifdef TICKSCOPE_AIE
    if (tks_kind(trace) == TKS_TRACE_AIE) {
        tks_aie_report *results = tks_aie_report_read(trace, NULL, call->error);
        tks_aie_format format = in_full ? TKS_AIE_CSV : TKS_AIE_JSON_RUNS;
        ok = results && tool_has_written(tks_aie_report_write(results, format, tool_write, call->answer, call->error));
        tks_aie_report_free(results);
    }
#endif
    return ok;
}

bool tool_open(struct tool_call *call)
{
    return describe(call, false);
}

bool tool_summary(struct tool_call *call)
{
    return describe(call, true);
}
