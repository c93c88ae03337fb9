/* The one walk over a trace for all that shows it in time: the viewer and the exports. It gives what starts in the
 * pass's time range, as it is read. Times are ticks. */
#ifndef APPLE_ANALYSIS_WALK_H
#define APPLE_ANALYSIS_WALK_H

#include "apple/analysis/schedule.h"
#include "apple/cpu_trace/profile.h"

/* The record's thread makes another one runnable. */
struct kdebug_wake {
    const tks_kdebug_record *record;
    uint64_t woken_tid;
    uint64_t number; /* from 1, in the order in which they are given */
};

/* A thread gets a CPU. That answers its newest wake-up, unless an earlier switch has, records were dropped in between,
 * or the switch is stamped before the wake-up. */
struct kdebug_switch {
    uint32_t cpu;
    uint64_t tid, time;
    uint64_t wake; /* the number of the wake-up that it answers, or 0 */
};

struct kdebug_run {
    struct kdebug_span span;
    uint64_t wake;        /* as in the switch that started it */
    bool ends_with_trace; /* no switch ends it, so it lasts to its CPU's last record */
};

/* Any of these may be NULL. */
struct kdebug_visitor {
    /* Returns false to skip the rest of the records. An unfinished call lasts to where the decoder gave it up. */
    bool (*event)(void *user, const struct kdebug_event *event, uint64_t end);
    void (*wake)(void *user, const struct kdebug_wake *wake);
    /* Also comes for a switch before the range. */
    void (*context_switch)(void *user, const struct kdebug_switch *change);
    /* Comes when the run ends. */
    void (*run)(void *user, const struct kdebug_run *run);
    /* These come last. `time` is on the records' clock. */
    void (*log)(void *user, const tks_kdebug_log *log, uint64_t time);
};

struct kdebug_walk {
    tks_kdebug *pass; /* has the error, if any; after the walk it knows all threads, processes and images */
    const struct kdebug_visitor *visitor;
    void *user;

    /* These may be set before the walk: */
    bool is_repeat;                       /* an earlier walk has warned, so logs are read only for a visitor */
    bool (*goes_on)(const void *context); /* false ends the walk, for a failure that the pass does not know of */
    const void *goes_on_context;

    /* What it has found so far: */
    uint64_t record_count, earliest, latest; /* of all records, also those outside the range */
    bool found_any;                          /* in the range */
    const struct kdebug_value *machine;      /* the document of the machine chunk, or NULL */
    struct cpu_trace cpu_trace;              /* these two need kdebug_walk_finish_cpu_trace() */
    struct cpu_profile profile;

    /* The walk's own: */
    struct kdebug_schedule schedule;
    struct {
        uint64_t last_seen, wake;
    } cpus[KDEBUG_MAX_CPUS];
    struct id_map pending_wakes; /* by thread */
    uint64_t wake_count;
};

/* Takes over a fresh pass, also if it returns NULL because memory ran out. */
struct kdebug_walk *kdebug_walk_new(tks_kdebug *pass, const struct kdebug_visitor *visitor, void *user);
void kdebug_walk_run(struct kdebug_walk *walk);
/* After the walk: checks CPU Trace's files, and builds their profile. False if there is none, or with an error. */
bool kdebug_walk_finish_cpu_trace(struct kdebug_walk *walk);
/* Takes NULL. */
void kdebug_walk_free(struct kdebug_walk *walk);

/* Whether the time is in the range. If so, the walk has found something. */
bool kdebug_walk_selects(struct kdebug_walk *walk, uint64_t time);

#endif
