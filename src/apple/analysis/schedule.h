/* Which thread ran on which CPU, from the context switches. Zeroed is empty. */
#ifndef APPLE_ANALYSIS_SCHEDULE_H
#define APPLE_ANALYSIS_SCHEDULE_H

#include "apple/file/container.h"

/* From the switch that names the thread to the CPU's next switch. */
struct kdebug_span {
    uint64_t tid, start, end;
    uint32_t cpu;
};

struct kdebug_schedule {
    struct kdebug_running {
        uint64_t tid, since, losses;
        bool is_known;
        bool may_be_repeated; /* kperf reports a switch again, after the scheduler */
    } cpus[KDEBUG_MAX_CPUS];
    uint64_t losses;    /* a span across dropped records is not known to be one */
    uint64_t gap_count; /* of the stretches of the file that were left out */
};

enum kdebug_switch_kind {
    KDEBUG_NO_SWITCH,            /* another record, or kperf's repeat of the last switch */
    KDEBUG_SWITCH_AFTER_UNKNOWN, /* what the CPU ran up to here is not known */
    KDEBUG_SWITCH_AFTER_SPAN,
};

/* Sets `span` if the record ends one. Also teaches `pass` the processes that switches name, and the idle threads. */
enum kdebug_switch_kind kdebug_schedule_take(struct kdebug_schedule *schedule, tks_kdebug *pass,
                                             const tks_kdebug_record *record, struct kdebug_span *span);
/* For the end of the trace: the thread that a CPU ran last, up to that CPU's last record. False if there is none. */
bool kdebug_schedule_last_span(const struct kdebug_schedule *schedule, uint32_t cpu, uint64_t last_seen,
                               struct kdebug_span *span);

#endif
