/* A diff, for people. */
#include "base/text.h"
#include "gpu/report/diff_tables.h"

#include <math.h>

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
        page_add(page, kind, "No change beyond the noise: %s%%%s", page_change(page, time->change), noise);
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

static void add_cycles(struct page *page, const struct gpu_diff *diff)
{
    const char *unit = diff->per_iteration ? "iteration" : "wave";
    const char *noise = isnan(diff->noise) ? "" : page_format(page, ", with a noise of %.1f%%", diff->noise);
    const char *as_it_ran = "";
    if (diff->work != 1)
        as_it_ran = page_format(page, " for the same work (%.1f as it ran)", diff->cycles[AFTER] * diff->work);
    struct page_block *line = page_add(
        page, PAGE_TEXT,
        "Cycles per %s%s on the traced CUs: %.1f before and %.1f after%s. That is %s%%%s, from %s and %s %s%s.", unit,
        diff->per_iteration ? " of the main loop" : "", diff->cycles[BEFORE], diff->cycles[AFTER], as_it_ran,
        page_change(page, diff->change), noise, page_number(page, diff->samples[BEFORE]),
        page_number(page, diff->samples[AFTER]), unit, diff->samples[AFTER] == 1 ? "" : "s");
    if (diff->per_iteration) {
        const struct gpu_loop *loop = gpu_diff_loop(diff, AFTER);
        line->link = gpu_link_to(diff->sides[AFTER], loop->header, loop->typical);
    } else {
        line->section = "budget";
    }
}

static void add_fates(struct page *page, const struct gpu_diff *diff)
{
    size_t added = 0, removed = 0, moved = 0;
    for (size_t i = 0; i < diff->pairs.count; i++) {
        added += diff->pairs.items[i].rows[BEFORE] == GPU_NONE;
        removed += diff->pairs.items[i].rows[AFTER] == GPU_NONE;
        moved += diff->pairs.items[i].moved && diff->pairs.items[i].rows[BEFORE] != GPU_NONE;
    }
    size_t staying = diff->pairs.count - added - removed - moved;
    struct page_block *line = page_add(
        page, PAGE_TEXT, "Executed instructions: %zu %s, %zu moved, %zu %s new and %zu %s gone.", staying,
        staying == 1 ? "stays" : "stay", moved, added, added == 1 ? "is" : "are", removed, removed == 1 ? "is" : "are");
    page_lead_to_baseline(page, line, GPU_NONE, 0);
}

static void add_verdict(struct page *page, const struct gpu_diff *diff)
{
    add_time(page, diff);
    for (size_t i = 0; i < diff->notes.count; i++)
        page_add(page, PAGE_TEXT, "%s", diff->notes.items[i]);
    add_cycles(page, diff);
    if (!isnan(diff->similarity))
        add_fates(page, diff);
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
    page_diff_causes(page, diff, top);
    page_diff_parts(page, diff, top);
    if (isnan(diff->similarity))
        return;
    if (diff->per_iteration)
        page_diff_code(page, diff, true, top);
    page_diff_code(page, diff, false, diff->per_iteration ? MAX(top / 2, 1) : top);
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
    const uint32_t *order = page_rank_causes(page, diff, &count);
    if (count == 0 || gpu_diff_verdict(diff) == VERDICT_SAME)
        return;
    const double *cycles = diff->causes[order[0]];
    page_add(page, PAGE_TEXT, "Cycles per %s spent %s changed most: from %.1f to %.1f.",
             diff->per_iteration ? "iteration" : "wave", gpu_causes[order[0]].label, cycles[BEFORE], cycles[AFTER]);
}
