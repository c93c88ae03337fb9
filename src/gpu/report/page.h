/* How a page names a thread trace's instructions, waves and dispatches. */
#ifndef GPU_REPORT_PAGE_H
#define GPU_REPORT_PAGE_H

#include "family/page.h"
#include "gpu/analysis/explanation.h"
#include "text/layout.h"

/* The link to an instruction and a stretch of a wave. `row` may be GPU_NONE, and `place` empty. */
static inline struct page_link gpu_link_to(const struct gpu_explanation *explanation, uint32_t row,
                                           struct gpu_place place)
{
    return (struct page_link){explanation, row, place.wave, place.begin, place.end};
}

/* Texts that last as long as the page. A row may be GPU_NONE. */
const char *page_source(struct page *page, const tks_source_frame *source);
const char *page_address(struct page *page, const struct gpu_explanation *explanation, uint32_t row);
const char *page_instruction(struct page *page, const struct gpu_explanation *explanation, uint32_t row);
const char *page_row_source(struct page *page, const struct gpu_explanation *explanation, uint32_t row);
/* The three cells "Address", "Instruction" and "Source". */
const char *page_row_cells(struct page *page, const struct gpu_explanation *explanation, uint32_t row);
/* The same in one short line. */
const char *page_row_line(struct page *page, const struct gpu_explanation *explanation, uint32_t row);
/* "SE 0 CU 1 SIMD 2", or on RDNA with a WGP */
const char *page_simd(struct page *page, const struct gpu_explanation *explanation, const struct gpu_wave *wave);
const char *page_place(struct page *page, const struct gpu_explanation *explanation, struct gpu_place place);
/* "Dispatch 6: gemm" */
const char *page_dispatch(struct page *page, const tks_gpu_summary *summary);
/* "run/host, dispatch 6, process 4711, agent 26423" */
const char *page_origin(struct page *page, const struct gpu_explanation *explanation);
/* For a page that outlives the explanations that it was made from. */
void page_drop_links(struct page *page);
/* Adds the dispatch's title as a strong line of verbatim text, with the kernel's name cut to fit `width`; 0 is no
 * limit. */
void page_dispatch_line(struct page *page, const tks_gpu_summary *summary, size_t width);

#endif
