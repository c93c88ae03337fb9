/* `diff` of event traces, by cycles per call. */
#include "family/version_pages.h"
#include "npu/analysis/events/change.h"
#include "npu/analysis/events/verdict.h"
#include "npu/opening/trace.h"
#include "npu/report/events/reports.h"
#include "npu/report/events/wording.h"

#include <math.h>

enum { DEFAULT_ROWS = 32 };

/* Of each version against the one before it, and against the first. Those of the first version are empty. */
struct comparison {
    const struct event_summary *const *summaries;
    size_t count;
    struct event_change *since_previous, *since_first;
};

static void comparison_free(struct comparison *comparison)
{
    for (size_t i = 0; comparison->since_previous && i < 2 * comparison->count; i++)
        free(comparison->since_previous[i].cores.items);
    free(comparison->since_previous);
}

/* Free it also after a failure. */
static bool compare(struct comparison *comparison, const struct event_summary *const *summaries, size_t count,
                    tks_error *error)
{
    struct event_change *changes = calloc(2 * count, sizeof *changes);
    *comparison = (struct comparison){summaries, count, changes, changes ? changes + count : NULL};
    if (!changes)
        return fail_memory(error);
    for (size_t i = 1; i < count; i++) {
        if (!compare_summaries(summaries[i - 1], summaries[i], &comparison->since_previous[i], error))
            return false;
        if (!compare_summaries(summaries[0], summaries[i], &comparison->since_first[i], error))
            return false;
    }
    return true;
}

static const struct core_change *deciding_core(const struct event_change *change)
{
    return &change->cores.items[change->deciding];
}

static const char *verdict_of(struct call_change change)
{
    static const char *const verdicts[] = {"faster", "same", "slower"};
    return verdicts[change_direction(change) + 1];
}

static const char *tone_of(struct call_change change)
{
    static const char *const tones[] = {"better", NULL, "worse"};
    return tones[change_direction(change) + 1];
}

static const char *trace_text(struct page *page, const struct event_summary *summary)
{
    const struct event_capture *capture = summary->capture;
    return page_format(page, "%s (%s%s)", capture->name, capture->is_synthetic ? "synthetic; " : "",
                       page_completeness(page, capture));
}

/* Cycles from the begin of one call to that of the next, waits included. NaN for a single call. */
static double mean_period(const struct core_summary *core)
{
    return core->list.periods.count > 0 ? spread_mean(core->list.periods) : NAN;
}

static void add_change(struct page *page, const struct core_change *core, const char *what, struct call_change change,
                       const struct cycle_budget *before, const struct cycle_budget *after, struct page_link link)
{
    struct page_block *row =
        page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s%%\t%s\t%s to %s", page_tile(page, core->after->place), what,
                 page_number(page, llround(change.before)), page_number(page, llround(change.after)),
                 page_change(page, change_percent(change)), verdict_of(change),
                 page_part(page, before->vector, before->cycles), page_part(page, after->vector, after->cycles));
    row->tone = tone_of(change);
    row->link = link;
}

static void add_calls(struct page *page, const struct event_summary *after, const struct event_change *change,
                      size_t count)
{
    bool lacks_groups = false;
    page_add(page, PAGE_HEADING, "Mean cycles per call");
    page_table(page, "llrrrll", "Core\tWhat\tBefore\tAfter\tChange\tVerdict\tVector use");
    for (const struct core_change *core = change->cores.items; core < change->cores.items + count; core++) {
        add_change(page, core, "all calls", core->call, &core->before->in_calls, &core->after->in_calls,
                   link_to_window(after, core->after));
        for (size_t i = 0; core->group_count > 1 && i < core->group_count; i++)
            add_change(page, core, page_format(page, "group %zu", core->groups[i].after + 1), core->groups[i].call,
                       &core->before->groups[core->groups[i].before], &core->after->groups[core->groups[i].after],
                       link_to_group(after, core->after, core->groups[i].after));
        lacks_groups |= core->group_count == 0;
    }
    page_rest(page, count, change->cores.count);
    if (lacks_groups)
        page_add(page, PAGE_TEXT,
                 "The calls of a core fall into other groups than before, so the means of all its calls are compared. "
                 "They also depend on where each capture ends.");
    if (change->unpaired_cores > 0)
        page_add(page, PAGE_TEXT, "Cores with calls in only one of the traces are left out: %zu.",
                 change->unpaired_cores);
}

static const char *period_cell(struct page *page, const struct core_summary *core)
{
    return isnan(mean_period(core)) ? "-" : page_number(page, llround(mean_period(core)));
}

