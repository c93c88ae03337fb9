/* The public functions that read all results into a tks_aie_report. */
#include "family/family.h"
#include "npu/analysis/programs.h"
#include "npu/opening/trace.h"

enum { MAX_STREAM_BITS = 1024 };

bool tks_aie_is_event_trace(const tks_trace *trace)
{
    return tks_kind(trace) == TKS_TRACE_AIE && npu_events_of(trace);
}

tks_aie_report *tks_aie_report_read(tks_trace *trace, const tks_aie_report_options *given, tks_error *error)
{
    tks_aie_report_options options;
    if (!trace_require_kind(trace, TKS_TRACE_AIE, error) || !copy_sized(&options, sizeof options, given, error))
        return NULL;
    if (!npu_results_of(trace))
        fail(error, TKS_ERROR_ARGUMENT, "this call is for the results of CT scripts, and this is an event trace");
    else if (options.stream_bits % 8 != 0 || options.stream_bits > MAX_STREAM_BITS)
        fail(error, TKS_ERROR_ARGUMENT, "a stream's width must be a multiple of 8, up to %d bits", MAX_STREAM_BITS);
    else if (options.grouping > TKS_AIE_RUNS_ONLY)
        fail(error, TKS_ERROR_ARGUMENT, "there is no such grouping");
    else
        return aie_report_make(npu_results_of(trace), &options, NULL, NULL, error);
    return NULL;
}

void tks_aie_report_free(tks_aie_report *report)
{
    if (report)
        aie_report_free(report);
}
