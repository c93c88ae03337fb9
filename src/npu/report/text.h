/* The parts of the report for people. Each aie_page_ function adds verbatim text to the page. */
#ifndef NPU_REPORT_TEXT_H
#define NPU_REPORT_TEXT_H

#include "family/page.h"
#include "tickscope/aie.h"

/* The sentences on a program's device, clock and stream width. */
const char *aie_assumptions_of(struct page *page, const tks_aie_program *program);

void aie_page_assumptions(struct page *page, const tks_aie_report *report);
void aie_page_runs(struct page *page, const tks_aie_report *report, bool only_faulty);
/* Where a program has more than `top` layers, only the longest are listed. */
void aie_page_layers(struct page *page, const tks_aie_report *report, size_t top);

#endif
