#include "npu/analysis/events/summary.h"

#include "npu/analysis/events/tally.h"
#include "npu/analysis/events/verdict.h"
#include "npu/events/frames.h"

#include <math.h>

static const enum slot_role stall_roles[STALL_CAUSES] = {ROLE_LOCK_STALL, ROLE_STREAM_STALL, ROLE_CASCADE_STALL,
                                                         ROLE_MEMORY_STALL};
/* A wait that starts or ends this near to the end of a stretch reaches beyond it. */
enum { EDGE_CYCLES = 8 };

const char *stall_cause_name(enum stall_cause cause)
{
    static const char *const names[STALL_CAUSES] = {"lock", "stream", "cascade", "memory"};
    return names[cause];
}

int64_t budget_waiting(const struct cycle_budget *budget)
{
    int64_t cycles = 0;
    for (size_t cause = 0; cause < STALL_MEMORY; cause++)
        cycles += MAX(budget->stalls[cause], 0);
    return cycles;
}

int64_t budget_stalled(const struct cycle_budget *budget)
{
    return budget_waiting(budget) + MAX(budget->stalls[STALL_MEMORY], 0);
}

int64_t budget_working(const struct cycle_budget *budget)
{
    return budget->stalls[STALL_LOCK] < 0 ? -1 : budget->cycles - budget_stalled(budget);
}

double share_of_cycles(int64_t part, int64_t whole)
{
    return part >= 0 && whole > 0 ? (double)part / (double)whole : NAN;
}

static unsigned waiting_slots(const struct event_unit *unit)
{
    unsigned mask = 0;
    for (size_t cause = 0; cause < STALL_MEMORY; cause++)
        mask |= unit_slots_of(unit, stall_roles[cause]);
    return mask;
}

static bool records_a_core(const struct event_unit *unit)
{
    unsigned watched = waiting_slots(unit) | unit_slots_of(unit, ROLE_MEMORY_STALL) | unit_slots_of(unit, ROLE_VECTOR);
    return unit->mode == MODE_EVENT_TIME && (watched || call_marks_of(unit) != MARKS_NONE);
}

static struct cycle_budget budget_of(const struct event_unit *unit, const struct tally *tally)
{
    uint8_t vector = unit_slots_of(unit, ROLE_VECTOR);
    struct cycle_budget budget = {.cycles = tally->cycles, .vector = vector ? tally_cycles(tally, vector, 0) : -1};
    unsigned stalls = 0;
    for (size_t cause = 0; cause < STALL_CAUSES; cause++) {
        uint8_t slots = unit_slots_of(unit, stall_roles[cause]);
        budget.stalls[cause] = slots ? tally_cycles(tally, slots, stalls) : -1;
        stalls |= slots;
    }
    budget.other = tally->cycles - tally_cycles(tally, stalls | vector, 0);
    return budget;
}

/* The cycles in which a slot of each of the two masks holds. */
static int64_t cycles_of_both(const struct tally *tally, unsigned first, unsigned second)
{
    return tally_cycles(tally, first, 0) - tally_cycles(tally, first, second);
}

struct unit_tallies {
    struct tally *zones;
    struct tally in_calls, window, whole;
};

static bool make_tallies(const struct event_unit *unit, const event_calls *calls, size_t groups,
                         struct unit_tallies *tallies)
{
    size_t zone_count = FIRST_GROUP_ZONE + MAX(groups, 1);
    *tallies = (struct unit_tallies){.zones = calloc(zone_count, sizeof(struct tally))};
    if (!tallies->zones)
        return false;
    tally_unit(unit, calls, tallies->zones);
    for (size_t zone = FIRST_GROUP_ZONE; zone < zone_count; zone++)
        tally_add(&tallies->in_calls, &tallies->zones[zone]);
    tallies->window = tallies->in_calls;
    tally_add(&tallies->window, &tallies->zones[ZONE_BETWEEN]);
    tallies->whole = tallies->window;
    tally_add(&tallies->whole, &tallies->zones[ZONE_OUTSIDE]);
    return true;
}

static void set_slot_uses(struct unit_summary *summary, const struct unit_tallies *tallies)
{
    summary->cycles = tallies->whole.cycles;
    summary->call_cycles = tallies->in_calls.cycles;
    for (unsigned slot = 0; slot < EVENT_SLOTS; slot++)
        summary->slots[slot] = (struct slot_use){tally_cycles(&tallies->whole, 1U << slot, 0),
                                                 tally_cycles(&tallies->in_calls, 1U << slot, 0),
                                                 tally_cycles(&tallies->zones[ZONE_BETWEEN], 1U << slot, 0)};
}

