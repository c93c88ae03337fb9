/* How the reports on a run name its parts. The texts last as long as the page. */
#ifndef GPU_REPORT_RUN_WORDS_H
#define GPU_REPORT_RUN_WORDS_H

#include "family/reports.h"
#include "gpu/analysis/survey/outliers.h"

/* A summary names at most so many ranks, and as many dispatches. */
enum { RUN_MAX_NAMED = 3 };

/* Cut to the width of a table or a sentence. */
const char *page_kernel_name(struct page *page, const char *name);
/* "dispatch 6 on process 4711 agent 26423", or in a trace of one rank "dispatch 6". */
const char *page_dispatch_on_rank(struct page *page, const tks_gpu_dispatch *dispatch);
/* The flags, or for the MCP server the arguments, that pick this dispatch. */
const char *page_pick(struct page *page, const tks_trace *trace, const tks_gpu_dispatch *dispatch,
                      const struct report_request *request);
/* "+30% process 4711 agent 26423" for the dispatch's rank, or the same for the dispatch itself. */
const char *page_outlier_cell(struct page *page, double percent, const tks_gpu_dispatch *dispatch, bool is_rank);

/* The largest outlier of each rank that has one, up to RUN_MAX_NAMED. One of the whole run goes before those of single
 * kernels. Returns how many ranks have one in all. */
size_t list_slow_ranks(const struct gpu_outliers *outliers, const struct gpu_outlier *named[RUN_MAX_NAMED]);

#endif
