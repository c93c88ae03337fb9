/* System calls by count, time and errors, and CPU time by thread and process. Times are ticks. Zeroed is empty. */
#ifndef APPLE_ANALYSIS_TOTALS_H
#define APPLE_ANALYSIS_TOTALS_H

#include "apple/analysis/schedule.h"
#include "apple/events/pass.h"

struct kdebug_call_total {
    const struct kdebug_signature *signature;
    uint32_t id;
    uint64_t count, errors, unfinished; /* an unfinished call has no time */
    uint64_t time, longest;
};

struct kdebug_cpu_total {
    const struct kdebug_thread *thread;   /* NULL in a process's total */
    const struct kdebug_process *process; /* NULL if unknown */
    uint64_t time, idle_time, switches;   /* `time` includes `idle_time` */
};

struct kdebug_totals {
    /* After kdebug_totals_finish(); the largest first. */
    struct kdebug_call_total **calls;
    struct kdebug_cpu_total **threads, **processes;
    struct id_map by_call, by_thread, by_process;
    uint64_t call_time, cpu_time;
    struct arena arena;
};

/* These return false when memory runs out. The pass must keep its threads. */
bool kdebug_totals_add_event(struct kdebug_totals *totals, const struct kdebug_event *event);
bool kdebug_totals_add_span(struct kdebug_totals *totals, tks_kdebug *pass, const struct kdebug_span *span);
bool kdebug_totals_finish(struct kdebug_totals *totals, const tks_kdebug *pass);
/* All of the above on a fresh pass. An error stays in the pass's source. */
bool kdebug_totals_read(struct kdebug_totals *totals, tks_kdebug *pass);
void kdebug_totals_free(struct kdebug_totals *totals);

#endif
