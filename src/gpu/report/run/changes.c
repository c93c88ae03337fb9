#include "gpu/report/run/changes.h"

#include "base/text.h"
#include "gpu/report/report.h"
#include "gpu/report/run/words.h"

#include <math.h>

enum { ROWS_OF_ONLY_KERNEL = 5 };

struct writer {
    struct page page;
    const struct gpu_series *series;
    const struct gpu_changes *changes;
    const struct report_request *request;
    tks_error *error;
};

static const tks_gpu_dispatch *dispatch_of(const struct writer *writer, const struct gpu_change *change)
{
    return gpu_series_newest(writer->series)->items[change->candidate].dispatch;
}

static const struct gpu_change *subject_of(const struct writer *writer, const struct gpu_outlier *outlier)
{
    return &writer->changes->pairs.items[outlier->subject];
}

/* Kernels that changed come first, by how many cycles; then the others, by their time. */
static double weight_of(const void *kernels, size_t index)
{
    const struct gpu_kernel_change *kernel = (const struct gpu_kernel_change *)kernels + index;
    return kernel->changed_cycles > 0 ? 2 + kernel->changed_cycles : 2 - 1 / (1 + log1p(kernel->cycles));
}

static void add_heading(struct writer *writer)
{
    struct page *page = &writer->page;
    const struct gpu_changes *changes = writer->changes;
    bool synthetic = false;
    for (const struct gpu_roster *roster = writer->series->rosters;
         roster != writer->series->rosters + writer->series->count; roster++)
        for (size_t i = 0; i < roster->candidates.count; i++)
            synthetic |= roster->candidates.items[i].dispatch->synthetic;
    page_add(page, PAGE_TITLE, "%s of dispatches%s, of %s", page_count(page, changes->pairs.count, "pair", "pairs"),
             synthetic ? " (synthetic)" : "", page_count(page, changes->kernels.count, "kernel", "kernels"));
    page_add(page, PAGE_TEXT, "Change is that of the time of the median pair%s.",
             writer->series->count > SIDES ? ", from the first version to the last" : "");
}

/* The pair that tells most about a kernel, where that is not its median one. NULL otherwise. */
static const struct gpu_change *outlier_of(const struct writer *writer, uint32_t index, bool *is_rank)
{
    const struct gpu_kernel_change *kernel = &writer->changes->kernels.items[index];
    const struct gpu_outlier *rank = gpu_first_outlier(&writer->changes->outliers.ranks, index);
    *is_rank = rank != NULL;
    if (rank)
        return subject_of(writer, rank);
    bool is_alone = kernel->worst->verdict == VERDICT_SLOWER && kernel->median->verdict != VERDICT_SLOWER;
    return is_alone ? kernel->worst : NULL;
}

static void add_row(struct writer *writer, uint32_t index)
{
    struct page *page = &writer->page;
    const struct gpu_kernel_change *kernel = &writer->changes->kernels.items[index];
    const char *change = "not compared", *outlier = "";
    if (kernel->compared > 0)
        change = page_format(page, "%s%% %-6s", page_change(page, kernel->median->percent),
                             gpu_verdicts[kernel->median->verdict].key);
    bool is_rank;
    const struct gpu_change *odd = outlier_of(writer, index, &is_rank);
    if (odd)
        outlier = page_outlier_cell(page, odd->percent, dispatch_of(writer, odd), is_rank);
    page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s\t%s", change, grouped_count(kernel->pairs).text,
             grouped_count(kernel->verdicts[VERDICT_SLOWER]).text, grouped_count(kernel->verdicts[VERDICT_FASTER]).text,
             outlier, page_kernel_name(page, kernel->name))
        ->tone = gpu_verdicts[kernel->median->verdict].label;
}

static void add_pair(struct writer *writer, const struct gpu_history *history)
{
    size_t top = writer->request->top;
    if (history->count > SIDES && writer->changes->kernels.count == 1)
        page_history(&writer->page, history);
    else if (history->count > SIDES)
        page_brief_history(&writer->page, history);
    else if (writer->changes->kernels.count == 1)
        page_diff(&writer->page, gpu_overall_diff(history), top ? top : ROWS_OF_ONLY_KERNEL);
    else
        page_brief_diff(&writer->page, gpu_overall_diff(history));
}

static const struct gpu_change *telling_pair(const struct writer *writer, uint32_t kernel)
{
    bool is_rank;
    const struct gpu_change *odd = outlier_of(writer, kernel, &is_rank);
    return odd ? odd : writer->changes->kernels.items[kernel].median;
}

static bool add_kernel(struct writer *writer, uint32_t index)
{
    struct gpu_history history;
    bool ok = gpu_series_compare(writer->series, telling_pair(writer, index)->candidate, &history, writer->error);
    if (ok)
        add_pair(writer, &history);
    gpu_series_release(writer->series, &history);
    page_drop_links(&writer->page);
    return ok;
}

static void add_counts(struct writer *writer)
{
    const struct gpu_changes *changes = writer->changes;
    size_t verdicts[VERDICT_SLOWER + 1] = {0}, unrelated = 0;
    for (size_t i = 0; i < changes->pairs.count; i++) {
        verdicts[changes->pairs.items[i].verdict] += changes->pairs.items[i].is_compared;
        unrelated += !changes->pairs.items[i].is_compared;
    }
    struct page *page = &writer->page;
    page_add(page, PAGE_TEXT, "Pairs: %s slower, %s faster, %s the same within the noise%s.",
             grouped_count(verdicts[VERDICT_SLOWER]).text, grouped_count(verdicts[VERDICT_FASTER]).text,
             grouped_count(verdicts[VERDICT_SAME]).text,
             unrelated ? page_format(page, ", %s not compared", grouped_count(unrelated).text) : "");
}

