/* The table of loops, and one loop's iterations folded into one. */
#include "gpu/report/tables.h"

static double loop_cycles(const void *loops, size_t index)
{
    return (double)((const struct gpu_loop *)loops)[index].sums.cycles + 1;
}

/* The costliest, in the order of the code. A loop costs at least as much as those that it holds. */
void page_add_loops(const struct tables *tables)
{
    struct page *page = tables->page;
    const struct gpu_explanation *explanation = tables->explanation;
    size_t count, shown = 0;
    bool has_unknown = false;
    const uint32_t *order = page_rank(page, explanation->loops.count, loop_cycles, explanation->loops.items, &count);
    page_add(page, PAGE_HEADING, "Loops");
    if (count == 0) {
        page_add(page, PAGE_TEXT, "No wave ran a loop%s.",
                 explanation->summary.placed_records ? "" : " whose instructions are known");
        return;
    }
    uint32_t last = order[MIN(count, tables->top) - 1];
    int64_t least = explanation->loops.items[last].sums.cycles;
    page_table(page, "crrrrrrrrrrl",
               "Loop\tShare\tEntries\tIterations\tInstr.\tCycles\tMedian\t10%\t90%\tMFMA/wave\tMFMA/SIMD\tSource");
    for (uint32_t i = 0; i < explanation->loops.count; i++) {
        const struct gpu_loop *loop = &explanation->loops.items[i];
        if (loop->sums.cycles < least || (loop->sums.cycles == least && i > last))
            continue;
        bool has_matrix = loop->sums.matrix_instructions > 0;
        has_unknown |= loop->sums.unknown_matrix_instructions > 0;
        shown++;
        link_row(page_add(page, PAGE_ROW, "%*s%s%s\t%s\t%s\t%s\t%.1f\t%.1f\t%s\t%s\t%s\t%s\t%s\t%s",
                          2 * (int)(loop->depth - 1), "", page_address(page, explanation, loop->header),
                          i == explanation->main_loop ? " (main)" : "",
                          page_percent(page, ratio(loop->sums.cycles, explanation->total.cycles)),
                          page_number(page, loop->entries), page_number(page, loop->iterations),
                          ratio(loop->sums.instructions, loop->iterations), ratio(loop->sums.cycles, loop->iterations),
                          page_number(page, loop->spread.median), page_number(page, loop->spread.p10),
                          page_number(page, loop->spread.p90),
                          has_matrix ? page_percent(page, gpu_matrix_efficiency(loop, loop->sums.cycles)) : "",
                          has_matrix ? page_percent(page, gpu_matrix_efficiency(loop, loop->simd_cycles)) : "",
                          page_row_source(page, explanation, loop->header)),
                 explanation, loop->header, loop->typical, (double)loop->sums.cycles, 0);
    }
    page_rest(page, shown, count);
    page_add(page, PAGE_TEXT, "Instructions and cycles are per iteration.%s",
             has_unknown ? " An MFMA efficiency of \"-\" means a matrix opcode that is not in the table of cycles."
                         : "");
}

static void add_outliers(struct page *page, const struct gpu_explanation *explanation, const struct gpu_loop *loop)
{
    page_table(page, "lrrl", "Look at\tCycles\tOf median\tWhere");
    for (size_t i = 0; i <= 2 * (size_t)GPU_OUTLIERS; i++) {
        const struct gpu_loop_wave *wave =
            i > GPU_OUTLIERS && i - GPU_OUTLIERS <= loop->waves.count ? &loop->waves.items[i - GPU_OUTLIERS - 1] : NULL;
        struct gpu_place place = wave                ? wave->place
                                 : i == 0            ? loop->typical
                                 : i <= GPU_OUTLIERS ? loop->slowest[i - 1]
                                                     : (struct gpu_place){0};
        double cycles = wave ? ratio(wave->cycles, wave->iterations) : (double)place_cycles(place);
        bool is_outlier = gpu_is_outlier(cycles, (double)loop->spread.median);
        if (place_cycles(place) > 0 && (is_outlier || i <= 1 || i == GPU_OUTLIERS + 1))
            link_row(page_add(page, PAGE_ROW, "%s\t%.0f\t%.2f\t%s",
                              i == 0       ? "a typical iteration"
                              : wave       ? (is_outlier ? "an outlier wave" : "the slowest wave")
                              : is_outlier ? "an outlier iteration"
                                           : "the slowest iteration",
                              cycles, cycles / (double)MAX(loop->spread.median, 1),
                              page_place(page, explanation, place)),
                     explanation, GPU_NONE, place, cycles, 0);
    }
}

void page_iteration(struct page *page, const struct gpu_explanation *explanation, uint32_t index, size_t most_rows)
{
    const struct gpu_loop *loop = &explanation->loops.items[index];
    size_t count = 0, span = loop->last - loop->first + 1;
    page_add(page, PAGE_HEADING, "A typical iteration of the loop at %s",
             page_address(page, explanation, loop->header));
    add_outliers(page, explanation, loop);
    page_table(page, "rrrrrrccl", "Runs\tMedian\t10%\t90%\tMost\tExposed\tAddress\tInstruction\tSource");
    for (size_t i = 0; i < span; i++) {
        uint32_t at = loop->first + (uint32_t)((loop->header - loop->first + i) % span);
        const struct gpu_row *row = &explanation->rows.items[at];
        if (!gpu_loop_holds(explanation, index, at) || count++ >= most_rows)
            continue;
        struct page_block *added =
            page_add(page, PAGE_ROW, "%.2f\t%s\t%s\t%s\t%s\t%.1f\t%s", ratio(row->hits, loop->iterations),
                     page_number(page, row->spread.median), page_number(page, row->spread.p10),
                     page_number(page, row->spread.p90), page_number(page, row->spread.most),
                     ratio(row_total(row).exposed, row->hits), page_row_cells(page, explanation, at));
        link_row(added, explanation, at, row->worst, (double)row->spread.median, (double)row->spread.p90);
        added->low = (double)row->spread.p10;
    }
    page_rest(page, most_rows, count);
    page_add(page, PAGE_TEXT,
             "Runs are per iteration. Cycles are per run, with the gap before it; Exposed is their mean.");
}

void page_add_main_iteration(const struct tables *tables)
{
    if (tables->explanation->main_loop != GPU_NONE) {
        page_iteration(tables->page, tables->explanation, tables->explanation->main_loop, SIZE_MAX);
        return;
    }
    page_add(tables->page, PAGE_HEADING, "A typical iteration");
    page_add(tables->page, PAGE_TEXT, "No loop takes a tenth of wave time.");
}
