#include "npu/view/events/activity.h"

#include <string.h>

/* Ports and DMA channels have many events of this sort, and no analysis gives them a role. */
static bool names_a_wait(const char *event)
{
    return strstr(event, "STALL") || strstr(event, "STARVATION") || strstr(event, "BACKPRESSURE");
}

enum activity activity_of_slot(const struct event_slot *slot)
{
    if (slot->role == ROLE_VECTOR)
        return ACTIVITY_VECTOR;
    if (slot->role == ROLE_PORT_RUNNING)
        return ACTIVITY_TRANSFER;
    if (slot->role == ROLE_MEMORY_STALL || slot->role == ROLE_BANK_CONFLICT)
        return ACTIVITY_CONFLICT;
    return names_a_wait(slot->event) ? ACTIVITY_WAIT : ACTIVITY_OTHER;
}

struct core_shares shares_of_core(const struct core_summary *core)
{
    const struct cycle_budget *time = core->window.cycles > 0 ? &core->window : &core->whole;
    /* Without a slot for lock stalls, a core that waits looks like one that works. */
    bool knows_waits = time->stalls[STALL_LOCK] >= 0;
    int64_t stalled = budget_stalled(time);
    return (struct core_shares){
        .vector = share_of_cycles(core->in_calls.vector, core->in_calls.cycles),
        .working = share_of_cycles(budget_working(time), time->cycles),
        .waiting = share_of_cycles(knows_waits ? budget_waiting(time) : -1, time->cycles),
        .memory_stalls = share_of_cycles(time->stalls[STALL_MEMORY], time->cycles),
        .stalled = share_of_cycles(knows_waits ? stalled : -1, time->cycles),
    };
}