static void add_periods(struct page *page, const struct event_summary *after, const struct event_change *change,
                        size_t count)
{
    page_add(page, PAGE_HEADING, "Mean cycles from one call to the next, with the waits");
    page_table(page, "lrrll", "Core\tBefore\tAfter\tCalls\tBound by");
    for (const struct core_change *core = change->cores.items; core < change->cores.items + count; core++) {
        const char *bound = core_verdict_name(core->after->verdict);
        if (core->before->verdict != core->after->verdict)
            bound = page_format(page, "%s; before, by %s", bound, core_verdict_name(core->before->verdict));
        page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s to %s\t%s", page_tile(page, core->after->place),
                 period_cell(page, core->before), period_cell(page, core->after),
                 page_number(page, (int64_t)core->before->list.calls.count),
                 page_number(page, (int64_t)core->after->list.calls.count), bound)
            ->link = link_to_window(after, core->after);
    }
    page_rest(page, count, change->cores.count);
    page_add(page, PAGE_TEXT, "Cycles per call can be compared only if a call does the same work in both builds.");
}

/* `change` is that from the version at `baseline` to the last one. */
static void add_pair(struct page *page, const struct comparison *comparison, size_t baseline,
                     const struct event_change *change, size_t top)
{
    size_t last = comparison->count - 1;
    const struct core_change *core = deciding_core(change);
    double percent = change_percent(core->call), noise = noise_percent(core->call);
    const char *where =
        change->cores.count > 1 ? page_format(page, " on core %s", page_tile(page, core->after->place)) : "";
    page_add(page, PAGE_TITLE, "NPU kernel calls");
    page_add(page, PAGE_TEXT, "Before: %s", trace_text(page, comparison->summaries[baseline]));
    page_add(page, PAGE_TEXT, "After: %s", trace_text(page, comparison->summaries[last]));
    if (change_direction(core->call) != 0)
        page_add(page, PAGE_FINDING, "%.1f%% %s per call%s; the noise is %.1f%%", fabs(percent), verdict_of(core->call),
                 where, noise)
            ->tone = tone_of(core->call);
    else
        page_add(page, PAGE_FINDING, "No change beyond the noise: %s%%; the noise is %.1f%%",
                 page_change(page, percent), noise);
    add_calls(page, comparison->summaries[last], change, MIN(change->cores.count, top));
    add_periods(page, comparison->summaries[last], change, MIN(change->cores.count, top));
}

static const char *change_cell(struct page *page, const struct event_change *change)
{
    if (change->cores.count == 0)
        return "";
    struct call_change call = deciding_core(change)->call;
    return page_format(page, "%s%% %-6s", page_change(page, change_percent(call)), verdict_of(call));
}

static void add_versions(struct page *page, const struct comparison *comparison, size_t baseline)
{
    if (comparison->count <= 2)
        return;
    page_add(page, PAGE_TITLE, "Cycles per call in %zu versions", comparison->count);
    page_table(page, "rrrl", "Version\tSince previous\tSince first\tTrace");
    for (size_t i = 0; i < comparison->count; i++)
        page_add(page, PAGE_ROW, "%zu\t%s\t%s\t%s", i + 1, change_cell(page, &comparison->since_previous[i]),
                 change_cell(page, &comparison->since_first[i]), trace_text(page, comparison->summaries[i]));
    page_offer_versions(page, comparison->count, baseline);
}

static void lay_out(struct page *page, const struct comparison *comparison, size_t top)
{
    size_t last = comparison->count - 1;
    add_versions(page, comparison, last - 1);
    add_pair(page, comparison, last - 1, &comparison->since_previous[last], top ? top : DEFAULT_ROWS);
}

/* Neighbours have been compared, but a version between them may share no core with the last one. */
static void lay_out_against(struct page *page, const struct comparison *comparison, size_t baseline)
{
    struct event_change change = {0};
    tks_error failure = {0};
    add_versions(page, comparison, baseline);
    if (compare_summaries(comparison->summaries[baseline], comparison->summaries[comparison->count - 1], &change,
                          &failure))
        add_pair(page, comparison, baseline, &change, SIZE_MAX);
    else
        page_add(page, PAGE_TEXT, "These two cannot be compared: %s", failure.message);
    page->failed |= failure.status == TKS_ERROR_MEMORY;
    free(change.cores.items);
}

