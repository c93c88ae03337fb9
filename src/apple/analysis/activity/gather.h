/* How an activity is filled. An error stays in its source, and texts need not last. */
#ifndef APPLE_ANALYSIS_ACTIVITY_GATHER_H
#define APPLE_ANALYSIS_ACTIVITY_GATHER_H

#include "apple/analysis/activity/activity.h"

struct new_signpost {
    const char *name, *subsystem, *category;
    struct activity_place place;
    bool is_interval, is_unfinished;
};

struct new_call {
    const char *name;
    const struct kdebug_process *process;
    struct activity_place place;
    int32_t error;
    bool is_of_mach;
    /* Gives the call with its arguments. That is slow, and only wanted of a few. May be NULL. */
    const char *(*describe)(const void *call);
    const void *call;
};

struct new_transfer {
    const struct kdebug_process *process;
    const char *file;
    bool is_read;
    uint64_t bytes;
    struct activity_place place;
};

void activity_add_signpost(struct activity *activity, struct new_signpost signpost);
void activity_add_call(struct activity *activity, struct new_call call);
void activity_add_transfer(struct activity *activity, struct new_transfer transfer);

/* These three take each thread's in the order of time. */
void activity_add_run(struct activity *activity, struct activity_place run);
void activity_add_wait(struct activity *activity, struct activity_place wait);
/* `runnable` lasts from the wake-up to the run that answers it. */
void activity_add_wake(struct activity *activity, const struct kdebug_thread *waker, struct activity_place runnable,
                       bool is_answered);
void activity_add_stretch(struct activity *activity, struct stretch stretch);
void activity_sort_totals(struct activity *activity);

/* From of_kdebug.c. What it is to take from the records: */
enum { TAKES_SAMPLES = 1, TAKES_CALLS = 2, TAKES_SCHEDULING = 4, TAKES_DISK = 8, TAKES_SIGNPOSTS = 16 };
/* Takes over the pass, and returns its finished walk. NULL when memory runs out. */
struct kdebug_walk *activity_walk_kdebug(struct activity *activity, tks_kdebug *pass, unsigned taken);

/* From of_recording.c. */
void activity_read_tables(struct activity *activity, const tks_kdebug_options *options);

/* From main_thread.c, after all else has been added. */
void activity_find_main_stretches(struct activity *activity);

#endif
