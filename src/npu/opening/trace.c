#include "npu/opening/trace.h"

struct npu_trace *npu_trace_of_results(struct aie_reader *results, tks_error *error)
{
    struct npu_trace *trace = calloc(1, sizeof *trace);
    if (!trace) {
        aie_reader_close(results);
        fail_memory(error);
        return NULL;
    }
    trace->results = results;
    return trace;
}

void npu_trace_close(struct npu_trace *trace)
{
    aie_reader_close(trace->results);
    free(trace);
}
