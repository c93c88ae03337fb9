#include "gpu/analysis/run.h"

const uint8_t gpu_stall_causes[KIND_COUNT] = {
    [KIND_MATRIX] = CAUSE_STALL_MATRIX,
    [KIND_VECTOR] = CAUSE_STALL_VECTOR,
    [KIND_MEMORY] = CAUSE_STALL_MEMORY,
    [KIND_LDS] = CAUSE_STALL_LDS,
    [KIND_SCALAR] = CAUSE_STALL_SCALAR,
    [KIND_BRANCH] = CAUSE_STALL_SCALAR,
    [KIND_WAIT] = CAUSE_WAIT_OTHER,
    [KIND_BARRIER] = CAUSE_BARRIER,
    [KIND_NOP] = CAUSE_NOP,
    [KIND_SLEEP] = CAUSE_SLEEP,
    [KIND_END] = CAUSE_EXIT,
    [KIND_CONTROL] = CAUSE_STALL_SCALAR,
    [KIND_UNKNOWN] = CAUSE_WAIT_OTHER,
};

const uint8_t gpu_issue_causes[KIND_COUNT] = {
    [KIND_MATRIX] = CAUSE_ISSUE_MATRIX,
    [KIND_VECTOR] = CAUSE_ISSUE_VECTOR,
    [KIND_MEMORY] = CAUSE_ISSUE_MEMORY,
    [KIND_LDS] = CAUSE_ISSUE_MEMORY,
    [KIND_SCALAR] = CAUSE_ISSUE_SCALAR,
    [KIND_BRANCH] = CAUSE_ISSUE_SCALAR,
    [KIND_WAIT] = CAUSE_ISSUE_SCALAR,
    [KIND_BARRIER] = CAUSE_BARRIER,
    [KIND_NOP] = CAUSE_NOP,
    [KIND_SLEEP] = CAUSE_SLEEP,
    [KIND_END] = CAUSE_EXIT,
    [KIND_CONTROL] = CAUSE_ISSUE_SCALAR,
    [KIND_UNKNOWN] = CAUSE_WAIT_OTHER,
};

static void charge_to_bubble(struct gpu_explanation *explanation, const struct gpu_wave *wave,
                             const struct gpu_step *step, const struct gpu_parts *parts, enum gpu_part_name part,
                             int64_t cycles)
{
    struct gpu_link *link = part == PART_STALL ? step_link(explanation, step) : NULL;
    if (link)
        link->bubble += cycles;
    struct gpu_row *row = &explanation->rows.items[step->row];
    row->cost.bubble += cycles;
    struct gpu_place execution = {(uint32_t)(wave - explanation->waves.items), parts->times[PART_GAP],
                                  parts->times[PART_COUNT]};
    keep_worse_bubble(&row->cost.worst_bubble, cycles, execution);
}

void gpu_activity_of(struct gpu_explanation *explanation, const struct gpu_wave *wave, const struct gpu_step *step,
                     int64_t since, int64_t until, bool is_bubble, struct gpu_activity *activity)
{
    uint32_t longest_cycles[CAUSE_COUNT] = {0};
    const struct gpu_step *longest[CAUSE_COUNT] = {0};
    *activity = (struct gpu_activity){.cause = CAUSE_LAUNCH, .row = GPU_NONE, .producer = GPU_NONE};
    activity->causes[CAUSE_LAUNCH] = MAX(MIN(wave->steps->tried, until) - since, 0);
    for (;; step--) {
        struct gpu_parts parts = step_parts(explanation, wave, step);
        for (enum gpu_part_name part = 0; part < PART_COUNT; part++) {
            int64_t cycles = MIN(parts.times[part + 1], until) - MAX(parts.times[part], since);
            uint8_t cause = parts.causes[part];
            if (cycles <= 0)
                continue;
            activity->causes[cause] += cycles;
            if (activity->causes[cause] > activity->causes[activity->cause])
                activity->cause = cause;
            if (cycles >= longest_cycles[cause]) {
                longest_cycles[cause] = (uint32_t)MIN(cycles, UINT32_MAX);
                longest[cause] = step;
            }
            if (is_bubble)
                charge_to_bubble(explanation, wave, step, &parts, part, cycles);
        }
        if (step == wave->steps || parts.times[0] <= since)
            break;
    }
    step = longest[activity->cause];
    if (step) {
        const struct gpu_link *link = step_link(explanation, step);
        activity->row = step->row;
        activity->producer = link && link->cause == activity->cause ? link->producer : GPU_NONE;
    }
}

size_t gpu_cu_end(const struct gpu_explanation *explanation, size_t first)
{
    const struct gpu_wave *waves = explanation->waves.items;
    size_t end = first + 1;
    while (end < explanation->waves.count && waves[end].engine == waves[first].engine &&
           waves[end].cu == waves[first].cu)
        end++;
    return end;
}

size_t gpu_simd_end(const struct gpu_explanation *explanation, size_t first)
{
    size_t end = first + 1, cu_end = gpu_cu_end(explanation, first);
    while (end < cu_end && explanation->waves.items[end].simd == explanation->waves.items[first].simd)
        end++;
    return end;
}
