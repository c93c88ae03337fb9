/* What `explain` always says: the budget and the findings. */
#include "gpu/report/report.h"

#include <math.h>

enum { MAX_MINOR_FINDINGS = 3 };
static const double least_percent = 1;

const char *const gpu_severities[] = {"low", "medium", "high"};

const char *gpu_caveat(const struct gpu_explanation *explanation)
{
    if (explanation->summary.placed_records >= explanation->summary.records)
        return NULL;
    return "Among records without an instruction, matrix instructions count as vector ones and hide too little, so "
           "the exposed shares are off. Their waits and barriers cannot be told apart, and their loops are not found.";
}

static void add_size(struct page *page, const struct gpu_explanation *explanation)
{
    const tks_gpu_summary *summary = &explanation->summary;
    page_add(page, PAGE_TEXT, "%s, %s traced wave%s, %s instructions, %s cycles of wave time%s",
             summary->chip[0] ? summary->chip
                              : page_format(page, "%s family", summary->family[0] ? summary->family : "unknown"),
             page_number(page, (int64_t)explanation->waves.count), explanation->waves.count == 1 ? "" : "s",
             page_number(page, (int64_t)summary->records), page_number(page, explanation->total.cycles),
             summary->load_address_guessed ? "; the load address is a guess" : "");
    if (explanation->silent_waves)
        page_add(page, PAGE_TEXT, "Left out: %s more wave%s of %s cycles, whose instructions were not traced.",
                 page_number(page, explanation->silent_waves), explanation->silent_waves == 1 ? "" : "s",
                 page_number(page, explanation->silent_cycles));
    if (gpu_caveat(explanation)) {
        double share = ratio((int64_t)(summary->records - summary->placed_records), (int64_t)summary->records);
        page_add(page, PAGE_TEXT, "The instructions of %s of the records are not known. %s %s",
                 page_percent(page, share), gpu_caveat(explanation), gpu_remedy_for_code(explanation));
    }
}

void page_heading(struct page *page, const struct gpu_explanation *explanation)
{
    page_add(page, PAGE_TITLE, "%s", page_dispatch(page, &explanation->summary));
    if (explanation->why_empty)
        page_add(page, PAGE_TEXT, "%s", explanation->why_empty);
    else
        add_size(page, explanation);
}

void page_verdict(struct page *page, const struct gpu_explanation *explanation)
{
    bool has_loop = explanation->main_loop != GPU_NONE;
    struct page_block *verdict =
        page_add(page, PAGE_TEXT, "The %s %s", has_loop ? "main loop" : "kernel", gpu_main_bound(explanation)->verdict);
    if (has_loop) {
        const struct gpu_loop *loop = &explanation->loops.items[explanation->main_loop];
        verdict->link = gpu_link_to(explanation, loop->header, loop->typical);
    }
}

void page_heading_and_verdict(struct page *page, const struct gpu_explanation *explanation)
{
    page_add(page, PAGE_TITLE, "%s", page_dispatch(page, &explanation->summary));
    page_verdict(page, explanation);
    add_size(page, explanation);
}

static double cycles_of(const void *tallies, size_t index)
{
    return (double)((const struct gpu_tally *)tallies)[index].cycles;
}

static void add_budget_row(struct page *page, struct gpu_tally tally, int64_t whole, const char *label)
{
    struct page_block *row = page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s", page_number(page, tally.cycles),
                                      page_percent(page, ratio(tally.cycles, whole)),
                                      page_percent(page, ratio(tally.exposed, whole)), label);
    row->bar = (double)tally.exposed;
    row->high = (double)tally.cycles;
}

static void add_phases(struct page *page, const struct gpu_explanation *explanation)
{
    const char *list = "";
    for (size_t phase = 0; phase < PHASE_COUNT; phase++)
        if (explanation->phases[phase].cycles > 0)
            list = page_format(page, "%s%s%s %s", list, *list ? ", " : "", gpu_phases[phase].label,
                               page_percent(page, ratio(explanation->phases[phase].cycles, explanation->total.cycles)));
    if (explanation->loops.count > 0)
        page_add(page, PAGE_TEXT, "Phases: %s.", list);
}

