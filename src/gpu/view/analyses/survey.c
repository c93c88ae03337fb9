/* The viewer's table by kernel. */
#include "gpu/report/run/run.h"
#include "gpu/view/queries.h"

/* To say what bounds a kernel takes the analyses of a whole dispatch. */
enum { JUDGED_KERNELS = 20 };

static bool fill_from(struct page *page, struct gpu_overview *overview, tks_error *error)
{
    if (!gpu_judge_kernels(overview, JUDGED_KERNELS, error))
        return false;
    page_run_heading(page, overview);
    page_add(page, PAGE_TEXT, "A row opens the kernel's typical dispatch. Its times are in cycles.");
    page_kernel_table(page, overview, SIZE_MAX);
    if (!page_run_summary(page, overview, &(struct report_request){0}, true, error))
        return false;
    page_rank_table(page, overview, SIZE_MAX);
    return true;
}

static bool fill(tks_trace *trace, struct page *page, tks_error *error)
{
    struct gpu_overview overview;
    bool ok = gpu_overview_read(&overview, trace, error) && fill_from(page, &overview, error);
    gpu_overview_free(&overview);
    return ok;
}

const struct family_survey gpu_kernel_survey = {"Kernels", gpu_has_many_dispatches, fill};
