/* The tables of a diff, and what they share. */
#ifndef GPU_REPORT_DIFF_TABLES_H
#define GPU_REPORT_DIFF_TABLES_H

#include "gpu/report/report.h"

/* How large a change is; 0 if it prints as 0.0. */
double gpu_size_of_change(const double cycles[SIDES]);
/* A row of the cells "Change", "Before" and "After", followed by `what`. */
struct page_block *page_add_change(struct page *page, const double cycles[SIDES], const char *what);

/* Makes the block lead to a baseline's row in the viewer's section "Side by side", or without a row to that section.
 * Versions count from 1, and 0 is the last baseline. viewer/src/state/sideBySide.ts reads the section's key. */
void page_lead_to_baseline(struct page *page, struct page_block *block, uint32_t row, size_t version);

/* From diff_causes.c: by cause in the main loop or in whole waves; then by loop and phase, and by their causes. */
void page_diff_causes(struct page *page, const struct gpu_diff *diff, size_t top);
void page_diff_parts(struct page *page, const struct gpu_diff *diff, size_t top);
/* The causes whose change shows, the largest first. */
const uint32_t *page_rank_causes(struct page *page, const struct gpu_diff *diff, size_t *count);

/* From diff_code.c: by source line and by instruction, in the main loop or outside of it. */
void page_diff_code(struct page *page, const struct gpu_diff *diff, bool is_main_loop, size_t top);

#endif
