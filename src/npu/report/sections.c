#include "npu/report/sections.h"

#include "npu/report/caveats.h"
#include "npu/report/text.h"

#include <math.h>

enum { DEFAULT_FINDINGS = 5, DEFAULT_ROWS = 10, DEFAULT_OUTLIERS = 3 };

const char *aie_title_of(const tks_aie_program *program)
{
    return program->kernel[0] ? program->kernel : "NPU results";
}

const char *aie_verdict_label(tks_aie_verdict verdict)
{
    static const char *const labels[AIE_VERDICTS] = {
        [TKS_AIE_NO_VERDICT] = "no verdict",      [TKS_AIE_COMPUTE_BOUND] = "bound by compute",
        [TKS_AIE_DDR_BOUND] = "bound by DDR",     [TKS_AIE_ON_CHIP_BOUND] = "bound by on-chip memory",
        [TKS_AIE_INPUT_BOUND] = "bound by input", [TKS_AIE_OUTPUT_BOUND] = "bound by output",
    };
    return labels[verdict];
}

void aie_page_run_time(struct page *page, const struct aie_explanation *explanation)
{
    struct aie_spread time = explanation->time;
    const char *text;
    if (time.count == 0 && explanation->timed_count == 0)
        text = "No run finished.";
    else if (time.count == 0)
        text =
            page_format(page, "No run finished. The layers that did take %.2f us.", 1e6 * explanation->layer_seconds);
    else if (time.count == 1)
        text = page_format(page, "The one run that finished took %.2f us.", 1e6 * time.median);
    else
        text = page_format(page, "A run takes %.2f us: the median of %zu, from %.2f to %.2f us.", 1e6 * time.median,
                           time.count, 1e6 * time.least, 1e6 * time.most);
    page_add(page, PAGE_TEXT, "%s", text)->link = aie_link(explanation->index, AIE_WHOLE_RUN, AIE_TYPICAL_RUN);
}

/* The layers in which one run's time is an outlier. */
struct outlier {
    size_t layer_count;
    uint32_t longest;
};

static double rank_of_outlier(const void *outliers, size_t index)
{
    return (double)((const struct outlier *)outliers)[index].layer_count;
}

static void add_outlier(struct page *page, const struct aie_explanation *explanation, size_t run,
                        struct outlier outlier)
{
    const char *others = "";
    if (outlier.layer_count > 1)
        others = page_format(page, " and %zu more", outlier.layer_count - 1);
    double seconds = explanation->timing->runs.items[run].seconds;
    const char *time = isnan(seconds) ? "" : page_format(page, " It took %.2f us in all.", 1e6 * seconds);
    page_add(page, PAGE_TEXT, "The run %.200s is an outlier in %.200s%s.%s",
             explanation->timing->report->runs[run]->name, explanation->program->layers[outlier.longest]->name, others,
             time)
        ->link = aie_link(explanation->index, outlier.longest, (int64_t)run);
}

void aie_page_outliers(struct page *page, const struct aie_explanation *explanation, size_t top)
{
    const tks_aie_program *program = explanation->program;
    struct outlier *outliers = calloc(program->run_count + 1, sizeof *outliers);
    if (!outliers) {
        page->failed = true;
        return;
    }
    for (size_t i = 0; i < explanation->timed_count; i++) {
        const tks_aie_layer *layer = program->layers[explanation->longest[i]];
        for (size_t k = 0; k < layer->outlier_count; k++) {
            size_t place;
            PARTITION_POINT(place, program->run_count, r, program->runs[r] < layer->outliers[k]);
            if (outliers[place].layer_count++ == 0)
                outliers[place].longest = explanation->longest[i];
        }
    }
    size_t count;
    const uint32_t *order = page_rank(page, program->run_count, rank_of_outlier, outliers, &count);
    for (size_t i = 0; i < MIN(count, top); i++)
        add_outlier(page, explanation, program->runs[order[i]], outliers[order[i]]);
    if (count > top)
        page_add(page, PAGE_TEXT, "In all, %zu runs have outliers.", count)->tab = "Runs";
    free(outliers);
}

static void add_head(struct page *page, const struct aie_explanation *explanation, size_t top)
{
    const tks_aie_program *program = explanation->program;
    page_add(page, PAGE_TITLE, "%s: %zu layer%s", aie_title_of(program), program->layer_count,
             program->layer_count == 1 ? "" : "s");
    const char *caveats[AIE_MAX_CAVEATS];
    for (size_t i = 0, count = aie_list_caveats(page, explanation->timing->report, caveats); i < count; i++)
        page_add(page, PAGE_TEXT, "%s", caveats[i]);
    page_add(page, PAGE_TEXT, "%s", aie_assumptions_of(page, program));
    page_add(page, PAGE_HEADING, "Verdict");
    page_add(page, PAGE_TEXT, "%s", explanation->summary);
    aie_page_run_time(page, explanation);
    aie_page_outliers(page, explanation, top);
}

/* There must be one. */
static uint32_t longest_layer_with(const struct aie_explanation *explanation, tks_aie_verdict verdict)
{
    const uint32_t *layer = explanation->longest;
    while (explanation->program->layers[*layer]->verdict != verdict)
        layer++;
    return *layer;
}

