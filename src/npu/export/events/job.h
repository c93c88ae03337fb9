/* What every export of an event trace needs: its summary, and the range that the user asked for. */
#ifndef NPU_EXPORT_EVENTS_JOB_H
#define NPU_EXPORT_EVENTS_JOB_H

#include "family/export_job.h"
#include "npu/analysis/events/summary.h"

struct event_job {
    struct export_job *job;
    struct event_summary *summary;
    int64_t from, to; /* cycles of the shared clock */
    bool found_any;
    uint64_t spans;
};

/* False after a failure, which stays in the job. Only then is no event_job_end() needed. */
bool event_job_begin(struct event_job *events, struct export_job *job);
void event_job_end(struct event_job *events);

/* Whether something with these cycles is exported. */
bool event_job_takes(struct event_job *events, int64_t begin, int64_t end);

/* Visits the unit's spans that are exported, on the shared clock. */
typedef void exported_span_fn(void *user, unsigned slot, int64_t begin, int64_t end);
void event_job_walk_spans(struct event_job *events, const struct event_unit *unit, exported_span_fn *visit, void *user);

#endif
