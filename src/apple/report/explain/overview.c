/* The viewer's first screen for an Apple trace: the findings, and a chart for each of the first things that it has. */
#include "apple/report/explain/explanation.h"

enum { CHART_ROWS = 6, TOP_FINDINGS = 3, MAX_CHARTS = 3 };

static void add_chart(struct page *page, const char *heading, const char *section, const char *sides,
                      const char *columns)
{
    page_add(page, PAGE_HEADING, "%s", heading)->section = section;
    page_table(page, sides, columns)->chart = PAGE_BARS;
}

static void finish_row(struct page_block *row, const struct apple_explanation *explanation, double bar,
                       struct activity_place place)
{
    row->bar = bar;
    apple_lead_to(row, explanation, place);
}

static bool add_cpu_time(struct page *page, const struct apple_explanation *explanation)
{
    if (explanation->running.weight == 0 && count_scheduled(explanation->activity) == 0)
        return false;
    page_add(page, PAGE_HEADING, "Where CPU time goes")->section = "cpu";
    size_t first = page->blocks.count;
    page_cpu_owners(page, explanation, CHART_ROWS - 1);
    /* The overview does not grow; the section has the rest. */
    for (size_t i = first; i < page->blocks.count; i++)
        if (page->blocks.items[i].is_rest)
            page->blocks.items[i].section = "cpu";
    return true;
}

static bool add_functions(struct page *page, const struct apple_explanation *explanation)
{
    if (explanation->running.weight == 0)
        return false;
    enum profile_unit unit = explanation->activity->profile.unit;
    add_chart(page, "The heaviest functions", "cpu", "lrr", "Function\tShare\tOwn");
    for (size_t i = 0; i < MIN(explanation->functions.rows.count, CHART_ROWS); i++) {
        const struct ranked_row *function = explanation->functions.rows.items[i];
        if (function->own == 0)
            break;
        struct page_block *row = page_add(page, PAGE_ROW, "%s\t%s\t%s", page_function(page, function->frame),
                                          page_share(page, function->own, explanation->running.weight),
                                          page_weight(page, unit, function->own));
        row->bar = (double)function->own;
        lead_to_function(row, &explanation->activity->profile, function->frame, function->own);
    }
    if (unit == PROFILE_SAMPLES)
        page_add(page, PAGE_TEXT, SAMPLES_MAY_NOT_BE_TIME);
    return true;
}

static double length_of_phase(const void *phases, size_t index)
{
    return (double)place_length(((const struct activity_phase *const *)phases)[index]->place);
}

/* The last phase of a launch that never ends is all that the program did, so such a launch says nothing. */
static bool add_launch(struct page *page, const struct apple_explanation *explanation)
{
    const struct launch *launch = &explanation->launch;
    size_t count;
    const uint32_t *order =
        page_rank(page, launch->phases.count, length_of_phase, (const void *)launch->phases.items, &count);
    if (!launch->is_complete || count == 0)
        return false;
    add_chart(page, page_format(page, "The launch takes %s", page_duration(page, launch->length)), "launch", "lr",
              "Phase\tLength");
    for (size_t i = 0; i < MIN(count, CHART_ROWS); i++) {
        const struct activity_phase *phase = launch->phases.items[order[i]];
        /* Instruments starts each name with the same word or two, and a chart has little room. */
        const char *dash = strstr(phase->name, " - ");
        int64_t length = place_length(phase->place);
        struct page_block *row =
            page_add(page, PAGE_ROW, "%s\t%s", dash ? dash + strlen(" - ") : phase->name, page_duration(page, length));
        finish_row(row, explanation, (double)length, phase->place);
    }
    return true;
}

static bool add_calls(struct page *page, const struct apple_explanation *explanation)
{
    const struct total_list *calls = &explanation->activity->calls;
    size_t count;
    const uint32_t *order = page_rank_calls(page, explanation->activity, &count);
    if (count == 0)
        return false;
    add_chart(page, "Slow system calls", "calls", "lrl", "Call\tTime\tProcess");
    for (size_t i = 0; i < MIN(count, CHART_ROWS); i++) {
        const struct call_total *total = calls->list.items[order[i]];
        struct page_block *row = page_add(page, PAGE_ROW, "%s\t%s\t%s", total->name, page_duration(page, total->time),
                                          process_label(total->process));
        finish_row(row, explanation, (double)total->time, total->longest);
    }
    return true;
}