size_t aie_list_time_parts(const struct aie_explanation *explanation, struct aie_time_part parts[AIE_MAX_TIME_PARTS])
{
    size_t count = 0;
    for (size_t i = 1; i <= AIE_VERDICTS; i++) {
        tks_aie_verdict verdict = (tks_aie_verdict)(i % AIE_VERDICTS);
        size_t layers = explanation->by_verdict[verdict].layers;
        if (layers == 0)
            continue;
        struct page_link link = aie_link(explanation->index, longest_layer_with(explanation, verdict), AIE_TYPICAL_RUN);
        parts[count++] = (struct aie_time_part){verdict, layers, explanation->by_verdict[verdict].seconds, link};
    }
    double outside = explanation->seconds - explanation->layer_seconds;
    if (outside > 0)
        parts[count++] = (struct aie_time_part){.seconds = outside,
                                                .link = aie_link(explanation->index, AIE_WHOLE_RUN, AIE_TYPICAL_RUN)};
    return count;
}

static void add_budget(struct page *page, const struct aie_explanation *explanation)
{
    struct aie_time_part parts[AIE_MAX_TIME_PARTS];
    size_t count = aie_list_time_parts(explanation, parts);
    page_add(page, PAGE_HEADING, "Where the time goes");
    page_table(page, "rrrl", "Time us\tOf a run\tLayers\tBound by");
    for (const struct aie_time_part *part = parts; part < parts + count; part++) {
        const char *what = "\t(in no layer)";
        if (part->layers > 0)
            what = page_format(page, "%zu\t%s", part->layers, tks_aie_verdict_name(part->verdict));
        struct page_block *row = page_add(page, PAGE_ROW, "%.2f\t%s\t%s", 1e6 * part->seconds,
                                          page_percent(page, part->seconds / explanation->seconds), what);
        row->bar = part->seconds;
        row->link = part->link;
    }
}

void aie_page_finding_title(struct page *page, const struct aie_finding *finding, size_t number)
{
    struct page_block *title = page_add(page, PAGE_FINDING, "%zu. %s", number, finding->title);
    title->tone = finding->severity;
    title->link = finding->link;
}

static void add_findings(struct page *page, const struct aie_explanation *explanation, size_t top)
{
    page_add(page, PAGE_HEADING, "Findings, by their time");
    if (explanation->finding_count == 0)
        page_add(page, PAGE_TEXT, AIE_NO_FINDINGS);
    size_t shown = MIN(top, explanation->finding_count);
    for (size_t i = 0; i < shown; i++) {
        const struct aie_finding *finding = &explanation->findings[i];
        aie_page_finding_title(page, finding, i + 1);
        const char *wait = "";
        if (!isnan(finding->wait_seconds))
            wait = page_format(page, " The waiting adds up to %.2f us, about the most that a fix can gain.",
                               1e6 * finding->wait_seconds);
        page_add(page, PAGE_TEXT, "%s%s", finding->detail, wait)->indent = 1;
        page_add(page, PAGE_TEXT, "Try: %s", finding->advice)->indent = 1;
    }
    page_rest(page, shown, explanation->finding_count);
}

static const char *rate_cell(struct page *page, const tks_aie_layer *layer, enum aie_direction way)
{
    double rate = aie_rate_of(layer, way);
    return isfinite(rate) ? page_format(page, "%.2f", rate) : "-";
}

/* Such as "Read GB/s (channel 0)". */
static const char *rate_heading(struct page *page, const tks_aie_program *program, enum aie_direction way)
{
    const char *name = way == AIE_READ ? "Read GB/s" : "Write GB/s";
    int channel = aie_only_channel(aie_channels_of_program(program), way);
    return channel < 0 ? name : page_format(page, "%s (channel %d)", name, channel);
}

static void add_layers(struct page *page, const struct aie_explanation *explanation, size_t top)
{
    page_add(page, PAGE_HEADING, "The longest layers");
    page_table(page, "rrrrrll",
               page_format(page, "#\tTime us\tOf a run\t%s\t%s\tLayer\tBound by",
                           rate_heading(page, explanation->program, AIE_READ),
                           rate_heading(page, explanation->program, AIE_WRITE)));
    size_t shown = MIN(top, explanation->timed_count);
    for (size_t i = 0; i < shown; i++) {
        const tks_aie_layer *layer = explanation->program->layers[explanation->longest[i]];
        struct page_block *row = page_add(
            page, PAGE_ROW, "%u\t%.2f\t%s\t%s\t%s\t%.200s\t%s: %s", explanation->longest[i], 1e6 * layer->seconds,
            page_percent(page, layer->seconds / explanation->seconds), rate_cell(page, layer, AIE_READ),
            rate_cell(page, layer, AIE_WRITE), layer->name, tks_aie_verdict_name(layer->verdict), layer->reason);
        row->bar = layer->seconds;
        row->link = aie_link(explanation->index, explanation->longest[i], AIE_TYPICAL_RUN);
    }
    page_rest(page, shown, explanation->timed_count);
}

static void add_gaps(struct page *page, const struct aie_explanation *explanation)
{
    if (explanation->gap_count == 0)
        return;
    page_add(page, PAGE_HEADING, "Not captured");
    for (size_t i = 0; i < explanation->gap_count; i++) {
        const struct aie_gap *gap = &explanation->gaps[i];
        if (!gap->setting) {
            page_add(page, PAGE_TEXT, "%s.", gap->what);
            continue;
        }
        page_add(page, PAGE_TEXT, "%s. In xrt.ini, under [%s]:", gap->what, gap->section);
        page_add(page, PAGE_CODE, "%s", gap->setting)->indent = 1;
    }
}

void aie_page_explanation(struct page *page, const struct aie_explanation *explanation, size_t top)
{
    add_head(page, explanation, top ? top : DEFAULT_OUTLIERS);
    if (explanation->timed_count > 0) {
        add_budget(page, explanation);
        add_findings(page, explanation, top ? top : DEFAULT_FINDINGS);
        aie_page_bandwidth(page, explanation);
        add_layers(page, explanation, top ? top : DEFAULT_ROWS);
    }
    add_gaps(page, explanation);
}