bool page_event_diffs(struct version_pages *pages, const struct event_summary *const *summaries, size_t count,
                      tks_error *error)
{
    struct comparison comparison;
    bool ok = compare(&comparison, summaries, count, error);
    for (size_t i = 0; ok && i + 1 < count; i++)
        lay_out_against(&pages->items[i], &comparison, i);
    comparison_free(&comparison);
    return ok;
}

static void write_change(struct json_writer *json, struct call_change change)
{
    jw_string(json, "verdict", verdict_of(change));
    jw_double(json, "time_change_percent", change_percent(change));
    jw_double(json, "time_noise_percent", noise_percent(change));
    jw_double(json, "cycles_per_call_before", change.before);
    jw_double(json, "cycles_per_call_after", change.after);
}

static void write_side(struct json_writer *json, const char *key, const struct core_summary *core)
{
    jw_object(json, key);
    jw_u64(json, "calls", core->list.calls.count);
    jw_double(json, "cycles_from_call_to_call", mean_period(core));
    jw_double(json, "vector_use", share_of_cycles(core->in_calls.vector, core->in_calls.cycles));
    jw_string(json, "bound_by", core_verdict_name(core->verdict));
    jw_end_object(json);
}

static void write_core(struct json_writer *json, const struct core_change *core)
{
    jw_object(json, NULL);
    write_place(json, core->after->place);
    write_change(json, core->call);
    write_side(json, "before", core->before);
    write_side(json, "after", core->after);
    jw_array(json, "groups");
    for (size_t i = 0; i < core->group_count; i++) {
        jw_object(json, NULL);
        write_change(json, core->groups[i].call);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_end_object(json);
}

static void write_since(struct json_writer *json, const char *key, const struct event_change *change)
{
    if (change->cores.count == 0) {
        jw_string(json, key, NULL);
        return;
    }
    jw_object(json, key);
    write_change(json, deciding_core(change)->call);
    jw_end_object(json);
}

static void write_json(struct out *out, const struct comparison *comparison)
{
    const struct event_change *last = &comparison->since_previous[comparison->count - 1];
    struct json_writer json = {.out = out, .indented_levels = 3};
    jw_object(&json, NULL);
    jw_string(&json, "kind", "event_trace");
    write_change(&json, deciding_core(last)->call);
    jw_array(&json, "cores");
    for (size_t i = 0; i < last->cores.count; i++)
        write_core(&json, &last->cores.items[i]);
    jw_end_array(&json);
    jw_u64(&json, "unpaired_cores", last->unpaired_cores);
    jw_array(&json, "versions");
    for (size_t i = 0; i < comparison->count; i++) {
        jw_object(&json, NULL);
        jw_u64(&json, "version", i + 1);
        write_capture_head(&json, comparison->summaries[i]->capture);
        write_since(&json, "since_previous", &comparison->since_previous[i]);
        write_since(&json, "since_first", &comparison->since_first[i]);
        jw_end_object(&json);
    }
    jw_end_array(&json);
    jw_end_object(&json);
    out_char(out, '\n');
}

static double slowdown_of(const struct event_change *change)
{
    struct call_change call = deciding_core(change)->call;
    return change_direction(call) > 0 ? change_percent(call) : 0;
}

static bool give(const struct comparison *comparison, const struct report_request *request, struct report_sink *sink,
                 double *slowdown, tks_error *error)
{
    for (size_t i = 1; i < comparison->count; i++) {
        *slowdown = fmax(*slowdown, slowdown_of(&comparison->since_previous[i]));
        *slowdown = fmax(*slowdown, slowdown_of(&comparison->since_first[i]));
    }
    if (request->format == REPORT_JSON) {
        write_json(sink->out, comparison);
        return true;
    }
    struct page page = {0};
    lay_out(&page, comparison, request->top);
    return report_give_page(sink, &page, error);
}

bool event_versions(tks_trace *const *traces, size_t count, const struct report_request *request,
                    struct report_sink *sink, double *slowdown, tks_error *error)
{
    struct event_summary **summaries = (struct event_summary **)calloc(count, sizeof *summaries);
    if (!summaries)
        return fail_memory(error);
    bool ok = count >= 2;
    for (size_t i = 0; ok && i < count; i++) {
        summaries[i] = event_summary_read(npu_events_of(traces[i]), false, error);
        ok = summaries[i] != NULL;
    }
    struct comparison comparison = {0};
    if (ok)
        ok = compare(&comparison, (const struct event_summary *const *)summaries, count, error);
    if (ok)
        ok = give(&comparison, request, sink, slowdown, error);
    comparison_free(&comparison);
    for (size_t i = 0; i < count; i++)
        event_summary_free(summaries[i]);
    free((void *)summaries);
    return ok;
}
