/* A diff's tables by cause, loop and phase. */
#include "gpu/analysis/costliest.h"
#include "gpu/report/diff_tables.h"

/* One cause in one part of the kernel, on both sides. */
struct cause_change {
    struct gpu_within within[SIDES];
    enum gpu_cause cause;
    double cycles[SIDES];
};

/* To the instruction that has the most cycles of it: in the timeline, or in the baseline if the cause is gone. */
static void lead_to_cause(struct page *page, struct page_block *block, const struct gpu_diff *diff,
                          const struct cause_change *change)
{
    enum gpu_side side = change->cycles[AFTER] > 0 ? AFTER : BEFORE;
    struct gpu_costliest costliest = gpu_costliest_within(diff->sides[side], change->cause, change->within[side]);
    /* It may lie in a function that the part calls. */
    if (place_cycles(costliest.place) == 0)
        costliest = gpu_costliest_of_cause(diff->sides[side], change->cause);
    if (side == AFTER && place_cycles(costliest.place) > 0)
        block->link = gpu_link_to(diff->sides[AFTER], costliest.row, costliest.place);
    else if (side == BEFORE && costliest.row != GPU_NONE && diff->sides[BEFORE]->rows.items[costliest.row].instruction)
        page_lead_to_baseline(page, block, costliest.row, 0);
    else
        block->section = "budget";
}

static double change_of_cause(const void *compared, size_t cause)
{
    const struct gpu_diff *diff = compared;
    return gpu_size_of_change(diff->causes[cause]);
}

const uint32_t *page_rank_causes(struct page *page, const struct gpu_diff *diff, size_t *count)
{
    return page_rank(page, CAUSE_COUNT, change_of_cause, diff, count);
}

void page_diff_causes(struct page *page, const struct gpu_diff *diff, size_t top)
{
    size_t count;
    const uint32_t *order = page_rank_causes(page, diff, &count);
    if (count == 0)
        return;
    page_add(page, PAGE_HEADING, "By cause, in cycles per %s", diff->per_iteration ? "iteration" : "wave");
    page_table(page, "rrrl", "Change\tBefore\tAfter\tCause");
    for (size_t i = 0; i < MIN(count, top); i++) {
        struct cause_change change = {.cause = order[i]};
        for (enum gpu_side side = 0; side < SIDES; side++) {
            uint32_t loop = diff->per_iteration ? diff->sides[side]->main_loop : GPU_NONE;
            change.within[side] = (struct gpu_within){.loop = loop, .phase = PHASE_COUNT};
            change.cycles[side] = diff->causes[change.cause][side];
        }
        lead_to_cause(page, page_add_change(page, change.cycles, gpu_causes[change.cause].label), diff, &change);
    }
    page_rest(page, top, count);
}

static const char *loop_cells(struct page *page, const struct gpu_explanation *explanation, uint32_t index)
{
    if (index >= explanation->loops.count)
        return "-\t\t";
    const struct gpu_loop *loop = &explanation->loops.items[index];
    return page_format(
        page, "%s%s\t%.1f x %.1f\t%s", page_address(page, explanation, loop->header),
        index == explanation->main_loop ? " (main)" : "", ratio(loop->iterations, (int64_t)explanation->waves.count),
        ratio(loop->sums.cycles, loop->iterations),
        loop->sums.matrix_instructions ? page_percent(page, gpu_matrix_efficiency(loop, loop->simd_cycles)) : "");
}

static double loop_pair_cycles(const void *compared, size_t index)
{
    const struct gpu_diff *diff = compared;
    double cycles = 1;
    for (enum gpu_side side = 0; side < SIDES; side++)
        if (diff->loops.items[index].loops[side] != GPU_NONE)
            cycles += (double)diff->sides[side]->loops.items[diff->loops.items[index].loops[side]].sums.cycles;
    return cycles;
}

static struct page_link link_to_loop(const struct gpu_explanation *explanation, const struct gpu_loop *loop)
{
    return gpu_link_to(explanation, loop->header, loop->typical);
}

static void add_loops(struct page *page, const struct gpu_diff *diff, size_t top)
{
    const struct gpu_explanation *before = diff->sides[BEFORE], *after = diff->sides[AFTER];
    size_t count;
    const uint32_t *order = page_rank(page, diff->loops.count, loop_pair_cycles, diff, &count);
    page_add(page, PAGE_HEADING, "By loop, as it ran");
    page_table(page, "crrcrr", "Before\tIterations x cycles\tMFMA/SIMD\tAfter\tIterations x cycles\tMFMA/SIMD");
    for (size_t i = 0; i < MIN(count, top); i++) {
        const uint32_t *loops = diff->loops.items[order[i]].loops;
        struct page_block *row = page_add(page, PAGE_ROW, "%s\t%s", loop_cells(page, before, loops[BEFORE]),
                                          loop_cells(page, after, loops[AFTER]));
        if (loops[AFTER] < after->loops.count)
            row->link = link_to_loop(after, &after->loops.items[loops[AFTER]]);
        else
            page_lead_to_baseline(page, row, before->loops.items[loops[BEFORE]].header, 0);
    }
    page_rest(page, top, count);
}

static uint32_t first_row_of_phase(const struct gpu_explanation *explanation, enum gpu_phase phase)
{
    for (uint32_t i = 0; i < explanation->rows.count; i++)
        if (explanation->rows.items[i].instruction && gpu_phase_of(&explanation->rows.items[i]) == phase)
            return i;
    return GPU_NONE;
}

