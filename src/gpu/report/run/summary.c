/* What a report on a run ends with: what stands out, what is missing, and how to see more. */
#include "gpu/report/run/run.h"
#include "gpu/report/run/words.h"

#include <inttypes.h>

/* Clocks and lifetimes of waves that differ by less than this share explain nothing. */
static const double least_difference = 0.03;

struct summary {
    struct page *page;
    const struct gpu_overview *overview;
    bool explains;
    tks_error *error;
};

static double per_wave(const struct gpu_explanation *explanation, int64_t cycles)
{
    return ratio(cycles, (int64_t)explanation->waves.count);
}

/* "" unless one cause has most of what a traced wave takes longer. */
static const char *main_cause(struct page *page, const struct gpu_explanation *slow, const struct gpu_explanation *peer)
{
    double peer_cycles = per_wave(peer, peer->total.cycles);
    double extra = per_wave(slow, slow->total.cycles) - peer_cycles;
    if (extra < least_difference * peer_cycles)
        return "";
    enum gpu_cause largest = 0;
    double growths[CAUSE_COUNT];
    for (enum gpu_cause cause = 0; cause < CAUSE_COUNT; cause++) {
        growths[cause] = per_wave(slow, slow->budget[cause].cycles) - per_wave(peer, peer->budget[cause].cycles);
        if (growths[cause] > growths[largest])
            largest = cause;
    }
    if (growths[largest] <= extra / 2)
        return "";
    return page_format(page, " The traced waves of dispatch %" PRIu64 " spend most of their extra cycles %s.",
                       slow->summary.dispatch->number, gpu_causes[largest].label);
}

/* Sets `*why` to a further sentence, or to "". */
static bool find_reason(const struct summary *summary, const struct gpu_outlier *outlier, const char **why)
{
    const struct gpu_surveyed *dispatches = summary->overview->survey.dispatches.items;
    double clock = dispatches[outlier->subject].clock_hz, peer_clock = dispatches[outlier->peer].clock_hz;
    *why = "";
    if (clock > 0 && clock < peer_clock * (1 - least_difference))
        *why = page_format(summary->page, " Its clock ran at %.0f MHz, against %.0f.", clock / 1e6, peer_clock / 1e6);
    if (!summary->explains)
        return true;
    struct gpu_explanation *slow = NULL, *peer = NULL;
    bool ok = gpu_explain_if_possible(summary->overview, outlier->subject, &slow, summary->error) &&
              gpu_explain_if_possible(summary->overview, outlier->peer, &peer, summary->error);
    if (slow && peer && !gpu_lacks_code(slow) && !gpu_lacks_code(peer))
        *why = page_format(summary->page, "%s%s", *why, main_cause(summary->page, slow, peer));
    gpu_explanation_free(slow);
    gpu_explanation_free(peer);
    return ok;
}

static const char *kernel_of(const struct summary *summary, const struct gpu_outlier *outlier)
{
    return page_kernel_name(summary->page, summary->overview->kernels.items[outlier->kernel].name);
}

static bool add_slow_rank(const struct summary *summary, const struct gpu_outlier *slow)
{
    struct page *page = summary->page;
    const struct gpu_rank_totals *rank = &summary->overview->ranks.items[slow->rank];
    const char *why;
    if (!find_reason(summary, slow, &why))
        return false;
    page_add(page, PAGE_TEXT, "Slow rank: %s%s takes %.0f%% longer than the others for the same work, over %s%s%s.%s",
             rank->first->rank_name, rank->gpu_node ? page_format(page, " (GPU node %" PRIu64 ")", rank->gpu_node) : "",
             100 * (slow->factor - 1), page_count(page, slow->compared, "dispatch", "dispatches"),
             slow->kernel != GPU_NONE ? " of " : "", slow->kernel != GPU_NONE ? kernel_of(summary, slow) : "", why)
        ->link = link_to_dispatch(overview_dispatch(summary->overview, slow->subject));
    return true;
}

static bool add_ranks(const struct summary *summary)
{
    struct page *page = summary->page;
    const struct gpu_overview *overview = summary->overview;
    const struct gpu_outlier *named[RUN_MAX_NAMED];
    size_t count = list_slow_ranks(&overview->outliers, named), judged = overview->outliers.judged_ranks;
    for (size_t i = 0; i < MIN(count, RUN_MAX_NAMED); i++)
        if (!add_slow_rank(summary, named[i]))
            return false;
    if (count > RUN_MAX_NAMED)
        page_add(page, PAGE_TEXT, "%s slow too.",
                 page_count(page, count - RUN_MAX_NAMED, "more rank is", "more ranks are"));
    if (count == 0 && judged > 0)
        page_add(page, PAGE_TEXT, "No rank stands out as slower than the others for the same work.");
    if (overview->picked_ranks > 1 && judged < overview->picked_ranks)
        page_add(page, PAGE_TEXT,
                 "Whether %s slow is not known: that takes %d dispatches of sizes that other ranks ran.",
                 judged == 0 ? "a rank is"
                             : page_count(page, overview->picked_ranks - judged, "of the ranks is", "of the ranks are"),
                 GPU_LEAST_FOR_RANK);
    if (overview->busiest_rank != GPU_NONE)
        page_add(page, PAGE_TEXT,
                 "Uneven work: %s runs about %.1f times the instructions of the median rank, in %.1f times the cycles.",
                 overview->ranks.items[overview->busiest_rank].first->rank_name, overview->busiest_work,
                 overview->busiest_cycles);
    return true;
}

