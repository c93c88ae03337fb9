/* Compares two builds by the cycles that a call takes. */
#ifndef NPU_ANALYSIS_EVENTS_CHANGE_H
#define NPU_ANALYSIS_EVENTS_CHANGE_H

#include "npu/analysis/events/summary.h"

struct call_change {
    double before, after; /* cycles */
    double noise;         /* likewise */
};

enum { MAX_PAIRED_GROUPS = 8 };

struct core_change {
    const struct core_summary *before, *after;
    struct call_change call;
    /* The groups that stand for the same kernel. Without any, the means of all calls are compared. */
    struct {
        size_t before, after;
        struct call_change call;
    } groups[MAX_PAIRED_GROUPS];
    size_t group_count;
};

struct event_change {
    ARRAY(struct core_change) cores;
    size_t unpaired_cores; /* that have calls in only one of the two */
    size_t deciding;       /* the core whose change is the headline: the worst */
};

/* Fails unless a core has calls in both. Free `cores.items` also then. */
bool compare_summaries(const struct event_summary *before, const struct event_summary *after,
                       struct event_change *change, tks_error *error);

double change_percent(struct call_change change);
double noise_percent(struct call_change change);
/* -1 for faster, 1 for slower, and 0 within the noise. */
int change_direction(struct call_change change);

#endif