/* Before a core has its first data and after its last, it waits for a lock. That says nothing about its work. */
static struct event_call active_part(const struct event_unit *unit, const struct event_stretch *stretch)
{
    uint8_t locks = unit_slots_of(unit, ROLE_LOCK_STALL);
    int64_t begin = stretch->begin, wait_begin = stretch->end, wait_end = INT64_MIN;
    struct frame_cursor cursor = cursor_of_stretch(unit, stretch);
    for (struct event_step step; next_step(&cursor, &step);) {
        if (!(step.mask & locks))
            continue;
        if (step.period > 1)
            wait_begin = cursor.cycle - 1;
        else if (step.first != wait_end)
            wait_begin = step.first;
        wait_end = cursor.cycle;
        if (wait_begin <= stretch->begin + EDGE_CYCLES)
            begin = wait_end;
    }
    int64_t end = wait_end >= stretch->end - EDGE_CYCLES ? wait_begin : stretch->end;
    return (struct event_call){.begin = begin + stretch->shift, .end = end + stretch->shift, .run = stretch->run};
}

static bool find_active_parts(struct core_summary *core)
{
    for (size_t i = 0; i < core->unit->stretches.count; i++) {
        struct event_call part = active_part(core->unit, &core->unit->stretches.items[i]);
        if (part.end > part.begin && !ARRAY_PUSH(&core->active, part))
            return false;
    }
    return true;
}

static void set_budgets(struct core_summary *core, const struct unit_tallies *tallies)
{
    const struct event_unit *unit = core->unit;
    core->in_calls = budget_of(unit, &tallies->in_calls);
    core->between = budget_of(unit, &tallies->zones[ZONE_BETWEEN]);
    core->window = budget_of(unit, &tallies->window);
    core->whole = budget_of(unit, &tallies->whole);
    for (size_t i = 0; i < core->list.groups.count; i++)
        core->groups[i] = budget_of(unit, &tallies->zones[FIRST_GROUP_ZONE + i]);
    for (enum port_direction way = 0; way <= DIRECTION_OUTPUT; way++)
        core->waiting_with_port[way] = cycles_of_both(&tallies->window, waiting_slots(unit), running_ports(unit, way));
    uint8_t ports = unit_slots_of(unit, ROLE_PORT_RUNNING);
    core->calls_with_port = tally_cycles(&tallies->in_calls, ports, 0);
    core->memory_stalls_with_port = cycles_of_both(&tallies->in_calls, unit_slots_of(unit, ROLE_MEMORY_STALL), ports);
}

static void set_margins(struct core_summary *core)
{
    const event_calls *calls = &core->list.calls;
    const struct event_stretch *first = core->unit->stretches.items, *last = ARRAY_LAST(&core->unit->stretches);
    core->before_first_call = calls->items[0].begin - (first->begin + first->shift);
    core->after_last_call = last->end + last->shift - ARRAY_LAST(calls)->end;
}

static bool sum_up_core(struct core_summary *core, struct unit_summary *own, struct arena *arena)
{
    if (!find_calls(core->unit, &core->list))
        return false;
    if (core->list.calls.count > 0)
        set_margins(core);
    else if (!find_active_parts(core))
        return false;
    core->groups = arena_alloc(arena, (core->list.groups.count + 1) * sizeof *core->groups);
    struct unit_tallies tallies;
    if (!core->groups || !make_tallies(core->unit, core_calls(core), core->list.groups.count, &tallies))
        return false;
    set_budgets(core, &tallies);
    set_slot_uses(own, &tallies);
    free(tallies.zones);
    core->waits = find_lock_waits(core->unit, core_calls(core));
    return true;
}

static int compare_tiles(struct event_place a, struct event_place b)
{
    return a.column != b.column ? COMPARE(a.column, b.column) : COMPARE(a.row, b.row);
}

static int by_tile(const void *a, const void *b)
{
    return compare_tiles(((const struct core_summary *)a)->place, ((const struct core_summary *)b)->place);
}

const struct core_summary *event_summary_core_at(const struct event_summary *summary, unsigned column, unsigned row)
{
    const struct core_summary *cores = summary->cores.items;
    struct event_place place = {MODULE_CORE, column, row};
    size_t index;
    PARTITION_POINT(index, summary->cores.count, i, compare_tiles(cores[i].place, place) < 0);
    return index < summary->cores.count && compare_tiles(cores[index].place, place) == 0 ? &cores[index] : NULL;
}

