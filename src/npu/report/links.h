/* Where the blocks about NPU results lead in the viewer. Programs, layers and runs go by their places in the report,
 * which are the same each time that the results are read. */
#ifndef NPU_REPORT_LINKS_H
#define NPU_REPORT_LINKS_H

#include "family/page.h"

/* In place of a run. */
enum { AIE_TYPICAL_RUN = -1, AIE_SLOWEST_RUN = -2 };
/* In place of a layer. */
#define AIE_WHOLE_RUN UINT32_MAX

/* The link's `lane` is the program, its `item` the layer, and its `begin` the run. */
static inline struct page_link aie_link(size_t program, uint32_t layer, int64_t run)
{
    return (struct page_link){.subject = "NPU results", .item = layer, .lane = (uint32_t)program, .begin = run};
}

#endif
