#include "apple/analysis/schedule.h"

#include "apple/events/pass.h"

/* Only a thread of the kernel can be an idle thread. */
static void mark_idle(tks_kdebug *pass, uint64_t tid)
{
    struct kdebug_thread *thread = kdebug_thread(&pass->threads, tid);
    if (thread)
        thread->is_idle = kdebug_pid(thread->process) <= 0;
    else
        kdebug_fail_memory(&pass->source);
}

bool kdebug_schedule_take(struct kdebug_schedule *schedule, tks_kdebug *pass, const tks_kdebug_record *record,
                          struct kdebug_span *span)
{
    uint32_t id = record->debugid & ~3u;
    schedule->losses += id == KDEBUG_LOSS;
    if (id == KDEBUG_IDLE)
        mark_idle(pass, record->tid);
    bool is_sampled = id == KDEBUG_SAMPLED_SWITCH;
    if ((id != KDEBUG_SWITCH && id != KDEBUG_HANDOFF && !is_sampled) || record->cpu >= KDEBUG_MAX_CPUS)
        return false;
    uint64_t tid = record->arguments[is_sampled ? 0 : 1];
    if (is_sampled && !kdebug_thread_join(&pass->threads, tid, (int32_t)record->arguments[1]))
        return kdebug_fail_memory(&pass->source);
    struct kdebug_running *running = &schedule->cpus[record->cpu];
    if (is_sampled && running->awaits_echo && running->tid == tid) {
        running->awaits_echo = false;
        return false;
    }
    *span = (struct kdebug_span){running->tid, running->since, record->timestamp, record->cpu};
    bool ends_one = running->is_known && running->losses == schedule->losses && span->end >= span->start;
    *running = (struct kdebug_running){tid, record->timestamp, schedule->losses, true, !is_sampled};
    return ends_one;
}

bool kdebug_schedule_last_span(const struct kdebug_schedule *schedule, uint32_t cpu, uint64_t last_seen,
                               struct kdebug_span *span)
{
    const struct kdebug_running *running = &schedule->cpus[cpu];
    *span = (struct kdebug_span){running->tid, running->since, last_seen, cpu};
    return running->is_known && running->losses == schedule->losses && last_seen > running->since;
}