static void add_main_loop(struct page *page, const struct gpu_explanation *explanation)
{
    const struct gpu_loop *loop = &explanation->loops.items[explanation->main_loop];
    double per_wave = gpu_matrix_efficiency(loop, loop->sums.cycles);
    const char *matrix =
        !isnan(per_wave)
            ? page_format(page, " MFMA efficiency is %s per wave and %s per SIMD.", page_percent(page, per_wave),
                          page_percent(page, gpu_matrix_efficiency(loop, loop->simd_cycles)))
        : loop->sums.matrix_instructions
            ? " MFMA efficiency is not known: a matrix opcode is not in the table of cycles."
            : "";
    page_add(page, PAGE_TEXT,
             "Main loop: at %s, %.1f iterations a wave of %.1f cycles (median %s; 80%% take %s to %s).%s",
             page_address(page, explanation, loop->header), ratio(loop->iterations, (int64_t)loop->waves.count),
             ratio(loop->sums.cycles, loop->iterations), page_number(page, loop->spread.median),
             page_number(page, loop->spread.p10), page_number(page, loop->spread.p90), matrix)
        ->link = gpu_link_to(explanation, loop->header, loop->typical);
}

void page_budget(struct page *page, const struct gpu_explanation *explanation)
{
    int64_t whole = explanation->total.cycles;
    size_t count;
    const uint32_t *order = page_rank(page, CAUSE_COUNT, cycles_of, explanation->budget, &count);
    struct gpu_tally rest = {0};
    page_add(page, PAGE_HEADING, "Where wave time goes");
    page_table(page, "rrrl", "Cycles\tShare\tExposed\tCause");
    for (size_t i = 0; i < count; i++) {
        struct gpu_tally tally = explanation->budget[order[i]];
        if (100 * ratio(tally.cycles, whole) >= least_percent || (i + 1 == count && rest.cycles == 0))
            add_budget_row(page, tally, whole, gpu_causes[order[i]].label);
        else
            rest = tally_sum(rest, tally);
    }
    if (rest.cycles > 0)
        add_budget_row(page, rest, whole, "causes of under 1% each");
    page_add(page, PAGE_HEADING, "Shape");
    add_phases(page, explanation);
    if (explanation->main_loop != GPU_NONE)
        add_main_loop(page, explanation);
    page_add(page, PAGE_TEXT, "Occupancy: %s", page_occupancy_line(page, &explanation->occupancy));
}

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
    if (evidence->producer != GPU_NONE)
        add_code_line(page, page_format(page, "%*s", (int)MAX(strlen(cycles), 11) + 3, "because of"),
                      gpu_link_to(explanation, evidence->producer, evidence->place));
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
    mark_title(
        page_add(page, PAGE_FINDING, "%zu. %s (%s)", index + 1, finding->title, gpu_severities[finding->severity]),
        explanation, finding);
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

void page_findings(struct page *page, const struct gpu_explanation *explanation, size_t top)
{
    size_t count = explanation->findings.count, full = 0;
    while (full < MIN(count, top ? top : GPU_DEFAULT_FINDINGS) &&
           (top == SIZE_MAX || explanation->findings.items[full].severity > SEVERITY_LOW))
        full++;
    page_add(page, PAGE_HEADING, "Findings");
    if (full == 0)
        page_add(page, PAGE_TEXT, "Nothing stands out: no finding is worth 2%% of wave time.");
    for (size_t i = 0; i < full; i++)
        add_finding(page, explanation, i);
    if (count > full)
        page_add(page, PAGE_HEADING, "Further findings");
    for (size_t i = full; i < MIN(count, full + MAX_MINOR_FINDINGS); i++)
        add_minor_finding(page, explanation, &explanation->findings.items[i]);
    page_rest(page, full + MAX_MINOR_FINDINGS, count);
}
