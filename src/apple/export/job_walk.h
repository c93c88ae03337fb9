/* The walk as a part of an export: the job's range and timebase go in, and its failures and warnings come out. */
#ifndef APPLE_EXPORT_JOB_WALK_H
#define APPLE_EXPORT_JOB_WALK_H

#include "apple/analysis/walk.h"
#include "family/export_job.h"

/* A call of CPU Trace. With a range, only the sets that are on the trace's clock have any. */
typedef void job_call_fn(void *user, const struct cpu_set *set, const struct cpu_call *call);

/* These give NULL if the job has failed, before or in them. Free the result with kdebug_walk_free(). */

/* The visitor reports a failure through the job. */
struct kdebug_walk *job_walk_open(struct export_job *job, const struct kdebug_visitor *visitor, void *user);
/* The same after a survey, which has given the warnings. */
struct kdebug_walk *job_walk_open_again(struct export_job *job, const struct kdebug_visitor *visitor, void *user);
/* A whole walk without a visitor, already run, for what a trace may tell only at its end. */
struct kdebug_walk *job_walk_survey(struct export_job *job);

/* `on_call` may be NULL; it gets the visitor's `user`. False if the job has failed. */
bool job_walk_run(struct export_job *job, struct kdebug_walk *walk, job_call_fn *on_call);

/* As `kdebug traces` prints it, until the next call. NULL when memory runs out. */
const char *job_walk_event_text(struct export_job *job, tks_kdebug *pass, const struct kdebug_event *event);

#endif
