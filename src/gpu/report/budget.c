/* Where wave time goes, and the shape of the kernel. */
#include "gpu/analysis/costliest.h"
#include "gpu/report/report.h"

#include <math.h>

static const double least_percent = 1;

static double cycles_of(const void *tallies, size_t index)
{
    return (double)((const struct gpu_tally *)tallies)[index].cycles;
}

struct page_link gpu_link_to_cause(const struct gpu_explanation *explanation, enum gpu_cause cause)
{
    struct gpu_costliest costliest = gpu_costliest_of_cause(explanation, cause);
    return gpu_link_to(explanation, costliest.row, costliest.place);
}

/* A cause, or the small ones together. */
struct budget_line {
    const char *label;
    struct gpu_tally tally;
    enum gpu_cause largest;
};

/* The first `most` causes that are not small get a line each, the largest first. Returns the number of lines. */
static size_t list_budget(struct page *page, const struct gpu_explanation *explanation, size_t most,
                          struct budget_line lines[CAUSE_COUNT])
{
    size_t count;
    const uint32_t *order = page_rank(page, CAUSE_COUNT, cycles_of, explanation->budget, &count);
    for (size_t i = 0; i < count; i++) {
        lines[i] = (struct budget_line){gpu_causes[order[i]].label, explanation->budget[order[i]], order[i]};
        bool is_small = 100 * ratio(lines[i].tally.cycles, explanation->total.cycles) < least_percent;
        if ((!is_small && i < most) || i + 1 == count)
            continue;
        lines[i].label = is_small ? "causes of under 1% each" : page_format(page, "%zu other causes", count - i);
        for (size_t rest = i + 1; rest < count; rest++)
            lines[i].tally = tally_sum(lines[i].tally, explanation->budget[order[rest]]);
        return i + 1;
    }
    return count;
}

void page_budget_chart(struct page *page, const struct gpu_explanation *explanation, size_t most)
{
    int64_t whole = explanation->total.cycles;
    struct budget_line lines[CAUSE_COUNT];
    size_t count = list_budget(page, explanation, most, lines);
    page_add(page, PAGE_HEADING, "Where wave time goes")->section = "budget";
    page_table(page, "lrr", "Cause\tShare\tExposed")->chart = PAGE_SHARES;
    for (const struct budget_line *line = lines; line < lines + count; line++) {
        struct page_block *row =
            page_add(page, PAGE_ROW, "%s\t%s\t%s", line->label, page_percent(page, ratio(line->tally.cycles, whole)),
                     page_percent(page, ratio(line->tally.exposed, whole)));
        row->bar = (double)line->tally.cycles;
        if (line->label == gpu_causes[line->largest].label) {
            row->style = line->label;
            row->link = gpu_link_to_cause(explanation, line->largest);
        } else {
            row->section = "budget";
        }
    }
    page_add(page, PAGE_TEXT, "Time is exposed when no other wave of the SIMD fills the gap.");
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
    struct budget_line lines[CAUSE_COUNT];
    size_t count = list_budget(page, explanation, CAUSE_COUNT, lines);
    page_add(page, PAGE_HEADING, "Where wave time goes");
    page_table(page, "rrrl", "Cycles\tShare\tExposed\tCause");
    for (const struct budget_line *line = lines; line < lines + count; line++) {
        struct page_block *row = page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s", page_number(page, line->tally.cycles),
                                          page_percent(page, ratio(line->tally.cycles, whole)),
                                          page_percent(page, ratio(line->tally.exposed, whole)), line->label);
        row->bar = (double)line->tally.exposed;
        row->high = (double)line->tally.cycles;
        row->link = gpu_link_to_cause(explanation, line->largest);
    }
    page_add(page, PAGE_HEADING, "Shape");
    add_phases(page, explanation);
    if (explanation->main_loop != GPU_NONE)
        add_main_loop(page, explanation);
    page_occupancy(page, explanation);
}
