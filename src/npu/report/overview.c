/* The viewer's first screen for NPU results. Of several kernels it is about the one whose run takes longest. */
#include "npu/report/caveats.h"
#include "npu/report/sections.h"

#include <math.h>

enum { CHART_ROWS = 5, TOP_FINDINGS = 3, TOP_OUTLIERS = 2 };

static double seconds_of_program(const void *items, size_t index)
{
    const struct aie_timing *timing = items;
    const tks_aie_program *program = timing->report->programs[index];
    double layer_seconds = 0;
    for (size_t i = 0; i < program->layer_count; i++)
        layer_seconds += program->layers[i]->runs ? program->layers[i]->seconds : 0;
    return timing->times[index].count > 0 ? timing->times[index].median : layer_seconds;
}

static void add_head(struct page *page, const struct aie_explanation *explanation)
{
    const tks_aie_report *report = explanation->timing->report;
    page_add(page, PAGE_TITLE, "%s", explanation->summary);
    if (report->program_count > 1)
        page_add(page, PAGE_TEXT, "This is about %.200s, the longest of %zu kernels.",
                 aie_title_of(explanation->program), report->program_count)
            ->section = "findings";
    if (explanation->timed_count > 0 || explanation->time.count > 0)
        aie_page_run_time(page, explanation);
    aie_page_outliers(page, explanation, TOP_OUTLIERS);
    const char *faults = aie_fault_caveat(page, report);
    if (faults)
        page_add(page, PAGE_TEXT, "%s.", faults)->tab = "Runs";
}

static void add_time_parts(struct page *page, const struct aie_explanation *explanation)
{
    struct aie_time_part parts[AIE_MAX_TIME_PARTS];
    size_t count = aie_list_time_parts(explanation, parts);
    page_add(page, PAGE_HEADING, "Where a run's time goes")->section = "findings";
    page_table(page, "lrr", "Layers\tOf a run\tTime")->chart = PAGE_SHARES;
    for (const struct aie_time_part *part = parts; part < parts + count; part++) {
        const char *style = part->layers > 0 ? aie_verdict_label(part->verdict) : "run";
        struct page_block *row =
            page_add(page, PAGE_ROW, "%s\t%s\t%.2f us", part->layers > 0 ? style : "in no layer",
                     page_percent(page, part->seconds / explanation->seconds), 1e6 * part->seconds);
        row->bar = 1e9 * part->seconds;
        row->style = style;
        row->link = part->link;
    }
}

static void add_kernels(struct page *page, const struct aie_timing *timing, const uint32_t *order, size_t count)
{
    page_add(page, PAGE_HEADING, "A run of each kernel")->section = "findings";
    page_table(page, "lrr", "Kernel\tTime\tRuns")->chart = PAGE_BARS;
    for (size_t i = 0; i < MIN(count, CHART_ROWS); i++) {
        const tks_aie_program *program = timing->report->programs[order[i]];
        double seconds = seconds_of_program(timing, order[i]);
        const char *runs = page_format(page, "%zu run%s", program->run_count, program->run_count == 1 ? "" : "s");
        struct page_block *row = page_add(page, PAGE_ROW, "%.200s\t%.2f us\t%s", aie_title_of(program), 1e6 * seconds,
                                          timing->times[order[i]].count > 0 ? runs : "unfinished");
        row->bar = seconds;
        row->style = "run";
        row->link = aie_link(order[i], AIE_WHOLE_RUN, AIE_TYPICAL_RUN);
    }
}

static void add_layers(struct page *page, const struct aie_explanation *explanation)
{
    size_t shown = MIN(explanation->timed_count, CHART_ROWS);
    page_add(page, PAGE_HEADING, "The longest layers")->tab = "Layers";
    page_table(page, "lrr", "Layer\tTime\tOf a run")->chart = PAGE_BARS;
    for (size_t i = 0; i < shown; i++) {
        const tks_aie_layer *layer = explanation->program->layers[explanation->longest[i]];
        struct page_block *row = page_add(page, PAGE_ROW, "%.200s\t%.2f us\t%s", layer->name, 1e6 * layer->seconds,
                                          page_percent(page, layer->seconds / explanation->seconds));
        row->bar = layer->seconds;
        row->style = aie_verdict_label(layer->verdict);
        row->link = aie_link(explanation->index, explanation->longest[i], AIE_TYPICAL_RUN);
    }
}

static void add_findings(struct page *page, const struct aie_explanation *explanation)
{
    page_add(page, PAGE_HEADING, "Findings")->section = "findings";
    if (explanation->finding_count == 0)
        page_add(page, PAGE_TEXT, AIE_NO_FINDINGS);
    for (size_t i = 0; i < MIN(explanation->finding_count, TOP_FINDINGS); i++) {
        const struct aie_finding *finding = &explanation->findings[i];
        aie_page_finding_title(page, finding, i + 1);
        const char *gain = "";
        if (!isnan(finding->wait_seconds))
            gain = page_format(page, " A fix can save about %.2f us at most.", 1e6 * finding->wait_seconds);
        const char *cost = finding->cost;
        if (!cost)
            cost = page_format(page, "%.2f us, %.0f%% of a run.", 1e6 * finding->seconds,
                               100 * finding->seconds / explanation->seconds);
        page_add(page, PAGE_TEXT, "%s%s", cost, gain)->indent = 1;
        if (explanation->finding_count == 1)
            page_add(page, PAGE_TEXT, "Try: %s", finding->advice)->indent = 1;
    }
    if (explanation->finding_count > 0)
        page_add(page, PAGE_TEXT, "All findings, with evidence and advice")->section = "findings";
    else if (explanation->gap_count > 0)
        page_add(page, PAGE_TEXT, "What was not captured, and how to get it")->section = "findings";
}

void aie_page_overview(struct page *page, const struct aie_timing *timing)
{
    if (timing->report->program_count == 0) {
        page_add(page, PAGE_TITLE, AIE_NOTHING_PROFILED);
        return;
    }
    size_t timed;
    const uint32_t *order = page_rank(page, timing->report->program_count, seconds_of_program, timing, &timed);
    struct aie_explanation explanation;
    aie_explain(&explanation, timing, timed > 0 ? order[0] : 0, page);
    add_head(page, &explanation);
    if (timed > 1)
        add_kernels(page, timing, order, timed);
    if (explanation.timed_count == 0)
        return;
    add_findings(page, &explanation);
    add_time_parts(page, &explanation);
    add_layers(page, &explanation);
    aie_page_bandwidth(page, &explanation);
}
