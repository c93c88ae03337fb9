/* What bounds each loop, for people and as JSON. */
#include "gpu/report/tables.h"

#include <math.h>

/* NaN if the size of a workgroup is not known. */
static double of_workgroup(const struct gpu_explanation *explanation, double of_wave)
{
    return explanation->occupancy.group_is_known ? of_wave * explanation->occupancy.group_waves : NAN;
}

static const char *least_text(struct page *page, double least)
{
    return isnan(least) ? "not known" : page_number(page, llround(least));
}

static void add_units(struct page *page, const struct gpu_bound *bound)
{
    page_table(page, "lrrr", "Pipe\tInstructions\tLeast cycles\tBusy");
    for (size_t unit = 0; unit < UNIT_COUNT; unit++) {
        double least = bound->least[unit], share = least / bound->cycles;
        struct page_block *row = page_add(page, PAGE_ROW, "%s\t%.1f\t%s\t%s", gpu_mixes[unit].label,
                                          bound->demand.mix[unit], least_text(page, least), page_percent(page, share));
        row->bar = isnan(least) ? 0 : least;
    }
    page_add(page, PAGE_ROW, "as it ran\t\t%s\t", page_number(page, llround(bound->cycles)))->bar = bound->cycles;
}

/* It exceeds the cycles that were measured where caches supply a part of the bytes. */
static void add_hbm_row(struct page *page, const struct gpu_bound *bound)
{
    double cycles = bound->cycles * gpu_bytes_per_cycle(bound) / bound->hbm_share;
    struct page_block *row = page_add(page, PAGE_ROW, "HBM, without caches\t%s", page_number(page, llround(cycles)));
    row->bar = cycles;
    row->style = gpu_causes[CAUSE_WAIT_MEMORY].label;
    row->section = "bounds";
}

void page_pipe_chart(struct page *page, const struct gpu_explanation *explanation)
{
    static const enum gpu_cause looks[UNIT_COUNT] = {[UNIT_MATRIX] = CAUSE_ISSUE_MATRIX,
                                                     [UNIT_VECTOR] = CAUSE_ISSUE_VECTOR,
                                                     [UNIT_LDS] = CAUSE_ISSUE_MEMORY,
                                                     [UNIT_MEMORY] = CAUSE_ISSUE_MEMORY,
                                                     [UNIT_SCALAR] = CAUSE_ISSUE_SCALAR};
    const struct gpu_bound *bound = gpu_main_bound(explanation);
    bool has_loop = explanation->main_loop != GPU_NONE;
    page_add(page, PAGE_HEADING, "The least cycles of %s, by pipe", has_loop ? "an iteration" : "a wave")->section =
        "bounds";
    page_table(page, "lrr", "Pipe\tCycles\tBusy")->chart = PAGE_BARS;
    for (size_t unit = 0; unit < UNIT_COUNT; unit++) {
        double least = bound->least[unit];
        struct page_block *row = page_add(page, PAGE_ROW, "%s\t%s\t%s", gpu_units[unit].label, least_text(page, least),
                                          page_percent(page, least / bound->cycles));
        row->bar = isnan(least) ? 0 : least;
        row->style = gpu_causes[looks[unit]].label;
        row->section = "bounds";
    }
    if (bound->how == BOUND_BANDWIDTH)
        add_hbm_row(page, bound);
    struct page_block *measured = page_add(page, PAGE_ROW, "as it ran\t%s", page_number(page, llround(bound->cycles)));
    measured->bar = bound->cycles;
    measured->section = has_loop ? "iteration" : "bounds";
    page_add(page, PAGE_TEXT,
             "%s cannot be shorter than the work of its busiest pipe, which it shares with the other waves.",
             has_loop ? "An iteration" : "A wave");
}

static void add_work(struct page *page, const struct gpu_explanation *explanation, const struct gpu_bound *bound)
{
    const struct gpu_demand *demand = &bound->demand;
    bool knows_group = explanation->occupancy.group_is_known;
    double waves = knows_group ? explanation->occupancy.group_waves : 1;
    page_add(page, PAGE_TEXT, "%s does %s FLOPs, loads %s bytes and stores %s.", knows_group ? "A workgroup" : "A wave",
             page_number(page, llround(waves * demand->flops)), page_number(page, llround(waves * demand->loaded)),
             page_number(page, llround(waves * demand->stored)));
    if (demand->loaded > 0)
        page_add(page, PAGE_TEXT,
                 "A CU moves %.1f bytes a cycle, with at most %s in flight on average. A wave has a load in flight "
                 "for at most %s of its time.",
                 gpu_bytes_per_cycle(bound), page_number(page, llround(gpu_bytes_in_flight(bound))),
                 page_percent(page, gpu_flight_share(bound)));
}

