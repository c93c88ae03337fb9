#include "npu/analysis/events/waits.h"

#include "npu/analysis/events/tally.h"
#include "npu/events/frames.h"

/* Taking a lock that is free stalls the core for a few cycles too. */
enum { LONGEST_LOCK_ACCESS = 8 };

/* In real captures a wait for input ends 8 or 9 cycles after the port's last word. An output channel frees its buffer
 * once it has read it, and its port runs for some 20 cycles more. */
enum { INPUT_LEAST_DELAY = 6, INPUT_MOST_DELAY = 12, MOST_DELAY = 16, INPUT_MOST_LEAD = 2, OUTPUT_MOST_LEAD = 32 };

struct finder {
    const event_calls *calls;
    uint8_t locks, ports, inputs, outputs;
    struct lock_waits waits;

    int64_t wait_begin;
    int64_t port_ends[EVENT_SLOTS];
    /* The last wait stays open, since the port that ended it may stop later. */
    struct lock_wait last;
    unsigned on_time, nearby; /* the ports that stopped with an input's usual delay, and at all near its end */
};

uint8_t running_ports(const struct event_unit *unit, enum port_direction direction)
{
    unsigned mask = 0;
    for (unsigned slot = 0; slot < EVENT_SLOTS; slot++)
        if (unit->slots[slot].role == ROLE_PORT_RUNNING && unit->slots[slot].direction == direction)
            mask |= 1U << slot;
    return (uint8_t)mask;
}

static void settle_last_wait(struct finder *finder)
{
    struct lock_wait wait = finder->last;
    struct lock_waits *waits = &finder->waits;
    int64_t cycles = wait.end - wait.begin;
    if (cycles == 0)
        return;
    unsigned enders = finder->on_time ? finder->on_time : finder->nearby;
    if (enders && !(enders & ~(unsigned)finder->inputs))
        wait.direction = DIRECTION_INPUT;
    else if (enders && !(enders & ~(unsigned)finder->outputs))
        wait.direction = DIRECTION_OUTPUT;
    if (__builtin_popcount(enders) == 1)
        waits->by_slot[__builtin_ctz(enders)] += cycles;
    waits->by_direction[wait.direction] += cycles;
    waits->count++;
    if (cycles > waits->longest.end - waits->longest.begin)
        waits->longest = wait;
    finder->last = (struct lock_wait){0};
}

static void weigh_port(struct finder *finder, unsigned slot)
{
    int64_t delay = finder->last.end - finder->port_ends[slot];
    bool is_output = finder->outputs >> slot & 1;
    if (!is_output && delay >= INPUT_LEAST_DELAY && delay <= INPUT_MOST_DELAY)
        finder->on_time |= 1U << slot;
    if (delay <= MOST_DELAY && -delay <= (is_output ? OUTPUT_MOST_LEAD : INPUT_MOST_LEAD))
        finder->nearby |= 1U << slot;
}

static void end_wait(struct finder *finder, int64_t cycle)
{
    if (cycle - finder->wait_begin <= LONGEST_LOCK_ACCESS)
        return;
    if (zone_at(finder->calls, finder->wait_begin).number == ZONE_OUTSIDE)
        return;
    settle_last_wait(finder);
    finder->last = (struct lock_wait){.begin = finder->wait_begin, .end = cycle};
    finder->on_time = finder->nearby = 0;
    for (unsigned ports = finder->ports; ports; ports &= ports - 1)
        weigh_port(finder, (unsigned)__builtin_ctz(ports));
}

static NEVER_INLINE void end_slots(struct finder *finder, unsigned ended, int64_t cycle)
{
    for (unsigned ports = ended & finder->ports; ports; ports &= ports - 1) {
        unsigned slot = (unsigned)__builtin_ctz(ports);
        finder->port_ends[slot] = cycle;
        weigh_port(finder, slot);
    }
    if (ended & finder->locks)
        end_wait(finder, cycle);
}

static void find_in_stretch(struct finder *finder, const struct event_unit *unit, const struct event_stretch *stretch)
{
    struct frame_cursor cursor = cursor_of_stretch(unit, stretch);
    cursor.cycle += stretch->shift;
    const unsigned locks = finder->locks, watched = locks | finder->ports;
    unsigned held = 0;
    for (struct event_step step; next_step(&cursor, &step); held = step.mask & watched) {
        unsigned carried_on = step.period == 1 ? step.mask & held : 0;
        if (held & ~carried_on)
            end_slots(finder, held & ~carried_on, step.first - step.period + 1);
        if (step.mask & locks & ~carried_on)
            finder->wait_begin = step.period == 1 ? step.first : cursor.cycle - 1;
    }
    end_slots(finder, held, cursor.cycle);
}

struct lock_waits find_lock_waits(const struct event_unit *unit, const event_calls *calls)
{
    struct finder finder = {.calls = calls,
                            .locks = unit_slots_of(unit, ROLE_LOCK_STALL),
                            .ports = unit_slots_of(unit, ROLE_PORT_RUNNING),
                            .inputs = running_ports(unit, DIRECTION_INPUT),
                            .outputs = running_ports(unit, DIRECTION_OUTPUT)};
    for (size_t slot = 0; slot < EVENT_SLOTS; slot++)
        finder.port_ends[slot] = -MOST_DELAY - 1;
    for (size_t i = 0; finder.locks && i < unit->stretches.count; i++)
        find_in_stretch(&finder, unit, &unit->stretches.items[i]);
    settle_last_wait(&finder);
    return finder.waits;
}
