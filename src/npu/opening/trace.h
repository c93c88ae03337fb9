/* The state behind a tks_trace of this family. */
#ifndef NPU_OPENING_TRACE_H
#define NPU_OPENING_TRACE_H

#include "family/family.h"
#include "npu/events/source.h"
#include "npu/results/reader.h"

/* It has one of the two. */
struct npu_trace {
    struct aie_reader *results;
    struct event_source *events;
};

#define NPU_KINDS_DIFFER "an event trace cannot be compared with the results of CT scripts"

/* The trace must be of this family. Each gives NULL if it has the other. */
static inline struct aie_reader *npu_results_of(const tks_trace *trace)
{
    return ((const struct npu_trace *)trace->state)->results;
}

static inline const struct event_source *npu_events_of(const tks_trace *trace)
{
    return ((const struct npu_trace *)trace->state)->events;
}

bool npu_recognises(const char *path, tks_error *error);
bool npu_holds_renamed(const char *folder, tks_error *error);

struct npu_trace *npu_trace_open(const char *path, const tks_options *options, tks_error *error);
/* Only for results. */
struct npu_trace *npu_trace_open_results(const char *const *paths, size_t count, const tks_options *options,
                                         tks_error *error);
void npu_trace_close(struct npu_trace *trace);

#endif