static void add_ranks(struct writer *writer)
{
    struct page *page = &writer->page;
    const struct gpu_changes *changes = writer->changes;
    const struct gpu_outlier *named[RUN_MAX_NAMED];
    size_t count = list_slow_ranks(&changes->outliers, named);
    for (size_t i = 0; i < MIN(count, RUN_MAX_NAMED); i++) {
        const struct gpu_outlier *odd = named[i];
        bool has_kernel = odd->kernel != GPU_NONE;
        page_add(page, PAGE_TEXT, "Slow rank: %s lost %.0f%% against the other ranks, over %s%s%s.",
                 dispatch_of(writer, subject_of(writer, odd))->rank_name, 100 * (odd->factor - 1),
                 page_count(page, odd->compared, "pair", "pairs"), has_kernel ? " of " : "",
                 has_kernel ? page_kernel_name(page, changes->kernels.items[odd->kernel].name) : "");
    }
    page_rest(page, RUN_MAX_NAMED, count);
    if (count == 0 && changes->outliers.judged_ranks > 0)
        page_add(page, PAGE_TEXT, "No rank stands out as having lost against the others.");
}

/* Counts a roster's dispatches with waves that `is_paired` leaves out, and names the first one's kernel. */
static void add_unpaired(struct page *page, const gpu_candidates *candidates, const bool *is_paired, const char *where)
{
    size_t count = 0;
    const char *kernel = NULL;
    bool has_other_kernels = false;
    for (size_t i = 0; i < candidates->count; i++) {
        if (is_paired[i] || candidates->items[i].is_empty)
            continue;
        count++;
        kernel = kernel ? kernel : candidates->items[i].kernel;
        has_other_kernels |= !text_equal(kernel, candidates->items[i].kernel);
    }
    if (count > 0)
        page_add(page, PAGE_TEXT, "Without a partner %s: %s of %s%s.", where,
                 page_count(page, count, "dispatch", "dispatches"), page_kernel_name(page, kernel),
                 has_other_kernels ? " and other kernels" : "");
}

static void add_gaps(struct writer *writer)
{
    struct page *page = &writer->page;
    const struct gpu_series *series = writer->series;
    bool has_two = series->count == SIDES;
    for (size_t version = 0; version < series->count; version += series->count - 1) {
        bool *is_paired = gpu_series_paired(series, version);
        page->failed |= !is_paired;
        const char *where =
            version == 0 ? (has_two ? "before" : "in the first version") : (has_two ? "after" : "in the last version");
        if (is_paired)
            add_unpaired(page, &series->rosters[version].candidates, is_paired, where);
        free(is_paired);
    }
    if (writer->changes->guessed > 0)
        page_add(page, PAGE_TEXT,
                 "For %s, that both ran on the same GPU is a guess. The results files of rocprofv3 would tell.",
                 page_count(page, writer->changes->guessed, "pair", "pairs"));
}

static void add_summary(struct writer *writer, struct gpu_slowdown slowdown)
{
    struct page *page = &writer->page;
    page_add(page, PAGE_HEADING, "Summary");
    add_counts(writer);
    add_ranks(writer);
    const struct gpu_candidate *worst = &gpu_series_newest(writer->series)->items[slowdown.candidate];
    if (slowdown.percent > 0)
        page_add(page, PAGE_TEXT, "The largest slowdown is %.1f%%: %s, of %s%s.", slowdown.percent,
                 page_dispatch_on_rank(page, worst->dispatch), page_kernel_name(page, worst->kernel),
                 writer->series->count > SIDES ? page_format(page, ", in version %zu", slowdown.version + 1) : "");
    add_gaps(writer);
    page_add(page, PAGE_HEADING, "To see more");
    if (writer->request->is_for_tools)
        page_add(page, PAGE_TEXT, "For one kernel in full, give \"kernel\". \"top\" lists more kernels.");
    else
        page_add(page, PAGE_TEXT,
                 "--kernel REGEX gives one kernel in full, --top 0 lists all, and --each gives every pair a page.");
}

bool gpu_give_changes(const struct gpu_series *series, const struct gpu_changes *changes, struct gpu_slowdown slowdown,
                      const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    struct writer writer = {.series = series, changes, request, error};
    struct page *page = &writer.page;
    size_t count, top = request->top ? request->top : GPU_DEFAULT_ROWS;
    const uint32_t *order = page_rank(page, changes->kernels.count, weight_of, changes->kernels.items, &count);
    add_heading(&writer);
    page_table(page, "rrrrll", "Change\tPairs\tSlower\tFaster\tStands out\tKernel");
    for (size_t i = 0; i < MIN(count, top); i++)
        add_row(&writer, order[i]);
    page_rest(page, top, count);
    page_add(page, PAGE_TEXT, "Below, each kernel is shown by the pair that stands out, or else by its median pair.");
    for (size_t i = 0; i < MIN(count, top); i++) {
        if (!add_kernel(&writer, order[i])) {
            page_free(page);
            return false;
        }
    }
    add_summary(&writer, slowdown);
    return report_give_page(sink, page, error);
}
