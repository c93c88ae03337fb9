#include "npu/analysis/events/verdict.h"

/* A core that keeps waiting gains nothing from a faster kernel, so a small share of regular waits decides. */
static const double regular_waiting_share = 0.15, any_waiting_share = 0.5, memory_stall_share = 0.25;
static const double clear_lead = 1.5;
enum { PAUSE_PERIODS = 5 };

const char *core_verdict_name(enum core_verdict verdict)
{
    static const char *const names[] = {[VERDICT_UNKNOWN] = "unknown",
                                        [VERDICT_COMPUTE] = "compute",
                                        [VERDICT_INPUT] = "input",
                                        [VERDICT_OUTPUT] = "output",
                                        [VERDICT_INPUT_OR_OUTPUT] = "input or output",
                                        [VERDICT_MEMORY_CONFLICTS] = "memory conflicts"};
    return names[verdict];
}

static int64_t longest_wait(const struct core_summary *core)
{
    return core->waits.longest.end - core->waits.longest.begin;
}

bool core_has_pause(const struct core_summary *core)
{
    const struct spread *periods = &core->list.periods;
    return periods->count > 0 && longest_wait(core) > PAUSE_PERIODS * periods->median &&
           2 * longest_wait(core) > budget_waiting(&core->window);
}

int64_t core_regular_waiting(const struct core_summary *core)
{
    return MAX(budget_waiting(&core->window) - (core_has_pause(core) ? longest_wait(core) : 0), 0);
}

const struct unit_summary *memory_module_of(const struct event_summary *summary, const struct core_summary *core)
{
    struct event_place place = {MODULE_MEMORY, core->place.column, core->place.row};
    const struct event_unit *unit = event_capture_unit_at(summary->capture, place);
    return unit && unit->mode == MODE_EVENT_TIME ? &summary->units[unit - summary->capture->units.items] : NULL;
}

/* The most cycles that one slot of this role holds while the core is not in a call. */
static int64_t most_between_calls(const struct unit_summary *summary, enum slot_role role)
{
    int64_t most = 0;
    for (size_t slot = 0; summary && summary->has_calls && slot < EVENT_SLOTS; slot++)
        if (summary->unit->slots[slot].role == role)
            most = MAX(most, summary->slots[slot].between_calls);
    return most;
}

/* A direction wins if it accounts for half of the waiting, and for clearly more than the other. */
static bool decide(struct core_summary *core, int64_t input, int64_t output, enum wait_evidence evidence)
{
    int64_t more = MAX(input, output), less = MIN(input, output);
    if (more == 0 || 2 * more < budget_waiting(&core->window) || (double)more < clear_lead * (double)less)
        return false;
    core->waits_for = input > output ? DIRECTION_INPUT : DIRECTION_OUTPUT;
    core->evidence = evidence;
    return true;
}

static void find_direction(struct core_summary *core, const struct event_summary *summary)
{
    const int64_t *ended = core->waits.by_direction, *busy = core->waiting_with_port;
    if (decide(core, ended[DIRECTION_INPUT], ended[DIRECTION_OUTPUT], EVIDENCE_PORT_ENDS_WAITS))
        return;
    if (decide(core, busy[DIRECTION_INPUT], busy[DIRECTION_OUTPUT], EVIDENCE_PORT_IS_BUSY))
        return;
    const struct unit_summary *own = &summary->units[core->unit - summary->capture->units.items];
    const struct unit_summary *memory = memory_module_of(summary, core);
    int64_t blocked =
        MAX(most_between_calls(own, ROLE_OUTPUT_BLOCKED), most_between_calls(memory, ROLE_OUTPUT_BLOCKED));
    decide(core, most_between_calls(memory, ROLE_INPUT_STARVED), blocked, EVIDENCE_CHANNEL_WAITS);
}

static bool is_bound_by_waits(const struct core_summary *core)
{
    int64_t waiting = budget_waiting(&core->window), regular = core_regular_waiting(core);
    return share_of_cycles(waiting, core->window.cycles) >= any_waiting_share ||
           share_of_cycles(regular, core->window.cycles - (waiting - regular)) >= regular_waiting_share;
}

/* Without a slot for lock stalls, a core that waits looks like one that works. Calls that follow closely rule it out.
 */
static bool may_hide_waits(const struct core_summary *core)
{
    if (core->window.stalls[STALL_LOCK] >= 0)
        return false;
    bool has_gaps = core->list.gaps.count > 0;
    return !has_gaps || share_of_cycles(core->between.other, core->window.cycles) >= regular_waiting_share;
}

static enum core_verdict verdict_of(const struct core_summary *core)
{
    static const enum core_verdict by_direction[DIRECTIONS] = {VERDICT_INPUT_OR_OUTPUT, VERDICT_INPUT, VERDICT_OUTPUT};
    if (core->window.cycles == 0)
        return budget_waiting(&core->whole) > 0 ? VERDICT_INPUT_OR_OUTPUT : VERDICT_UNKNOWN;
    int64_t conflicts = core->window.stalls[STALL_MEMORY];
    if (share_of_cycles(conflicts, core->window.cycles) >= memory_stall_share && conflicts > core_regular_waiting(core))
        return VERDICT_MEMORY_CONFLICTS;
    if (is_bound_by_waits(core))
        return by_direction[core->waits_for];
    return may_hide_waits(core) ? VERDICT_UNKNOWN : VERDICT_COMPUTE;
}

void judge_core(struct core_summary *core, const struct event_summary *summary)
{
    find_direction(core, summary);
    core->verdict = verdict_of(core);
}
