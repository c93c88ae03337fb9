/* Which thread ran on which CPU, from the context switches. Zeroed is empty. */
#ifndef APPLE_ANALYSIS_SCHEDULE_H
#define APPLE_ANALYSIS_SCHEDULE_H

#include "apple/file/container.h"

enum {
    KDEBUG_SWITCH = 0x01400000,
    KDEBUG_HANDOFF = 0x01400008,
    KDEBUG_WAKE = 0x01400018,
    KDEBUG_IDLE = 0x01400024,
    KDEBUG_LOSS = 0x07020008,
    KDEBUG_SAMPLED_SWITCH = 0x25010014,
};

/* From the switch that names the thread to the CPU's next switch. */
struct kdebug_span {
    uint64_t tid, start, end;
    uint32_t cpu;
};

struct kdebug_schedule {
    struct kdebug_running {
        uint64_t tid, since, losses;
        bool is_known, awaits_echo; /* kperf may report the same switch again */
    } cpus[KDEBUG_MAX_CPUS];
    uint64_t losses; /* a span across dropped records is not known to be one */
};

/* True if the record ends a span. Also teaches `pass` the processes that switches name, and the idle threads. */
bool kdebug_schedule_take(struct kdebug_schedule *schedule, tks_kdebug *pass, const tks_kdebug_record *record,
                          struct kdebug_span *span);
/* For the end of the trace: the thread that a CPU ran last, up to that CPU's last record. False if there is none. */
bool kdebug_schedule_last_span(const struct kdebug_schedule *schedule, uint32_t cpu, uint64_t last_seen,
                               struct kdebug_span *span);

#endif