static bool add_cores(struct event_summary *summary)
{
    struct event_capture *capture = summary->capture;
    for (size_t i = 0; i < capture->units.count; i++) {
        const struct event_unit *unit = &capture->units.items[i];
        struct event_place place = {MODULE_CORE, unit->place.column, unit->place.row};
        const struct event_unit *own_unit = event_capture_unit_at(capture, place);
        if (!records_a_core(unit) || (own_unit && own_unit != unit && records_a_core(own_unit)))
            continue;
        if (!ARRAY_PUSH(&summary->cores, (struct core_summary){.unit = unit, .place = place}))
            return false;
        if (!sum_up_core(ARRAY_LAST(&summary->cores), &summary->units[i], &capture->arena))
            return false;
    }
    ARRAY_SORT(&summary->cores, by_tile);
    return true;
}

static int by_begin(const void *a, const void *b)
{
    return COMPARE(((const struct event_call *)a)->begin, ((const struct event_call *)b)->begin);
}

/* The times in which any core is in a call. A core without a Start is on a clock of its own. */
static bool merge_calls(const struct event_summary *summary, event_calls *merged)
{
    for (size_t i = 0; i < summary->cores.count; i++) {
        const struct core_summary *core = &summary->cores.items[i];
        if (core->unit->is_aligned && !ARRAY_APPEND(merged, core->list.calls.items, core->list.calls.count))
            return false;
    }
    ARRAY_SORT(merged, by_begin);
    size_t kept = 0;
    for (size_t i = 0; i < merged->count; i++) {
        struct event_call call = {.begin = merged->items[i].begin, .end = merged->items[i].end};
        if (kept > 0 && call.begin <= merged->items[kept - 1].end)
            merged->items[kept - 1].end = MAX(merged->items[kept - 1].end, call.end);
        else
            merged->items[kept++] = call;
    }
    merged->count = kept;
    return true;
}

static void count_addressed_cycles(struct unit_summary *summary)
{
    const struct event_unit *unit = summary->unit;
    struct tally tally = {0};
    for (size_t i = 0; i < unit->stretches.count; i++) {
        struct frame_cursor cursor = cursor_of_stretch(unit, &unit->stretches.items[i]);
        for (struct pc_step step; next_pc_step(&cursor, &step);)
            tally.by_mask[step.mask] += step.count;
    }
    for (unsigned slot = 0; slot < EVENT_SLOTS; slot++)
        summary->slots[slot].cycles = tally_cycles(&tally, 1U << slot, 0);
}

static bool sum_up_unit(struct unit_summary *summary, const event_calls *any_calls)
{
    const struct event_unit *unit = summary->unit;
    const struct core_summary *core = summary->core;
    if (unit->mode == MODE_EVENT_PC)
        count_addressed_cycles(summary);
    if (unit->mode != MODE_EVENT_TIME)
        return true;
    const event_calls *calls = core ? &core->list.calls : any_calls;
    bool is_cores_own = core && core->unit == unit;
    bool shares_clock = is_cores_own || (unit->is_aligned && (!core || core->unit->is_aligned));
    summary->has_calls = calls->count > 0 && shares_clock;
    if (is_cores_own)
        return true;
    struct unit_tallies tallies;
    if (!make_tallies(unit, calls, core ? core->list.groups.count : 1, &tallies))
        return false;
    set_slot_uses(summary, &tallies);
    free(tallies.zones);
    return true;
}

static bool sum_up(struct event_summary *summary)
{
    struct event_capture *capture = summary->capture;
    summary->units = arena_alloc(&capture->arena, capture->units.count * sizeof *summary->units);
    if (!summary->units || !add_cores(summary))
        return false;
    event_calls any_calls = {0};
    bool ok = summary->cores.count == capture->units.count || merge_calls(summary, &any_calls);
    for (size_t i = 0; ok && i < capture->units.count; i++) {
        struct unit_summary *unit = &summary->units[i];
        unit->unit = &capture->units.items[i];
        unit->core = event_summary_core_at(summary, unit->unit->place.column, unit->unit->place.row);
        ok = sum_up_unit(unit, &any_calls);
    }
    free(any_calls.items);
    for (size_t i = 0; ok && i < summary->cores.count; i++)
        judge_core(&summary->cores.items[i], summary);
    return ok;
}

struct event_summary *event_summary_read(const struct event_source *source, bool is_quiet, tks_error *error)
{
    struct event_summary *summary = calloc(1, sizeof *summary);
    if (!summary) {
        fail_memory(error);
        return NULL;
    }
    summary->capture = event_capture_read(source, is_quiet, error);
    if (summary->capture && (sum_up(summary) || fail_memory(error)))
        return summary;
    event_summary_free(summary);
    return NULL;
}

void event_summary_free(struct event_summary *summary)
{
    if (!summary)
        return;
    for (size_t i = 0; i < summary->cores.count; i++) {
        call_list_free(&summary->cores.items[i].list);
        free(summary->cores.items[i].active.items);
    }
    free(summary->cores.items);
    event_capture_free(summary->capture);
    free(summary);
}
