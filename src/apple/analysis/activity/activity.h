/* What a trace says beyond its samples, in the same terms whether it is raw or Instruments has made tables of it. Times
 * are nanoseconds: after the start of the run, or in a raw trace after its first record. */
#ifndef APPLE_ANALYSIS_ACTIVITY_ACTIVITY_H
#define APPLE_ANALYSIS_ACTIVITY_ACTIVITY_H

#include "apple/analysis/profile/profile.h"
#include "apple/analysis/walk.h"
#include "apple/opening/trace.h"

/* Where something is on the timeline. */
struct activity_place {
    const struct kdebug_thread *thread; /* may be NULL */
    int64_t start, end;
};

static inline int64_t place_length(struct activity_place place)
{
    return place.end - place.start;
}

/* A period in the life of a process. */
struct activity_phase {
    const char *name;
    const struct kdebug_process *process; /* may be NULL */
    struct activity_place place;
};

struct signpost_total {
    const char *name, *subsystem, *category;
    uint64_t moments, unfinished;
    ARRAY(int64_t) durations; /* of its intervals; sorted at the end */
    int64_t time;
    struct activity_place longest;
};

/* The calls of one name in one process; among the failures, those with one error. */
struct call_total {
    const char *name;
    const struct kdebug_process *process; /* may be NULL */
    uint64_t count, failures;
    int64_t time;
    struct activity_place longest;
    const char *example; /* the longest call with its arguments, or the first failure; NULL if that is not known */
    int32_t error;
    bool is_of_mach; /* `error` is then no errno */
};

struct wake_total {
    const struct kdebug_thread *waker, *woken;
    uint64_t count, answered;
    int64_t delay; /* from the answered ones to the runs that they led to */
    struct activity_place longest;
};

struct disk_total {
    const struct kdebug_process *process; /* may be NULL */
    const char *file;                     /* NULL if it is not known */
    uint64_t reads, writes, read_bytes, written_bytes;
    int64_t time;
    struct activity_place longest;
};

/* Shorter ones are not kept. It is about a frame of the display. */
enum { LEAST_STRETCH = 16000000 };

struct stretch {
    struct activity_place place;
    enum stretch_kind { STRETCH_BUSY, STRETCH_BLOCKED, STRETCH_IN_CALL } kind;
    const char *call, *call_text;      /* in which it waited; may be NULL */
    const struct kdebug_thread *waker; /* may be NULL */
    const struct apple_stack *stack;   /* at which it waited; may be NULL */
    bool is_guessed;                   /* that its thread is the main thread */
};

struct thread_total {
    const struct kdebug_thread *thread;
    int64_t cpu_time;
    bool has_run;
    struct activity_place active; /* from its first run to the end of its last */
    struct activity_place busy;   /* since it last blocked */
    size_t last_wait;             /* 1 + the place of its newest blocked stretch, or 0 */
};

/* Totals by a key. */
struct total_list {
    ARRAY(void *) list;
    struct map by_key;
};

struct activity {
    /* One of these two is set. */
    struct recording *recording;
    struct kdebug_walk *walk;

    struct kdebug_source *source; /* has the error, if any */
    struct kdebug_threads *threads;
    struct apple_namer *namer;
    const char *name;
    bool is_synthetic;
    int64_t duration; /* 0 if it is not known */

    struct apple_profile profile;
    ARRAY(struct activity_phase) phases; /* by start */
    /* At the end, each is sorted with the largest first. */
    struct total_list signposts, calls, failures, wakes, disk, cpu;
    /* At the end only those of main threads, busy or blocked, the longest first. */
    ARRAY(struct stretch) stretches;
    struct arena arena;
};

enum activity_extent { ONLY_THE_PROFILE, ALL_ACTIVITY };

/* A run of 0 is the trace's own. NULL with an error. */
struct activity *activity_read(const struct apple_trace *trace, uint32_t run, enum activity_extent extent,
                               tks_error *error);
/* Takes NULL. */
void activity_free(struct activity *activity);

/* Whether a thread calls this just to wait, so that a long call is no slow one. */
bool is_waiting_call(const char *name);

#endif
