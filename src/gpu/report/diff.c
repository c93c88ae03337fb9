/* A diff, for people. */
#include "base/text.h"
#include "gpu/report/report.h"

#include <math.h>

/* Smaller changes print as 0.0. */
static const double least_change = 0.05;

static double size_of_change(double before, double after)
{
    return fabs(after - before) >= least_change ? fabs(after - before) : 0;
}

static struct page_block *add_change(struct page *page, const double cycles[SIDES], const char *what)
{
    double change = cycles[AFTER] - cycles[BEFORE];
    struct page_block *row =
        page_add(page, PAGE_ROW, "%+.1f\t%.1f\t%.1f\t%s", change, cycles[BEFORE], cycles[AFTER], what);
    row->tone = change > 0 ? "worse" : "better";
    row->bar = fabs(change);
    return row;
}

static struct page_link link_after(const struct gpu_diff *diff, uint32_t row)
{
    const struct gpu_explanation *after = diff->sides[AFTER];
    return row != GPU_NONE ? gpu_link_to(after, row, after->rows.items[row].worst) : (struct page_link){0};
}

const struct gpu_name gpu_verdicts[] = {
    [VERDICT_SAME] = {"same", NULL}, [VERDICT_FASTER] = {"faster", "better"}, [VERDICT_SLOWER] = {"slower", "worse"}};

static void add_headline(struct page *page, const struct gpu_diff *diff, enum page_kind kind)
{
    const struct gpu_time_change *time = &diff->time;
    enum gpu_verdict verdict = gpu_diff_verdict(diff);
    const char *noise = isnan(time->noise) ? "" : page_format(page, "; the noise is %.1f%%", time->noise);
    if (diff->is_one_dispatch)
        page_add(page, kind, "No change: both sides are the same dispatch");
    else if (verdict == VERDICT_SAME)
        page_add(page, kind, "No change beyond the noise: %+.1f%%%s", time->change, noise);
    else
        page_add(page, kind, "%.1f%% %s%s", fabs(time->change), gpu_verdicts[verdict].key, noise)->tone =
            gpu_verdicts[verdict].label;
}

static void add_time(struct page *page, const struct gpu_diff *diff)
{
    const struct gpu_time_change *time = &diff->time;
    add_headline(page, diff, PAGE_FINDING);
    if (time->measure == MEASURE_ELAPSED)
        page_add(page, PAGE_TEXT, "The dispatch took %s cycles before and %s after, on the longest traced engine.",
                 page_number(page, time->elapsed[BEFORE]), page_number(page, time->elapsed[AFTER]));
    else
        page_add(page, PAGE_TEXT,
                 "A traced SIMD finished %s every %.1f cycles before and every %.1f after, for the same work.",
                 diff->per_iteration ? "an iteration" : "a wave", time->cycles[BEFORE], time->cycles[AFTER]);
}

static void add_verdict(struct page *page, const struct gpu_diff *diff)
{
    add_time(page, diff);
    for (size_t i = 0; i < diff->notes.count; i++)
        page_add(page, PAGE_TEXT, "%s", diff->notes.items[i]);
    const char *noise = isnan(diff->noise) ? "" : page_format(page, ", with a noise of %.1f%%", diff->noise);
    page_add(page, PAGE_TEXT,
             "Cycles per %s on the traced CUs: %.1f before and %.1f after%s. That is %+.1f%%%s, from %s and %s %s.",
             diff->per_iteration ? "iteration of the main loop" : "wave", diff->cycles[BEFORE], diff->cycles[AFTER],
             diff->work != 1
                 ? page_format(page, " for the same work (%.1f as it ran)", diff->cycles[AFTER] * diff->work)
                 : "",
             diff->change, noise, page_number(page, diff->samples[BEFORE]), page_number(page, diff->samples[AFTER]),
             diff->per_iteration ? "iterations" : "waves");
    size_t added = 0, removed = 0, moved = 0;
    for (size_t i = 0; i < diff->pairs.count; i++) {
        added += diff->pairs.items[i].rows[BEFORE] == GPU_NONE;
        removed += diff->pairs.items[i].rows[AFTER] == GPU_NONE;
        moved += diff->pairs.items[i].moved && diff->pairs.items[i].rows[BEFORE] != GPU_NONE;
    }
    if (!isnan(diff->similarity))
        page_add(page, PAGE_TEXT, "Executed instructions: %zu stay, %zu moved, %zu are new and %zu are gone.",
                 diff->pairs.count - added - removed - moved, moved, added, removed);
}

