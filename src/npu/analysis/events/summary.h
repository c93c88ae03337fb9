/* All that `explain` says about an event trace, as numbers. docs/npu-events.md gives the method. */
#ifndef NPU_ANALYSIS_EVENTS_SUMMARY_H
#define NPU_ANALYSIS_EVENTS_SUMMARY_H

#include "npu/analysis/events/waits.h"
#include "npu/events/capture.h"

enum stall_cause { STALL_LOCK, STALL_STREAM, STALL_CASCADE, STALL_MEMORY, STALL_CAUSES };

/* What a core did in some cycles. A cycle with two stalls has the first cause. A count is -1 if no slot watches it. */
struct cycle_budget {
    int64_t cycles;
    int64_t vector;
    int64_t stalls[STALL_CAUSES];
    int64_t other; /* with neither a vector instruction nor a stall, as far as those are watched */
};

enum core_verdict {
    VERDICT_UNKNOWN,
    VERDICT_COMPUTE,
    VERDICT_INPUT,
    VERDICT_OUTPUT,
    VERDICT_INPUT_OR_OUTPUT,
    VERDICT_MEMORY_CONFLICTS,
};

/* What tells input from output. */
enum wait_evidence { EVIDENCE_NONE, EVIDENCE_PORT_ENDS_WAITS, EVIDENCE_PORT_IS_BUSY, EVIDENCE_CHANNEL_WAITS };

struct core_summary {
    /* It records the core's events in time. With XDP, that is the unit of the memory module. */
    const struct event_unit *unit;
    struct event_place place; /* of the core */
    struct call_list list;
    /* Without calls, these stand in for them: each stretch, less a wait for a lock at its start and end. */
    event_calls active;

    /* The core is judged from its first call to its last. That window is `in_calls` and `between`. */
    struct cycle_budget window, in_calls, between, whole;
    struct cycle_budget *groups; /* one for each of the list's */
    int64_t before_first_call, after_last_call;

    struct lock_waits waits;
    int64_t waiting_with_port[DIRECTIONS]; /* cycles of the window's waits in which such a port ran */
    int64_t calls_with_port, memory_stalls_with_port;

    enum core_verdict verdict;
    enum port_direction waits_for;
    enum wait_evidence evidence;
};

/* How many cycles a slot holds. In event-PC mode only `cycles` is known. */
struct slot_use {
    int64_t cycles, in_calls, between_calls;
};

struct unit_summary {
    const struct event_unit *unit;
    /* Its slots are set against the calls of this core, which is on its tile. If that is NULL, then of any core. */
    const struct core_summary *core;
    bool has_calls; /* to be set against, on one clock */
    int64_t cycles, call_cycles;
    struct slot_use slots[EVENT_SLOTS];
};

struct event_summary {
    struct event_capture *capture;
    ARRAY(struct core_summary) cores; /* by column and row */
    struct unit_summary *units;       /* one for each of the capture's */
};

/* NULL on failure. */
struct event_summary *event_summary_read(const struct event_source *source, bool is_quiet, tks_error *error);
/* Takes NULL. */
void event_summary_free(struct event_summary *summary);

/* NULL if no core's events were recorded on that tile. */
const struct core_summary *event_summary_core_at(const struct event_summary *summary, unsigned column, unsigned row);

/* A slot is left out of tables if it watches nothing, or if it is not known and never holds. */
static inline bool unit_slot_is_shown(const struct unit_summary *summary, unsigned slot)
{
    const struct event_unit *unit = summary->unit;
    return summary->slots[slot].cycles > 0 || (unit->is_configured && unit->slots[slot].role != ROLE_UNUSED);
}

/* The calls of a core, or what stands in for them. */
static inline const event_calls *core_calls(const struct core_summary *core)
{
    return core->list.calls.count > 0 ? &core->list.calls : &core->active;
}

/* Cycles in which it waits for a lock, a stream or the cascade; and those of any stall. */
int64_t budget_waiting(const struct cycle_budget *budget);
int64_t budget_stalled(const struct cycle_budget *budget);
/* Those without a stall; -1 if no slot watches lock stalls, since a core that waits then looks like one that works. */
int64_t budget_working(const struct cycle_budget *budget);
/* NaN if the part is not known or the whole is 0. */
double share_of_cycles(int64_t part, int64_t whole);

const char *stall_cause_name(enum stall_cause cause);

#endif