static bool add_signposts(struct page *page, const struct apple_explanation *explanation)
{
    const struct total_list *signposts = &explanation->activity->signposts;
    size_t shown = 0;
    for (; shown < MIN(signposts->list.count, CHART_ROWS); shown++) {
        const struct signpost_total *total = signposts->list.items[shown];
        if (total->time == 0)
            break;
        if (shown == 0)
            add_chart(page, "The longest signposts", "signposts", "lrr", "Name\tTime\tIntervals");
        struct page_block *row = page_add(page, PAGE_ROW, "%s\t%s\t%s", total->name, page_duration(page, total->time),
                                          page_number(page, (int64_t)total->durations.count));
        finish_row(row, explanation, (double)total->time, total->longest);
    }
    return shown > 0;
}

static bool add_threads(struct page *page, const struct apple_explanation *explanation)
{
    size_t count = count_scheduled(explanation->activity);
    if (count == 0)
        return false;
    add_chart(page, "The busiest threads", "cpu", "lr", "Thread\tOn a core");
    for (size_t i = 0; i < MIN(count, CHART_ROWS); i++) {
        const struct thread_total *total = explanation->activity->cpu.list.items[i];
        struct page_block *row =
            page_add(page, PAGE_ROW, "%s\t%s", page_thread(page, total->thread), page_duration(page, total->cpu_time));
        finish_row(row, explanation, (double)total->cpu_time, total->active);
    }
    return true;
}

static bool add_disk(struct page *page, const struct apple_explanation *explanation)
{
    const struct total_list *disk = &explanation->activity->disk;
    if (disk->list.count == 0)
        return false;
    add_chart(page, "Disk I/O", "disk", "lrr", "File\tBytes\tTime");
    for (size_t i = 0; i < MIN(disk->list.count, CHART_ROWS); i++) {
        const struct disk_total *total = disk->list.items[i];
        uint64_t bytes = total->read_bytes + total->written_bytes;
        struct page_block *row = page_add(page, PAGE_ROW, "%s\t%s\t%s", total->file ? total->file : "not known",
                                          page_number(page, (int64_t)bytes), page_duration(page, total->time));
        finish_row(row, explanation, (double)bytes, total->longest);
    }
    return true;
}

static void add_findings(struct page *page, const struct apple_explanation *explanation)
{
    size_t count = explanation->findings.count;
    page_add(page, PAGE_HEADING, "Findings")->section = "findings";
    for (size_t i = 0; i < MIN(count, TOP_FINDINGS); i++) {
        const struct apple_finding *finding = &explanation->findings.items[i];
        page_apple_finding_title(page, explanation, i);
        if (i == 0)
            page_add(page, PAGE_TEXT, "%s", finding->detail)->indent = 1;
        if (count == 1)
            page_add(page, PAGE_TEXT, "Try: %s", finding->advice)->indent = 1;
    }
    page_add(page, PAGE_TEXT, "All findings, with evidence and advice")->section = "findings";
}

/* "Nothing stands out" would be a verdict, which a trace that no rule can judge has not earned. */
static void add_verdict(struct page *page, const struct apple_explanation *explanation)
{
    if (explanation->findings.count == 0) {
        page_add(page, PAGE_TITLE, "%s", why_no_findings(page, explanation));
        return;
    }
    const struct apple_finding *first = explanation->findings.items;
    apple_lead_to(page_add(page, PAGE_TITLE, "%s", first->title), explanation, first->place);
}

void page_apple_overview(struct page *page, const struct apple_explanation *explanation)
{
    /* Each adds nothing and returns false if the trace has nothing for it. */
    static bool (*const charts[])(struct page *, const struct apple_explanation *) = {
        add_cpu_time, add_functions, add_launch, add_calls, add_signposts, add_disk, add_threads};
    add_verdict(page, explanation);
    page_extent(page, explanation);
    if (explanation->findings.count > 0)
        add_findings(page, explanation);
    size_t added = 0;
    for (size_t i = 0; i < COUNT_OF(charts) && added < MAX_CHARTS; i++)
        added += charts[i](page, explanation);
    const struct kdebug_walk *walk = explanation->activity->walk;
    if (added == 0 && walk && walk->record_count > 0)
        page_add(page, PAGE_TEXT, "See its events")->tab = "Events";
}
