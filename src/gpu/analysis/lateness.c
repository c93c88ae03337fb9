#include "gpu/analysis/lateness.h"

/* A wave's steps from its barrier before, or from its start, up to the barrier at which it stands. */
struct leg {
    const struct gpu_wave *wave;
    const struct gpu_step *first, *barrier;
};

static struct leg leg_to(const struct gpu_explanation *explanation, const struct gpu_arrival *arrival)
{
    struct leg leg = {&explanation->waves.items[arrival->wait.wave], arrival->step, arrival->step};
    while (leg.first != leg.wave->steps && explanation->rows.items[leg.first[-1].row].kind != KIND_BARRIER)
        leg.first--;
    return leg;
}

/* Of the barrier itself, only the gap before it delays the arrival. */
static enum gpu_part_name parts_of(struct leg leg, const struct gpu_step *step)
{
    return step == leg.barrier ? PART_STALL : PART_COUNT;
}

static void add_leg(const struct gpu_explanation *explanation, int64_t (*balances)[PART_COUNT], struct leg leg,
                    int64_t sign)
{
    for (const struct gpu_step *step = leg.first; step <= leg.barrier; step++) {
        struct gpu_parts parts = step_parts(explanation, leg.wave, step);
        for (enum gpu_part_name part = 0; part < parts_of(leg, step); part++)
            balances[step->row][part] += sign * (parts.times[part + 1] - parts.times[part]);
    }
}

static void clear_leg(int64_t (*balances)[PART_COUNT], struct leg leg)
{
    for (const struct gpu_step *step = leg.first; step <= leg.barrier; step++)
        memset(balances[step->row], 0, sizeof *balances);
}

/* Waves that have met no barrier yet did not set out together. */
static int64_t later_start(struct leg early, struct leg late)
{
    bool both_start = early.first == early.wave->steps && late.first == late.wave->steps;
    return both_start ? MAX(late.first->tried - early.first->tried, 0) : 0;
}

struct gpu_delay gpu_find_delay(const struct gpu_explanation *explanation, int64_t (*balances)[PART_COUNT],
                                const struct gpu_arrival *early, const struct gpu_arrival *late)
{
    struct leg early_leg = leg_to(explanation, early), late_leg = leg_to(explanation, late);
    add_leg(explanation, balances, early_leg, -1);
    add_leg(explanation, balances, late_leg, 1);
    struct gpu_delay delay = {GPU_NONE, GPU_NONE, CAUSE_LAUNCH, later_start(early_leg, late_leg),
                              .place = {late->wait.wave, late_leg.wave->begin, late_leg.wave->steps->tried}};
    for (const struct gpu_step *step = late_leg.first; step <= late_leg.barrier; step++) {
        for (enum gpu_part_name part = 0; part < parts_of(late_leg, step); part++) {
            if (balances[step->row][part] <= delay.cycles)
                continue;
            struct gpu_parts parts = step_parts(explanation, late_leg.wave, step);
            /* In a loop, another run of the instruction has these cycles, and knows their cause. */
            if (parts.times[part + 1] == parts.times[part])
                continue;
            const struct gpu_link *link = part == PART_STALL ? step_link(explanation, step) : NULL;
            struct gpu_place place = {late->wait.wave, parts.times[part], step_end(step)};
            delay = (struct gpu_delay){step->row, link ? link->producer : GPU_NONE, parts.causes[part],
                                       balances[step->row][part], place};
        }
    }
    clear_leg(balances, early_leg);
    clear_leg(balances, late_leg);
    return delay;
}