static bool share_one_rank(const gpu_outlier_list *list)
{
    for (size_t i = 1; i < list->count; i++)
        if (list->items[i].rank != list->items->rank)
            return false;
    return true;
}

static bool add_dispatches(const struct summary *summary)
{
    struct page *page = summary->page;
    const struct gpu_overview *overview = summary->overview;
    const gpu_outlier_list *list = &overview->outliers.dispatches;
    for (size_t i = 0; i < MIN(list->count, RUN_MAX_NAMED); i++) {
        const struct gpu_outlier *slow = &list->items[i];
        const char *why = "";
        if (i == 0 && !find_reason(summary, slow, &why))
            return false;
        page_add(page, PAGE_TEXT, "Slow dispatch: %s takes %.1f times the median of the %s of %s that have its size.%s",
                 page_dispatch_on_rank(page, overview_dispatch(overview, slow->subject)), slow->factor,
                 page_count(page, slow->compared, "dispatch", "dispatches"), kernel_of(summary, slow), why)
            ->link = link_to_dispatch(overview_dispatch(overview, slow->subject));
    }
    if (list->count > RUN_MAX_NAMED)
        page_add(page, PAGE_TEXT, "%s slow too%s.",
                 page_count(page, list->count - RUN_MAX_NAMED, "more dispatch is", "more dispatches are"),
                 overview->picked_ranks > 1 && share_one_rank(list) ? ", all on that rank" : "");
    if (list->count == 0 && overview->outliers.judged_dispatches > 0)
        page_add(page, PAGE_TEXT, "No single dispatch stands out among those of its kernel and size.");
    else if (list->count == 0 && overview->survey.dispatches.count > 1)
        page_add(page, PAGE_TEXT, "Whether a dispatch is slow is not known: that takes %d of one kernel and size.",
                 GPU_LEAST_FOR_DISPATCH);
    return true;
}

static void add_troubles(struct page *page, const struct gpu_overview *overview)
{
    const struct gpu_survey *survey = &overview->survey;
    size_t unusable = survey->dispatches.count - overview->usable;
    if (unusable > 0)
        page_add(page, PAGE_TEXT, "%s no usable file.", page_count(page, unusable, "dispatch has", "dispatches have"));
    if (overview->timed > 0 && overview->timed < overview->usable)
        page_add(page, PAGE_TEXT, "The times leave out %s the starts or ends of waves.",
                 page_count(page, overview->usable - overview->timed, "dispatch that lacks", "dispatches that lack"));
    if (survey->empty_count > 0)
        page_add(page, PAGE_TEXT, "%s no traced instruction. The first is %s. %s",
                 page_count(page, survey->empty_count, "dispatch has", "dispatches have"),
                 page_dispatch_on_rank(page, overview_dispatch(overview, (uint32_t)survey->first_empty)),
                 survey->why_empty);
    const char *list = "";
    for (size_t i = 0; i < survey->warnings.count; i++)
        list = page_format(page, "%s%s%s in %s", list, i > 0 ? ", " : "", survey->warnings.items[i].code,
                           page_count(page, survey->warnings.items[i].dispatches, "dispatch", "dispatches"));
    if (list[0])
        page_add(page, PAGE_TEXT, "Warnings: %s.", list);
}

/* The one that a reader is likeliest to want next. */
static uint32_t next_dispatch(const struct gpu_overview *overview)
{
    const struct gpu_outlier *named[RUN_MAX_NAMED];
    if (list_slow_ranks(&overview->outliers, named) > 0)
        return named[0]->subject;
    if (overview->outliers.dispatches.count > 0)
        return overview->outliers.dispatches.items->subject;
    bool has_typical = overview->kernels.count > 0 && overview->kernels.items->typical != GPU_NONE;
    return has_typical ? overview->kernels.items->typical : 0;
}

static void add_next_steps(struct page *page, const struct gpu_overview *overview, const struct report_request *request)
{
    const tks_gpu_dispatch *next = overview_dispatch(overview, next_dispatch(overview));
    const char *pick = page_pick(page, overview->survey.trace, next, request);
    page_add(page, PAGE_HEADING, "To see more");
    if (request->is_for_tools) {
        page_add(page, PAGE_TEXT, "For one dispatch in full, give a tool its arguments, such as %s.", pick);
        return;
    }
    page_add(page, PAGE_CODE, "One dispatch in full: explain with %s", pick);
    page_add(page, PAGE_TEXT,
             "--kernel REGEX picks kernels, --top 0 lists all, and --each gives every dispatch a page.");
}

bool page_run_summary(struct page *page, const struct gpu_overview *overview, const struct report_request *request,
                      bool explains, tks_error *error)
{
    const struct summary summary = {page, overview, explains, error};
    page_add(page, PAGE_HEADING, "Summary");
    if (overview->kernels.count > 1 && overview->cycles > 0)
        page_add(page, PAGE_TEXT, "%s takes the most time: %s.", page_kernel_name(page, overview->kernels.items->name),
                 page_percent(page, ratio(overview->kernels.items->cycles, overview->cycles)));
    if (!add_ranks(&summary) || !add_dispatches(&summary))
        return false;
    if (overview->survey.dispatches.count == 1)
        page_add(page, PAGE_TEXT, "A single dispatch has no other to be held against.");
    add_troubles(page, overview);
    if (!page->is_for_viewer)
        add_next_steps(page, overview, request);
    return true;
}
