/* `dump` and the exports of a run of Instruments. docs/exports.md describes them. */
#ifndef APPLE_EXPORT_RECORDING_EXPORT_H
#define APPLE_EXPORT_RECORDING_EXPORT_H

#include "apple/instruments/items.h"
#include "family/export_job.h"

bool recording_dump(tks_trace *trace, const char *table, struct out *out, tks_error *error);
void recording_walk_timeline(struct timeline_sink *sink);
void recording_walk_tables(struct table_sink *sink);
void recording_walk_stacks(struct stack_sink *sink);

/* What the three walks share: the recording, and the job's range in its nanoseconds. */
struct recording_job {
    struct export_job *job;
    struct recording *recording;
    int64_t from, to;
    bool found_any; /* in the range */
};

/* False if the job has failed. It must be closed either way, which hands the recording's error to the job. */
bool recording_job_open(struct recording_job *opened, struct export_job *job);
void recording_job_close(struct recording_job *opened);
/* Whether the time is in the range. It also stops the recording's rows once the job has failed. */
bool recording_job_selects(struct recording_job *opened, int64_t time);

#endif
