/* Sampled stacks with their times and weights, from whichever kind of trace. */
#ifndef APPLE_ANALYSIS_PROFILE_PROFILE_H
#define APPLE_ANALYSIS_PROFILE_PROFILE_H

#include "apple/cpu_trace/profile.h"
#include "apple/instruments/recording.h"

enum profile_unit {
    PROFILE_SAMPLES, /* each weighs 1: the trace does not say how often they were taken */
    PROFILE_NANOSECONDS,
    PROFILE_CYCLES,
};

/* "samples", "ns" or "cycles" */
const char *profile_unit_name(enum profile_unit unit);

struct profile_sample {
    int64_t time; /* nanoseconds */
    uint64_t weight;
    uint32_t stack;       /* its number in the namer */
    uint32_t thread : 31; /* its place in the profile */
    uint32_t is_waiting : 1;
};

struct profile_thread {
    const struct kdebug_thread *thread;   /* NULL for samples that name none */
    const struct kdebug_process *process; /* of those; may be NULL too */
    uint32_t place;
    uint64_t weight;
    bool began_at_start; /* a stack's outermost frame is the program's entry, so this is the main thread */
};

/* Zeroed but for `namer` is empty. An error stays in the namer's source. */
struct apple_profile {
    struct apple_namer *namer;
    enum profile_unit unit;
    bool is_exact;                        /* the weights were counted, and not sampled */
    bool lacks_times;                     /* those of the samples are all 0 */
    ARRAY(struct profile_sample) samples; /* by time, after profile_finish() */
    ARRAY(struct profile_thread *) threads;
    uint64_t weight, waiting_weight; /* the first includes the second */
    double running_variance;         /* the sum of the squared weights of the samples that were not waiting */

    struct id_map threads_by_owner;
    struct arena arena;
};

struct new_sample {
    const struct kdebug_thread *thread;
    const struct kdebug_process *process;
    const struct apple_stack *stack; /* NULL if it has none */
    int64_t time;
    uint64_t weight;
    bool is_waiting;
};

/* Whether a sample with this thread-state of Instruments counts as waiting. */
bool is_waiting_state(const char *state);

bool profile_add(struct apple_profile *profile, struct new_sample sample);
/* These add all that their source has, and set the unit. */
void profile_add_recording(struct apple_profile *profile, struct recording *recording);
void profile_add_cpu_trace(struct apple_profile *profile, const struct cpu_profile *calls, tks_kdebug *pass);
/* An event of a raw trace, which is left out unless it is a sample with a stack. */
void profile_add_event(struct apple_profile *profile, tks_kdebug *pass, const struct kdebug_event *event, int64_t time);
void profile_finish(struct apple_profile *profile);
void profile_free(struct apple_profile *profile);

/* NULL if it is not known. */
const struct kdebug_process *profile_process_of(const struct profile_thread *thread);

/* The samples from `from` up to, not including, `to`. */
struct profile_scope {
    int64_t from, to;
    const bool *threads;                  /* by place; NULL is all */
    const struct kdebug_process *process; /* NULL is all */
    const struct kdebug_thread *thread;   /* likewise */
    enum { SCOPE_ALL, SCOPE_RUNNING, SCOPE_WAITING } states;
};

#define WHOLE_PROFILE ((struct profile_scope){.from = INT64_MIN, .to = INT64_MAX})

/* The samples of one process with one stack. */
struct weighed_stack {
    const struct apple_stack *stack;
    const struct kdebug_process *process; /* may be NULL */
    uint64_t weight, count;
    uint32_t key; /* for whoever sorts them */
};

struct weighed_stacks {
    ARRAY(struct weighed_stack) stacks;
    uint64_t weight, count;
    bool has_several_processes;
};

/* False when memory runs out. `weighed` must be freed either way. */
bool profile_weigh(const struct apple_profile *profile, struct profile_scope scope, struct weighed_stacks *weighed);
void weighed_stacks_free(struct weighed_stacks *weighed);

#endif
