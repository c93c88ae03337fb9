/* The state behind a tks_trace of this family. */
#ifndef NPU_OPENING_TRACE_H
#define NPU_OPENING_TRACE_H

#include "family/family.h"
#include "npu/results/reader.h"

struct npu_trace {
    struct aie_reader *results;
};

/* The trace must be of this family. */
static inline struct aie_reader *npu_results_of(const tks_trace *trace)
{
    return ((const struct npu_trace *)trace->state)->results;
}

/* Takes the reader, and closes it if memory runs out. */
struct npu_trace *npu_trace_of_results(struct aie_reader *results, tks_error *error);
void npu_trace_close(struct npu_trace *trace);

#endif
