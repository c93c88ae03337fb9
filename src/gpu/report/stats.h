/* A table of `stats`, as a page and as CSV. */
#ifndef GPU_REPORT_STATS_H
#define GPU_REPORT_STATS_H

#include "family/page.h"
#include "tickscope/gpu_stats.h"

struct stats_layout {
    tks_gpu_grouping by;
    size_t top;     /* the rows with the most latency */
    size_t width;   /* of a line; 0 if that is not known */
    bool with_path; /* the dispatch's number does not tell it from another */
};

void page_stats(struct page *page, const tks_gpu_stats_table *table, struct stats_layout layout);
/* False when memory runs out. */
bool write_stats_csv(struct out *out, const tks_gpu_stats_table *table, tks_gpu_grouping by);

#endif