static void add_figures(struct page *page, const struct gpu_explanation *explanation, const struct gpu_bound *bound)
{
    page_add(page, PAGE_TEXT, "The waves that run it at a time share the pipes: %.1f on a SIMD and %.1f on a CU.",
             bound->waves_per_simd, bound->waves_per_cu);
    add_work(page, explanation, bound);
    add_units(page, bound);
}

static double loop_cycles(const void *loops, size_t index)
{
    return (double)((const struct gpu_loop *)loops)[index].sums.cycles;
}

void page_add_bounds(const struct tables *tables)
{
    struct page *page = tables->page;
    const struct gpu_explanation *explanation = tables->explanation;
    page_add(page, PAGE_HEADING, "Bounds");
    if (gpu_lacks_code(explanation)) {
        page_add(page, PAGE_TEXT, "The kernel %s", explanation->bound.verdict);
        return;
    }
    page_add(page, PAGE_TEXT, "Figures are for one iteration, and take all lanes to be active.");
    if (explanation->main_loop == GPU_NONE) {
        page_add(page, PAGE_FINDING, "The kernel, as one iteration, %s", explanation->bound.verdict);
        add_figures(page, explanation, &explanation->bound);
    }
    size_t count;
    const uint32_t *order = page_rank(page, explanation->loops.count, loop_cycles, explanation->loops.items, &count);
    for (size_t i = 0; i < MIN(count, tables->top); i++) {
        const struct gpu_loop *loop = &explanation->loops.items[order[i]];
        page_add(page, PAGE_FINDING, "The loop at %s %s", page_address(page, explanation, loop->header),
                 loop->bound.verdict)
            ->link = gpu_link_to(explanation, loop->header, loop->typical);
        if (loop->iterations > 0)
            add_figures(page, explanation, &loop->bound);
    }
    page_rest(page, tables->top, count);
}

void write_bound_json(struct json_writer *json, const struct gpu_explanation *explanation,
                      const struct gpu_bound *bound)
{
    const struct gpu_demand *demand = &bound->demand;
    /* Multiplying by it turns a figure that rests on the instructions into null where they are not known. */
    double known = gpu_lacks_code(explanation) ? NAN : 1;
    jw_string(json, "bound_by", bound->is_known ? gpu_units[bound->by].key : NULL);
    jw_string(json, "verdict", bound->verdict);
    jw_object(json, "least_cycles");
    for (size_t unit = 0; unit < UNIT_COUNT; unit++)
        jw_double(json, gpu_units[unit].key, known * bound->least[unit]);
    jw_end_object(json);
    jw_object(json, "mix");
    for (size_t kind = 0; kind < MIX_COUNT; kind++)
        jw_double(json, gpu_mixes[kind].key, known * demand->mix[kind]);
    jw_end_object(json);
    jw_double(json, "waves_per_simd", bound->waves_per_simd);
    jw_double(json, "waves_per_cu", bound->waves_per_cu);
    jw_double(json, "flops_per_iteration", known * of_workgroup(explanation, demand->flops));
    jw_double(json, "bytes_per_iteration", known * of_workgroup(explanation, demand->loaded));
    jw_double(json, "stored_bytes_per_iteration", known * of_workgroup(explanation, demand->stored));
    jw_double(json, "flops_per_wave_iteration", known * demand->flops);
    jw_double(json, "bytes_per_wave_iteration", known * demand->loaded);
    jw_double(json, "bytes_per_cu_cycle", known * gpu_bytes_per_cycle(bound));
    jw_double(json, "hbm_bytes_per_cu_cycle", bound->hbm_share > 0 ? bound->hbm_share : NAN);
    jw_double(json, "bytes_in_flight", known * gpu_bytes_in_flight(bound));
    jw_double(json, "in_flight_share", known * gpu_flight_share(bound));
}
