/* The heading of a run, and its tables of kernels and ranks. */
#include "gpu/read/dispatch_title.h"
#include "gpu/report/run/run.h"
#include "gpu/report/run/words.h"

#include <inttypes.h>

/* Only some dispatches may know their chip, or even its family. */
static const char *chip_of(const struct gpu_survey *survey)
{
    tks_gpu_summary shared = {.chip = "", .family = ""};
    for (size_t i = 0; i < survey->dispatches.count; i++) {
        const struct gpu_surveyed *each = &survey->dispatches.items[i];
        bool has_other_chip = shared.chip[0] && each->chip[0] && shared.chip != each->chip;
        bool has_other_family = shared.family[0] && each->family[0] && shared.family != each->family;
        if (has_other_chip || has_other_family)
            return "several chips";
        shared.chip = each->chip[0] ? each->chip : shared.chip;
        shared.family = each->family[0] ? each->family : shared.family;
    }
    return chip_label(&shared);
}

void page_run_heading(struct page *page, const struct gpu_overview *overview)
{
    const struct gpu_survey *survey = &overview->survey;
    const char *only_rank = overview->picked_ranks == 1 ? overview_dispatch(overview, 0)->rank_name : "";
    page_add(page, PAGE_TITLE, "%s%s of %s on %s", page_count(page, survey->dispatches.count, "dispatch", "dispatches"),
             overview->synthetic ? " (synthetic)" : "", page_count(page, overview->kernels.count, "kernel", "kernels"),
             only_rank[0] ? only_rank : page_count(page, overview->picked_ranks, "rank", "ranks"));
    if (overview->timed == 0)
        page_add(page, PAGE_TEXT, "%s; no dispatch has the starts and ends of all its waves, so no time is known",
                 chip_of(survey));
    else
        page_add(page, PAGE_TEXT, "%s, %s cycles in all; a dispatch counts with its longest traced engine",
                 chip_of(survey), page_number(page, overview->cycles));
}

static const char *outlier_cell(struct page *page, const struct gpu_overview *overview, uint32_t kernel)
{
    const struct gpu_outlier *rank = gpu_first_outlier(&overview->outliers.ranks, kernel);
    const struct gpu_outlier *slow = rank ? rank : gpu_first_outlier(&overview->outliers.dispatches, kernel);
    if (!slow)
        return "";
    return page_outlier_cell(page, 100 * (slow->factor - 1), overview_dispatch(overview, slow->subject), rank != NULL);
}

static const char *time_cells(struct page *page, const struct gpu_overview *overview, const struct gpu_kernel *kernel)
{
    if (kernel->timed == 0)
        return "\t\t";
    const char *range = "";
    if (kernel->timed > 1)
        range = page_format(page, "%s-%s", grouped(kernel->spread.p10).text, grouped(kernel->spread.p90).text);
    return page_format(page, "%s\t%s\t%s", page_percent(page, ratio(kernel->cycles, overview->cycles)),
                       page_number(page, kernel->spread.median), range);
}

void page_kernel_table(struct page *page, const struct gpu_overview *overview, size_t top)
{
    if (overview->kernels.count == 0)
        return;
    page_table(page, "rrrrrrlll", "Share\tMedian\t80% take\tDispatches\tRanks\tSizes\tBound by\tStands out\tKernel");
    for (uint32_t i = 0; i < MIN(overview->kernels.count, top); i++) {
        const struct gpu_kernel *kernel = &overview->kernels.items[i];
        const char *bound = kernel->bound_by ? kernel->bound_by : kernel->is_judged ? "not known" : "";
        struct page_block *row = page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s\t%s\t%s%s",
                                          time_cells(page, overview, kernel), grouped_count(kernel->dispatches).text,
                                          overview->picked_ranks > 1 ? page_number(page, (int64_t)kernel->ranks) : "",
                                          kernel->sizes > 0 ? page_number(page, (int64_t)kernel->sizes) : "", bound,
                                          outlier_cell(page, overview, i), page_kernel_name(page, kernel->name),
                                          kernel->has_others ? " and others" : "");
        row->bar = (double)kernel->cycles;
        if (kernel->typical != GPU_NONE)
            row->link = link_to_dispatch(overview_dispatch(overview, kernel->typical));
    }
    page_rest(page, top, overview->kernels.count);
}

void page_rank_table(struct page *page, const struct gpu_overview *overview, size_t top)
{
    if (overview->picked_ranks < 2)
        return;
    page_add(page, PAGE_HEADING, "Ranks");
    page_table(page, "rrrl", "Dispatches\tCycles\tGPU node\tRank");
    size_t shown = 0;
    for (size_t i = 0; i < overview->ranks.count && shown < top; i++) {
        const struct gpu_rank_totals *rank = &overview->ranks.items[i];
        if (!rank->first)
            continue;
        shown++;
        page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s", grouped_count(rank->dispatches).text,
                 rank->cycles > 0 ? page_number(page, rank->cycles) : "",
                 rank->gpu_node ? page_format(page, "%" PRIu64, rank->gpu_node) : "", rank->first->rank_name)
            ->link = link_to_dispatch(rank->first);
    }
    page_rest(page, top, overview->picked_ranks);
}
