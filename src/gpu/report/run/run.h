/* The reports on a run of many dispatches: by kernel and by rank, with what stands out. */
#ifndef GPU_REPORT_RUN_RUN_H
#define GPU_REPORT_RUN_RUN_H

#include "family/reports.h"
#include "gpu/analysis/survey/kernels.h"
#include "gpu/report/page.h"

/* Whether the request is for pages, and the trace has too many dispatches to give each its own. */
bool gpu_wants_overview(const tks_trace *trace, const struct report_request *request);

/* `info`, `stats --by kernel` and `explain` from an overview that has been read. `show` has TKS_GPU_SHOW_* bits. */
bool gpu_give_run_info(const struct gpu_overview *overview, const struct report_request *request,
                       struct report_sink *sink, tks_error *error);
bool gpu_give_kernels(struct gpu_overview *overview, const struct report_request *request, struct report_sink *sink,
                      tks_error *error);
bool gpu_give_run_explanation(struct gpu_overview *overview, const struct report_request *request, unsigned show,
                              struct report_sink *sink, tks_error *error);

/* The parts of those. `top` limits the rows. */
void page_run_heading(struct page *page, const struct gpu_overview *overview);
void page_kernel_table(struct page *page, const struct gpu_overview *overview, size_t top);
void page_rank_table(struct page *page, const struct gpu_overview *overview, size_t top);
/* With `explains`, it reads a slow dispatch and an ordinary one again, to say where the time went. */
bool page_run_summary(struct page *page, const struct gpu_overview *overview, const struct report_request *request,
                      bool explains, tks_error *error);

void write_kernels_json(struct out *out, const struct gpu_overview *overview);
void write_kernels_csv(struct out *out, const struct gpu_overview *overview);

static inline const tks_gpu_dispatch *overview_dispatch(const struct gpu_overview *overview, uint32_t index)
{
    return overview->survey.dispatches.items[index].dispatch;
}

static inline struct page_link link_to_dispatch(const tks_gpu_dispatch *dispatch)
{
    return (struct page_link){.subject = dispatch, .item = (uint32_t)dispatch->index};
}

#endif
