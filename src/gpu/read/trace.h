/* The thread trace reader behind a tks_trace. */
#ifndef OPEN_GPU_TRACE_H
#define OPEN_GPU_TRACE_H

#include "att/reader.h"
#include "open/trace.h"

/* The trace must be of kind TKS_TRACE_GPU. */
static inline struct att_reader *gpu_reader(const tks_trace *trace)
{
    return trace->state;
}

#endif
