#include "apple/analysis/schedule.h"

#include "apple/events/pass.h"

enum {
    MACH_SCHED = 0x01400000,
    MACH_STACK_HANDOFF = 0x01400008,
    MACH_IDLE = 0x01400024,
    LOST_EVENTS = 0x07020008,
    KPERF_SWITCH = 0x25010014,
};

/* Only a thread of the kernel can be an idle thread. */
static void mark_idle(tks_kdebug *pass, uint64_t tid)
{
    struct kdebug_thread *thread = kdebug_thread(&pass->threads, tid);
    if (thread)
        thread->is_idle = kdebug_pid(thread->process) <= 0;
    else
        kdebug_fail_memory(&pass->source);
}

static enum kdebug_switch_kind take_switch(struct kdebug_schedule *schedule, const tks_kdebug_record *record,
                                           uint64_t tid, bool is_from_kperf, struct kdebug_span *span)
{
    struct kdebug_running *running = &schedule->cpus[record->cpu];
    if (is_from_kperf && running->may_be_repeated && running->tid == tid) {
        running->may_be_repeated = false;
        return KDEBUG_NO_SWITCH;
    }
    *span = (struct kdebug_span){running->tid, running->since, record->timestamp, record->cpu};
    bool ends_a_span = running->is_known && running->losses == schedule->losses && span->end >= span->start;
    *running = (struct kdebug_running){.tid = tid,
                                       .since = record->timestamp,
                                       .losses = schedule->losses,
                                       .is_known = true,
                                       .may_be_repeated = !is_from_kperf};
    return ends_a_span ? KDEBUG_SWITCH_AFTER_SPAN : KDEBUG_SWITCH_AFTER_UNKNOWN;
}

enum kdebug_switch_kind kdebug_schedule_take(struct kdebug_schedule *schedule, tks_kdebug *pass,
                                             const tks_kdebug_record *record, struct kdebug_span *span)
{
    uint32_t id = record->debugid & ~3u;
    if (id == LOST_EVENTS || schedule->gap_count != pass->container.gap_count)
        schedule->losses++;
    schedule->gap_count = pass->container.gap_count;
    if (id == MACH_IDLE)
        mark_idle(pass, record->tid);
    bool is_from_kperf = id == KPERF_SWITCH;
    bool is_switch = is_from_kperf || id == MACH_SCHED || id == MACH_STACK_HANDOFF;
    if (!is_switch || record->cpu >= KDEBUG_MAX_CPUS)
        return KDEBUG_NO_SWITCH;
    uint64_t tid = record->arguments[is_from_kperf ? 0 : 1];
    if (is_from_kperf && !kdebug_thread_join(&pass->threads, tid, (int32_t)record->arguments[1])) {
        kdebug_fail_memory(&pass->source);
        return KDEBUG_NO_SWITCH;
    }
    return take_switch(schedule, record, tid, is_from_kperf, span);
}

bool kdebug_schedule_last_span(const struct kdebug_schedule *schedule, uint32_t cpu, uint64_t last_seen,
                               struct kdebug_span *span)
{
    const struct kdebug_running *running = &schedule->cpus[cpu];
    *span = (struct kdebug_span){running->tid, running->since, last_seen, cpu};
    return running->is_known && running->losses == schedule->losses && last_seen > running->since;
}
