#include "gpu/report/run/run.h"

#include "gpu/report/report.h"

enum { LISTED_KERNELS = 20, LISTED_RANKS = 16 };
/* So that the explanation of a run fits on two screens. */
enum { FINDINGS_OF_EACH_KERNEL = 2, FINDINGS_OF_ONLY_KERNEL = 2 };

bool gpu_wants_overview(const tks_trace *trace, const struct report_request *request)
{
    return request->format == REPORT_PAGES && !request->wants_each && gpu_has_many_dispatches(trace);
}

static size_t top_or(const struct report_request *request, size_t otherwise)
{
    return request->top ? request->top : otherwise;
}

/* Hands over the page, or frees it if it could not be filled. */
static bool give_if_filled(bool is_filled, struct page *page, struct report_sink *sink, tks_error *error)
{
    if (is_filled)
        return report_give_page(sink, page, error);
    page_free(page);
    return false;
}

bool gpu_give_run_info(const struct gpu_overview *overview, const struct report_request *request,
                       struct report_sink *sink, tks_error *error)
{
    struct page page = {0};
    page_run_heading(&page, overview);
    page_kernel_table(&page, overview, top_or(request, LISTED_KERNELS));
    page_rank_table(&page, overview, top_or(request, LISTED_RANKS));
    return give_if_filled(page_run_summary(&page, overview, request, false, error), &page, sink, error);
}

bool gpu_give_kernels(struct gpu_overview *overview, const struct report_request *request, struct report_sink *sink,
                      tks_error *error)
{
    size_t top = request->format == REPORT_PAGES ? top_or(request, LISTED_KERNELS) : SIZE_MAX;
    if (!gpu_judge_kernels(overview, top, error))
        return false;
    if (request->format != REPORT_PAGES) {
        (request->format == REPORT_JSON ? write_kernels_json : write_kernels_csv)(sink->out, overview);
        return out_flush(sink->out) || fail_stopped(error);
    }
    struct page page = {0};
    page_run_heading(&page, overview);
    page_kernel_table(&page, overview, top);
    return give_if_filled(page_run_summary(&page, overview, request, true, error), &page, sink, error);
}

static void add_brief_explanation(struct page *page, const struct gpu_explanation *explanation)
{
    page_add(page, PAGE_TITLE, "%s", page_dispatch(page, &explanation->summary));
    page_verdict(page, explanation, PAGE_TEXT);
    for (size_t i = 0; i < MIN(explanation->findings.count, FINDINGS_OF_EACH_KERNEL); i++) {
        const struct gpu_finding *finding = &explanation->findings.items[i];
        if (finding->severity == SEVERITY_LOW)
            break;
        const char *gain =
            finding->fix ? page_format(page, "; a fix can save at most %s", page_percent(page, finding->gain)) : "";
        page_add(page, PAGE_CODE, "%zu. %s (%s)%s", i + 1, finding->title, gpu_severities[finding->severity], gain);
    }
}

/* The explanations come after the table, which needs their verdicts. So they wait as text, and not whole. */
static bool add_explanations(struct page *page, struct gpu_overview *overview, const struct report_request *request,
                             unsigned show, tks_error *error)
{
    bool is_full = overview->kernels.count == 1 || show != 0;
    for (size_t i = 0; i < MIN(overview->kernels.count, top_or(request, GPU_DEFAULT_ROWS)); i++) {
        struct gpu_explanation *explanation;
        if (!gpu_explain_kernel(overview, i, &explanation, error))
            return false;
        if (explanation && is_full)
            page_explanation(page, explanation, show, top_or(request, FINDINGS_OF_ONLY_KERNEL), request->top);
        else if (explanation)
            add_brief_explanation(page, explanation);
        gpu_explanation_free(explanation);
    }
    page_drop_links(page);
    return true;
}

bool gpu_give_run_explanation(struct gpu_overview *overview, const struct report_request *request, unsigned show,
                              struct report_sink *sink, tks_error *error)
{
    struct page table = {0}, rest = {0};
    bool ok = add_explanations(&rest, overview, request, show, error);
    page_run_heading(&table, overview);
    page_kernel_table(&table, overview, top_or(request, GPU_DEFAULT_ROWS));
    if (rest.blocks.count > 0)
        page_add(&table, PAGE_TEXT, "Below, each kernel is explained by its typical dispatch.");
    ok = ok && page_run_summary(&rest, overview, request, true, error);
    ok = give_if_filled(ok, &table, sink, error);
    return give_if_filled(ok, &rest, sink, error);
}