static void add_phases(struct page *page, const struct gpu_diff *diff)
{
    const struct gpu_explanation *after = diff->sides[AFTER];
    page_add(page, PAGE_HEADING, "By phase, in cycles per wave");
    page_table(page, "rrrl", "Change\tBefore\tAfter\tPhase");
    for (enum gpu_phase phase = 0; phase < PHASE_COUNT; phase++) {
        double cycles[SIDES];
        for (enum gpu_side side = 0; side < SIDES; side++)
            cycles[side] = gpu_diff_per_wave(diff, side, diff->sides[side]->phases[phase].cycles);
        if (cycles[BEFORE] == 0 && cycles[AFTER] == 0)
            continue;
        struct page_block *row = page_add_change(page, cycles, gpu_phases[phase].label);
        if (cycles[AFTER] > 0)
            row->link = gpu_link_to(after, GPU_NONE, after->longest_of_phase[phase]);
        else
            page_lead_to_baseline(page, row, first_row_of_phase(diff->sides[BEFORE], phase), 0);
    }
}

typedef ARRAY(struct cause_change) cause_changes;

static bool list_phase_causes(const struct gpu_diff *diff, enum gpu_phase phase, cause_changes *changes)
{
    const struct gpu_within within = {.loop = GPU_NONE, .phase = phase};
    for (enum gpu_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        struct cause_change change = {.within = {within, within}, .cause = cause};
        for (enum gpu_side side = 0; side < SIDES; side++)
            change.cycles[side] = gpu_diff_per_wave(diff, side, diff->sides[side]->phases[phase].causes[cause]);
        if (gpu_size_of_change(change.cycles) > 0 && !ARRAY_PUSH(changes, change))
            return false;
    }
    return true;
}

struct own_causes {
    int64_t cycles[CAUSE_COUNT];
};

/* Of each loop, without the loops that it holds. NULL when memory runs out. */
static const struct own_causes *own_causes_of(struct page *page, const struct gpu_explanation *explanation)
{
    struct own_causes *own = arena_alloc(&page->arena, (explanation->loops.count + 1) * sizeof *own);
    for (size_t i = 0; own && i < explanation->loops.count; i++) {
        const struct gpu_loop *loop = &explanation->loops.items[i];
        for (enum gpu_cause cause = 0; cause < CAUSE_COUNT; cause++) {
            own[i].cycles[cause] += loop->sums.causes[cause];
            if (loop->parent != GPU_NONE)
                own[loop->parent].cycles[cause] -= loop->sums.causes[cause];
        }
    }
    return own;
}

static bool list_loop_causes(const struct gpu_diff *diff, const struct gpu_loop_pair *pair,
                             const struct own_causes *const own[SIDES], cause_changes *changes)
{
    for (enum gpu_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        struct cause_change change = {.cause = cause};
        for (enum gpu_side side = 0; side < SIDES; side++) {
            uint32_t loop = pair->loops[side];
            bool counts =
                loop != GPU_NONE && !gpu_row_in_main_loop(diff, side, diff->sides[side]->loops.items[loop].header);
            change.within[side] = (struct gpu_within){counts ? loop : GPU_NONE, PHASE_LOOP, .is_innermost = true};
            change.cycles[side] = counts ? gpu_diff_per_wave(diff, side, own[side][loop].cycles[cause]) : 0;
        }
        if (gpu_size_of_change(change.cycles) > 0 && !ARRAY_PUSH(changes, change))
            return false;
    }
    return true;
}

/* Of all parts but a main loop that is compared, which has a table of its own. */
static bool list_part_causes(struct page *page, const struct gpu_diff *diff, cause_changes *changes)
{
    const struct own_causes *const own[SIDES] = {own_causes_of(page, diff->sides[BEFORE]),
                                                 own_causes_of(page, diff->sides[AFTER])};
    bool ok = own[BEFORE] && own[AFTER];
    for (enum gpu_phase phase = 0; ok && phase < PHASE_COUNT; phase++)
        ok = phase == PHASE_LOOP || list_phase_causes(diff, phase, changes);
    for (size_t i = 0; ok && i < diff->loops.count; i++)
        ok = list_loop_causes(diff, &diff->loops.items[i], own, changes);
    return ok;
}

static double change_in_part(const void *changes, size_t index)
{
    return gpu_size_of_change(((const struct cause_change *)changes)[index].cycles);
}

static void add_part_cause(struct page *page, const struct gpu_diff *diff, const struct cause_change *change)
{
    bool is_gone = change->within[AFTER].loop == GPU_NONE && change->within[BEFORE].loop != GPU_NONE;
    enum gpu_side side = is_gone ? BEFORE : AFTER;
    const char *part = page_code_part(page, diff->sides[side], change->within[side].loop, change->within[side].phase);
    const char *cells = page_format(page, "%s%s\t%s", part, is_gone ? " (gone)" : "", gpu_causes[change->cause].label);
    lead_to_cause(page, page_add_change(page, change->cycles, cells), diff, change);
}

static void add_part_causes(struct page *page, const struct gpu_diff *diff, size_t top)
{
    cause_changes changes = {0};
    page->failed |= !list_part_causes(page, diff, &changes);
    size_t count;
    const uint32_t *order = page_rank(page, changes.count, change_in_part, changes.items, &count);
    if (count > 0) {
        page_add(page, PAGE_HEADING, "By part and cause%s, in cycles per wave",
                 diff->per_iteration ? " outside the main loop" : "");
        page_table(page, "rrrll", "Change\tBefore\tAfter\tPart\tCause");
    }
    for (size_t i = 0; changes.items && i < MIN(count, top); i++)
        add_part_cause(page, diff, &changes.items[order[i]]);
    page_rest(page, top, count);
    free(changes.items);
}

void page_diff_parts(struct page *page, const struct gpu_diff *diff, size_t top)
{
    if (diff->loops.count == 0)
        return;
    add_loops(page, diff, top);
    add_phases(page, diff);
    add_part_causes(page, diff, top);
}
