/* A few compressed bytes can stand for any number of tokens, and one token for many records. So the work on a stream
 * has a budget that follows its size as it is stored. Only compression can exhaust it. */
#ifndef GPU_DECODE_WORK_BUDGET_H
#define GPU_DECODE_WORK_BUDGET_H

#include "gpu/decode/sink.h"
#include "gpu/decode/source.h"

/* docs/limits.md says what real traces need. */
enum { ATT_FREE_WORK = 1 << 22, ATT_WORK_PER_STORED_BYTE = 1024 };

static inline uint64_t att_work_budget(uint64_t stored_size)
{
    return ATT_FREE_WORK + stored_size * ATT_WORK_PER_STORED_BYTE;
}

/* In records; `other` is for tokens that cost much and give nothing. Zeros are cheap, and a failed capture holds very
 * many. */
static inline uint64_t att_work_done(const struct att_tally *tally, const struct att_source_status *found,
                                     uint64_t other)
{
    uint64_t events = tally->waves;
    for (size_t kind = 0; kind < ATT_EVENT_KINDS; kind++)
        events += tally->events[kind];
    return other + tally->records + 4 * events + (found->offset - MIN(found->offset, found->zero_bytes)) / 2;
}

#endif
