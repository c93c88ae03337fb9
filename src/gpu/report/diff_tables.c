#include "gpu/report/diff_tables.h"

#include <math.h>

/* Smaller changes print as 0.0. */
static const double least_change = 0.05;

double gpu_size_of_change(const double cycles[SIDES])
{
    double size = fabs(cycles[AFTER] - cycles[BEFORE]);
    return size >= least_change ? size : 0;
}

struct page_block *page_add_change(struct page *page, const double cycles[SIDES], const char *what)
{
    double change = cycles[AFTER] - cycles[BEFORE];
    struct page_block *row =
        page_add(page, PAGE_ROW, "%s\t%.1f\t%.1f\t%s", page_change(page, change), cycles[BEFORE], cycles[AFTER], what);
    row->bar = gpu_size_of_change(cycles);
    if (row->bar > 0)
        row->tone = change > 0 ? "worse" : "better";
    return row;
}

void page_lead_to_baseline(struct page *page, struct page_block *block, uint32_t row, size_t version)
{
    const char *of_row = row != GPU_NONE ? page_format(page, "row=%u", row) : "";
    const char *of_version = version > 0 ? page_format(page, "version=%zu", version) : "";
    block->section = page_format(page, "aligned?%s%s%s", of_row, *of_row && *of_version ? "&" : "", of_version);
}

const char *page_code_part(struct page *page, const struct gpu_explanation *explanation, uint32_t index,
                           enum gpu_phase phase)
{
    if (index == GPU_NONE)
        return phase == PHASE_LOOP ? "called from a loop" : gpu_phases[phase].label;
    const struct gpu_loop *loop = &explanation->loops.items[index];
    const char *kind = index == explanation->main_loop ? "main loop" : loop->depth > 1 ? "inner loop" : "loop";
    return page_format(page, "%s at %s", kind, page_address(page, explanation, loop->header));
}
