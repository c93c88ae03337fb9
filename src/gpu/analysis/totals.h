/* Hits, latency, stall and idle for each instruction of the functions that ran. */
#ifndef GPU_ANALYSIS_TOTALS_H
#define GPU_ANALYSIS_TOTALS_H

#include "base/bytes.h"
#include "gpu/read/trace.h"

struct function_totals {
    const struct amdgpu_function *function;
    tks_gpu_totals instructions[];
};

/* Zeroed is empty. */
struct totals {
    ARRAY(struct function_totals *) functions;
    struct map by_function;
    tks_gpu_totals unplaced[TKS_GPU_UNFINISHED + 1];
};

static inline void totals_add(tks_gpu_totals *sum, tks_gpu_totals added)
{
    sum->hits += added.hits;
    sum->latency = wrapping_add(sum->latency, added.latency);
    sum->stall = wrapping_add(sum->stall, added.stall);
    sum->idle = wrapping_add(sum->idle, added.idle);
}

/* Until when a wave's records so far keep it busy; at first its begin. Idle time is counted from here. */
struct busy_until {
    int64_t placed, unplaced;
};

/* The idle time before one record, as totals_add_records() counts it. */
static inline int64_t busy_take(struct busy_until *until, const tks_gpu_record *record)
{
    bool is_placed = record->instruction != TKS_NO_INSTRUCTION;
    int64_t busy = is_placed ? until->placed : MAX(until->placed, until->unplaced);
    int64_t *own = is_placed ? &until->placed : &until->unplaced;
    *own = MAX(busy, record->time + record->duration);
    return MAX(record->time, busy) - busy;
}

/* These return false when memory runs out. */
bool totals_add_records(struct totals *totals, tks_trace *trace, const tks_gpu_record *records, size_t count,
                        struct busy_until *busy);
bool totals_add_listing(struct totals *totals, tks_trace *trace, const struct att_listing *listing);
bool totals_merge(struct totals *sum, const struct totals *added);
void totals_free(struct totals *totals);

#endif
