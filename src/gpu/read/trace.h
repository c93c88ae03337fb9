/* The thread trace reader behind a tks_trace. */
#ifndef GPU_READ_TRACE_H
#define GPU_READ_TRACE_H

#include "family/family.h"
#include "gpu/read/reader.h"

/* The trace must be of kind TKS_TRACE_GPU. */
static inline struct att_reader *gpu_reader(const tks_trace *trace)
{
    return trace->state;
}

#endif
