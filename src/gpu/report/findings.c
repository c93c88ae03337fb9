/* The findings, in full and in brief. */
#include "gpu/report/report.h"

enum { MAX_MINOR_FINDINGS = 3 };

const char *const gpu_severities[] = {"low", "medium", "high"};

static void add_code_line(struct page *page, const char *start, struct page_link link)
{
    struct page_block *line = page_add(page, PAGE_CODE, "%s %s", start, page_row_line(page, link.subject, link.item));
    line->indent = 1;
    line->link = link;
}

static void add_evidence(struct page *page, const struct gpu_explanation *explanation,
                         const struct gpu_evidence *evidence)
{
    const char *cycles = page_number(page, evidence->cost.cycles);
    add_code_line(page, page_format(page, "%11s at", cycles), gpu_link_to(explanation, evidence->row, evidence->place));
    bool is_elsewhere = place_cycles(evidence->producer_place) > 0;
    if (evidence->producer != GPU_NONE)
        add_code_line(
            page, page_format(page, "%*s", (int)MAX(strlen(cycles), 11) + 3, "because of"),
            gpu_link_to(explanation, evidence->producer, is_elsewhere ? evidence->producer_place : evidence->place));
    if (evidence->note)
        page_add(page, PAGE_TEXT, "%s", evidence->note)->indent = 6;
}

static const char *cost_of(struct page *page, const struct gpu_finding *finding)
{
    return page_format(page, "%s cycles, %s of %s", page_number(page, finding->cost.cycles),
                       page_percent(page, ratio(finding->cost.cycles, finding->whole)), finding->whole_name);
}

static const char *gain_of(struct page *page, const struct gpu_explanation *explanation,
                           const struct gpu_finding *finding)
{
    return page_format(page, "at most %s of %s", page_percent(page, finding->gain),
                       explanation->main_loop != GPU_NONE ? "the main loop's cycles" : "wave time");
}

static void mark_title(struct page_block *title, const struct gpu_explanation *explanation,
                       const struct gpu_finding *finding)
{
    title->tone = gpu_severities[finding->severity];
    title->link = gpu_link_to(explanation, finding->evidence_count ? finding->evidence->row : GPU_NONE, finding->place);
}

static struct page_block *add_title(struct page *page, const struct gpu_explanation *explanation, size_t index)
{
    const struct gpu_finding *finding = &explanation->findings.items[index];
    struct page_block *title =
        page_add(page, PAGE_FINDING, "%zu. %s (%s)", index + 1, finding->title, gpu_severities[finding->severity]);
    mark_title(title, explanation, finding);
    return title;
}

static void add_minor_finding(struct page *page, const struct gpu_explanation *explanation,
                              const struct gpu_finding *finding)
{
    const char *worth = finding->fix ? page_format(page, "A fix can save %s.", gain_of(page, explanation, finding))
                                     : page_format(page, "%s is exposed.",
                                                   page_percent(page, ratio(finding->cost.exposed, finding->whole)));
    mark_title(page_add(page, PAGE_TEXT, "%s: %s. %s", finding->title, cost_of(page, finding), worth), explanation,
               finding);
}

static void add_finding(struct page *page, const struct gpu_explanation *explanation, size_t index)
{
    const struct gpu_finding *finding = &explanation->findings.items[index];
    add_title(page, explanation, index);
    page_add(page, PAGE_TEXT, "%s; %s of %s is exposed. %s", cost_of(page, finding),
             page_percent(page, ratio(finding->cost.exposed, finding->whole)), finding->whole_name,
             or_empty(finding->detail))
        ->indent = 1;
    for (size_t i = 0; i < finding->evidence_count; i++)
        add_evidence(page, explanation, &finding->evidence[i]);
    page_add(page, PAGE_TEXT, "Try: %s", finding->advice)->indent = 1;
    if (!finding->fix)
        return;
    const char *limit = finding->gain_limit ? page_format(page, " Then the %s is the limit.", finding->gain_limit) : "";
    page_add(page, PAGE_TEXT, "Ceiling: %s would go %s.%s", gain_of(page, explanation, finding), finding->fix, limit)
        ->indent = 1;
}

/* Returns how many findings are worth telling at length. */
static size_t begin_findings(struct page *page, const struct gpu_explanation *explanation, size_t top,
                             const char *section)
{
    size_t full = 0;
    while (full < MIN(explanation->findings.count, top) &&
           (top == SIZE_MAX || explanation->findings.items[full].severity > SEVERITY_LOW))
        full++;
    page_add(page, PAGE_HEADING, "Findings")->section = section;
    if (full == 0)
        page_add(page, PAGE_TEXT, "Nothing stands out: no finding is worth 2%% of wave time.");
    return full;
}

void page_brief_findings(struct page *page, const struct gpu_explanation *explanation, size_t top)
{
    size_t shown = begin_findings(page, explanation, top, "findings");
    for (size_t i = 0; i < shown; i++) {
        const struct gpu_finding *finding = &explanation->findings.items[i];
        struct page_block *title = add_title(page, explanation, i);
        if (finding->evidence_count == 0 && place_cycles(finding->place) == 0)
            title->section = "findings";
        const char *ceiling = "";
        if (finding->fix)
            ceiling = page_format(page, "A fix can save %s.", gain_of(page, explanation, finding));
        page_add(page, PAGE_TEXT, "%s of %s. %s %s", page_percent(page, ratio(finding->cost.cycles, finding->whole)),
                 finding->whole_name, or_empty(finding->detail), ceiling)
            ->indent = 1;
        if (i == 0)
            page_add(page, PAGE_TEXT, "Try: %s", finding->advice)->indent = 1;
    }
    if (explanation->findings.count > 0)
        page_add(page, PAGE_TEXT, "All findings, with evidence and advice")->section = "findings";
}

void page_findings(struct page *page, const struct gpu_explanation *explanation, size_t top)
{
    size_t count = explanation->findings.count;
    size_t full = begin_findings(page, explanation, top ? top : GPU_DEFAULT_FINDINGS, NULL);
    for (size_t i = 0; i < full; i++)
        add_finding(page, explanation, i);
    if (count > full)
        page_add(page, PAGE_HEADING, "Further findings");
    for (size_t i = full; i < MIN(count, full + MAX_MINOR_FINDINGS); i++)
        add_minor_finding(page, explanation, &explanation->findings.items[i]);
    page_rest(page, full + MAX_MINOR_FINDINGS, count);
}
