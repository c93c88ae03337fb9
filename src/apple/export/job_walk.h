/* An Apple trace as its exporters need it: what starts in the range, as it is read. Times are ticks. */
#ifndef APPLE_EXPORT_JOB_WALK_H
#define APPLE_EXPORT_JOB_WALK_H

#include "apple/analysis/appearance.h"
#include "apple/analysis/schedule.h"
#include "apple/cpu_trace/profile.h"
#include "family/export_job.h"

/* Any of these may be NULL. They report a failure through the job. */
struct kdebug_writer {
    void (*event)(void *user, const struct kdebug_event *event, uint64_t end);
    /* Wake-ups are numbered from 1. A run names the one that it answers, or 0. */
    void (*wake)(void *user, const tks_kdebug_record *record, uint64_t number);
    void (*run)(void *user, const struct kdebug_span *span, uint64_t wake);
    /* Also comes for a switch before the range. */
    void (*context_switch)(void *user, uint32_t cpu, uint64_t tid, uint64_t time);
    void (*log)(void *user, const tks_kdebug_log *log, uint64_t time);
    /* With a range, only for the sets that are on the trace's clock. */
    void (*call)(void *user, const struct cpu_set *set, const struct cpu_call *call);
};

struct kdebug_walk {
    struct export_job *job;
    const struct kdebug_writer *writer;
    void *user;
    bool is_repeat; /* set it after a survey, which has given the warnings */

    tks_kdebug *pass; /* after the walk it knows all threads, processes and images */
    const struct kdebug_value *machine;
    struct cpu_trace cpu_trace;
    struct cpu_profile profile;
    bool found_any;

    /* The walk's own: */
    struct kdebug_schedule schedule;
    struct {
        uint64_t last_seen, wake;
    } cpus[KDEBUG_MAX_CPUS];
    struct id_map pending_wakes; /* by thread */
    uint64_t wakes, latest;
};

/* NULL when memory runs out, which the other functions take. */
struct kdebug_walk *kdebug_walk_new(struct export_job *job, const struct kdebug_writer *writer, void *user);
bool kdebug_walk_run(struct kdebug_walk *walk);
/* A whole walk without a writer, for what a trace may tell only at its end. It gives the warnings. */
struct kdebug_walk *kdebug_survey(struct export_job *job);
void kdebug_walk_free(struct kdebug_walk *walk);

/* As `kdebug traces` prints it, until the next call. NULL when memory runs out. */
const char *kdebug_walk_event_text(struct kdebug_walk *walk, const struct kdebug_event *event);

#endif
