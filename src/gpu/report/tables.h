/* What the files with the tables of `explain --show` share. */
#ifndef GPU_REPORT_TABLES_H
#define GPU_REPORT_TABLES_H

#include "gpu/report/report.h"

struct tables {
    struct page *page;
    const struct gpu_explanation *explanation;
    size_t top;
};

static inline void link_row(struct page_block *block, const struct gpu_explanation *explanation, uint32_t row,
                            struct gpu_place place, double bar, double high)
{
    block->link = gpu_link_to(explanation, row, place);
    block->bar = bar;
    block->high = high;
}

/* Exposed cycles decide, and all cycles break ties. */
static inline double weight_of(struct gpu_tally tally)
{
    return (double)tally.exposed + ratio(tally.cycles, tally.cycles + 1);
}

void page_add_loops(const struct tables *tables);
void page_add_main_iteration(const struct tables *tables);
void page_add_barriers(const struct tables *tables);
void page_add_occupancy(const struct tables *tables);
void page_add_bounds(const struct tables *tables);
void page_add_counters(const struct tables *tables);
void page_add_markers(const struct tables *tables);

#endif