static double cause_change(const void *compared, size_t cause)
{
    const struct gpu_diff *diff = compared;
    return size_of_change(diff->causes[cause][BEFORE], diff->causes[cause][AFTER]);
}

static void add_causes(struct page *page, const struct gpu_diff *diff, size_t top)
{
    size_t count;
    const uint32_t *order = page_rank(page, CAUSE_COUNT, cause_change, diff, &count);
    if (count == 0)
        return;
    page_add(page, PAGE_HEADING, "By cause, in cycles per %s", diff->per_iteration ? "iteration" : "wave");
    page_table(page, "rrrl", "Change\tBefore\tAfter\tCause");
    for (size_t i = 0; i < MIN(count, top); i++)
        add_change(page, diff->causes[order[i]], gpu_causes[order[i]].label);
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

static void add_loops(struct page *page, const struct gpu_diff *diff, size_t top)
{
    size_t count;
    const uint32_t *order = page_rank(page, diff->loops.count, loop_pair_cycles, diff, &count);
    if (count == 0)
        return;
    page_add(page, PAGE_HEADING, "By loop, as it ran");
    page_table(page, "crrcrr", "Before\tIterations x cycles\tMFMA/SIMD\tAfter\tIterations x cycles\tMFMA/SIMD");
    for (size_t i = 0; i < MIN(count, top); i++) {
        const uint32_t *loops = diff->loops.items[order[i]].loops;
        const struct gpu_explanation *after = diff->sides[AFTER];
        struct page_block *row =
            page_add(page, PAGE_ROW, "%s\t%s", loop_cells(page, diff->sides[BEFORE], loops[BEFORE]),
                     loop_cells(page, after, loops[AFTER]));
        if (loops[AFTER] < after->loops.count)
            row->link =
                gpu_link_to(after, after->loops.items[loops[AFTER]].header, after->loops.items[loops[AFTER]].typical);
    }
    page_rest(page, top, count);
    page_add(page, PAGE_HEADING, "By phase, in cycles per wave");
    page_table(page, "rrrl", "Change\tBefore\tAfter\tPhase");
    for (size_t phase = 0; phase < PHASE_COUNT; phase++) {
        double cycles[SIDES];
        for (enum gpu_side side = 0; side < SIDES; side++)
            cycles[side] = ratio(diff->sides[side]->phases[phase].cycles, (int64_t)diff->sides[side]->waves.count);
        if (cycles[BEFORE] > 0 || cycles[AFTER] > 0)
            add_change(page, cycles, gpu_phases[phase].label);
    }
}

/* The main loop, or all that is outside of it. */
struct scope {
    const struct gpu_diff *diff;
    bool is_main_loop;
};

static double line_change(const void *scoped, size_t index)
{
    const struct scope *scope = scoped;
    const struct gpu_line_change *line = &scope->diff->lines.items[index];
    return line->in_main_loop == scope->is_main_loop ? size_of_change(line->cycles[BEFORE], line->cycles[AFTER]) : 0;
}

static double pair_change(const void *scoped, size_t index)
{
    const struct scope *scope = scoped;
    const struct gpu_pair *pair = &scope->diff->pairs.items[index];
    return gpu_pair_in_main_loop(scope->diff, pair) != scope->is_main_loop
               ? 0
               : size_of_change(gpu_diff_cycles(scope->diff, BEFORE, pair->rows[BEFORE]),
                                gpu_diff_cycles(scope->diff, AFTER, pair->rows[AFTER]));
}

static void add_code(struct page *page, const struct scope *scope, size_t top)
{
    const struct gpu_diff *diff = scope->diff;
    const char *where = scope->is_main_loop   ? " of the main loop, in cycles per iteration"
                        : diff->per_iteration ? " outside the main loop, in cycles per wave"
                                              : ", in cycles per wave";
    size_t count;
    const uint32_t *order = page_rank(page, diff->lines.count, line_change, scope, &count);
    if (count > 0) {
        page_add(page, PAGE_HEADING, "By source line%s", where);
        page_table(page, "rrrl", "Change\tBefore\tAfter\tSource");
    }
    for (size_t i = 0; i < MIN(count, top); i++)
        add_change(page, diff->lines.items[order[i]].cycles, page_source(page, diff->lines.items[order[i]].source));
    page_rest(page, top, count);
    order = page_rank(page, diff->pairs.count, pair_change, scope, &count);
    if (count > 0) {
        page_add(page, PAGE_HEADING, "By instruction%s", where);
        page_table(page, "rrrcccl", "Change\tBefore\tAfter\tWas at\tIs at\tInstruction\tSource");
    }
    for (size_t i = 0; i < MIN(count, top); i++) {
        const uint32_t *rows = diff->pairs.items[order[i]].rows;
        enum gpu_side side = rows[AFTER] != GPU_NONE ? AFTER : BEFORE;
        double cycles[] = {gpu_diff_cycles(diff, BEFORE, rows[BEFORE]), gpu_diff_cycles(diff, AFTER, rows[AFTER])};
        add_change(page, cycles,
                   page_format(page, "%s\t%s\t%s\t%s",
                               rows[BEFORE] != GPU_NONE ? page_address(page, diff->sides[BEFORE], rows[BEFORE]) : "new",
                               side == AFTER ? page_address(page, diff->sides[AFTER], rows[AFTER]) : "gone",
                               page_instruction(page, diff->sides[side], rows[side]),
                               page_row_source(page, diff->sides[side], rows[side])))
            ->link = link_after(diff, rows[AFTER]);
    }
    page_rest(page, top, count);
}

void page_diff(struct page *page, const struct gpu_diff *diff, size_t top)
{
    top = top ? top : GPU_DEFAULT_ROWS;
    page_add(page, PAGE_TITLE, "%s", page_dispatch(page, &diff->sides[AFTER]->summary));
    const struct gpu_explanation *before = diff->sides[BEFORE], *after = diff->sides[AFTER];
    page_add(page, PAGE_TEXT, "Before: %s", page_origin(page, before));
    if (!text_equal(gpu_kernel_of(before), gpu_kernel_of(after)))
        page_add(page, PAGE_CODE, "        %s", gpu_kernel_of(before));
    page_add(page, PAGE_TEXT, "After:  %s", page_origin(page, after));
    if (diff->why_not) {
        page_add(page, PAGE_TEXT, "%s", diff->why_not);
        return;
    }
    add_verdict(page, diff);
    add_causes(page, diff, top);
    add_loops(page, diff, top);
    if (isnan(diff->similarity))
        return;
    if (diff->per_iteration)
        add_code(page, &(struct scope){diff, true}, top);
    add_code(page, &(struct scope){diff, false}, diff->per_iteration ? MAX(top / 2, 1) : top);
}

void page_brief_diff(struct page *page, const struct gpu_diff *diff)
{
    page_add(page, PAGE_TITLE, "%s", page_dispatch(page, &diff->sides[AFTER]->summary));
    if (diff->why_not) {
        page_add(page, PAGE_TEXT, "%s", diff->why_not);
        return;
    }
    add_headline(page, diff, PAGE_TEXT);
    size_t count;
    const uint32_t *order = page_rank(page, CAUSE_COUNT, cause_change, diff, &count);
    if (count == 0 || gpu_diff_verdict(diff) == VERDICT_SAME)
        return;
    const double *cycles = diff->causes[order[0]];
    page_add(page, PAGE_TEXT, "Cycles per %s spent %s changed most: from %.1f to %.1f.",
             diff->per_iteration ? "iteration" : "wave", gpu_causes[order[0]].label, cycles[BEFORE], cycles[AFTER]);
}

void page_aligned(struct page *page, const struct gpu_diff *diff, size_t most_rows)
{
    size_t count = 0;
    page_add(page, PAGE_HEADING, "%s side by side, in cycles per %s",
             diff->per_iteration ? "The main loops" : "The kernels", diff->per_iteration ? "iteration" : "wave");
    page_table(page, "rrrccccl", "Change\tBefore\tAfter\tWas at\tBefore\tIs at\tAfter\t");
    for (size_t i = 0; i < diff->pairs.count; i++) {
        const uint32_t *rows = diff->pairs.items[i].rows;
        if (gpu_pair_in_main_loop(diff, &diff->pairs.items[i]) != diff->per_iteration || count++ >= most_rows)
            continue;
        const char *cells[SIDES];
        double cycles[SIDES];
        for (enum gpu_side side = 0; side < SIDES; side++) {
            cycles[side] = gpu_diff_cycles(diff, side, rows[side]);
            cells[side] = page_format(page, "%s\t%s", page_address(page, diff->sides[side], rows[side]),
                                      page_instruction(page, diff->sides[side], rows[side]));
        }
        const char *fate = rows[BEFORE] == GPU_NONE     ? "new"
                           : rows[AFTER] == GPU_NONE    ? "gone"
                           : diff->pairs.items[i].moved ? "moved"
                                                        : "";
        add_change(page, cycles, page_format(page, "%s\t%s\t%s", cells[BEFORE], cells[AFTER], fate))->link =
            link_after(diff, rows[AFTER]);
    }
    page_rest(page, most_rows, count);
}
