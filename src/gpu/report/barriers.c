/* Who was late to each barrier, for people. */
#include "gpu/report/tables.h"

static double barrier_weight(const void *explained, size_t index)
{
    const struct gpu_explanation *explanation = explained;
    return weight_of(explanation->rows.items[explanation->barriers.items[index].row].cost.stall) + 1;
}

static void add_barrier(const struct tables *tables, const struct gpu_barrier *barrier, bool with_arrivals)
{
    struct page *page = tables->page;
    const struct gpu_explanation *explanation = tables->explanation;
    const struct gpu_row *row = &explanation->rows.items[barrier->row];
    page_add(page, PAGE_FINDING, "%s", page_row_line(page, explanation, barrier->row))->link =
        gpu_link_to(explanation, barrier->row, row->worst);
    page_add(page, PAGE_TEXT, "%s in %s waited %s cycles, %s of them exposed.%s",
             page_count(page, (size_t)row->hits, "arrival", "arrivals"),
             page_count(page, (size_t)barrier->releases, "release", "releases"),
             page_number(page, row->cost.stall.cycles), page_number(page, row->cost.stall.exposed),
             barrier->untraced ? page_format(page, " In %s the last wave is not in the trace.",
                                             page_count(page, (size_t)barrier->untraced, "release", "releases"))
                               : "")
        ->indent = 1;
    if (2 * barrier->staggered > barrier->releases)
        page_add(page, PAGE_TEXT, "It is part of a ping-pong schedule: the other wave of a SIMD is at another barrier.")
            ->indent = 1;
    if (barrier->lateness > 0) {
        uint32_t culprit = barrier->culprit_producer != GPU_NONE ? barrier->culprit_producer : barrier->culprit;
        struct page_block *text = page_add(
            page, PAGE_TEXT,
            "The last wave comes %.0f cycles after the first on average, most often (%s) from SIMD %u slot %u. "
            "It loses %s of that time %s%s.",
            ratio(barrier->lateness, barrier->releases - barrier->untraced),
            page_count(page, (size_t)barrier->last_count, "time", "times"), barrier->last_simd, barrier->last_slot,
            page_percent(page, ratio(barrier->culprit_cycles, barrier->lateness)),
            gpu_causes[barrier->culprit_cause].label,
            culprit == GPU_NONE ? "" : page_format(page, ": %s", page_row_line(page, explanation, culprit)));
        text->indent = 1;
        text->link = gpu_link_to(explanation, culprit, barrier->culprit_place);
    }
    if (!with_arrivals)
        return;
    page_table(page, "rrl", "Arrives\tWaits\tIn its longest wait");
    for (size_t i = 0; i < barrier->arrival_count; i++) {
        struct gpu_place wait = barrier->arrivals[i], since_first = {wait.wave, barrier->arrivals->begin, wait.end};
        link_row(page_add(page, PAGE_ROW, "+%s\t%s\t%s", page_number(page, wait.begin - since_first.begin),
                          page_number(page, place_cycles(wait)), page_place(page, explanation, wait)),
                 explanation, GPU_NONE, since_first, (double)place_cycles(wait), 0);
    }
}

void page_add_barriers(const struct tables *tables)
{
    size_t count;
    const uint32_t *order =
        page_rank(tables->page, tables->explanation->barriers.count, barrier_weight, tables->explanation, &count);
    page_add(tables->page, PAGE_HEADING, "Barriers");
    if (count == 0)
        page_add(tables->page, PAGE_TEXT, "No wave is known to have met a barrier.");
    else if (!tables->explanation->waves.items->launch.has_workgroup)
        page_add(tables->page, PAGE_TEXT, "Workgroups are a guess: the waves of a CU that leave a barrier together.");
    for (size_t i = 0; i < MIN(count, tables->top); i++)
        add_barrier(tables, &tables->explanation->barriers.items[order[i]], i < tables->top / 3);
    page_rest(tables->page, tables->top, count);
}
