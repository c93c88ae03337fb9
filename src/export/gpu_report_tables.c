/* The tables that `explain --show` adds. */
#include "export/gpu_report.h"

const char *const amdgpu_limit_names[AMDGPU_LIMIT_COUNT] = {"wave slots", "vector registers", "scalar registers",
                                                            "LDS"};

struct tables {
    struct page *page;
    const struct gpu_explanation *explanation;
    size_t top;
};

static void link_row(struct page_block *block, const struct gpu_explanation *explanation, uint32_t row,
                     struct gpu_place place, double bar, double high)
{
    block->link = (struct page_link){explanation, row, place};
    block->bar = bar;
    block->high = high;
}

static double loop_cycles(const void *loops, size_t index)
{
    return (double)((const struct gpu_loop *)loops)[index].sums.cycles + 1;
}

/* The costliest, in the order of the code. A loop costs at least as much as those that it holds. */
static void add_loops(const struct tables *tables)
{
    struct page *page = tables->page;
    const struct gpu_explanation *explanation = tables->explanation;
    size_t count, shown = 0;
    const uint32_t *order = page_rank(page, explanation->loops.count, loop_cycles, explanation->loops.items, &count);
    page_add(page, PAGE_HEADING, "Loops");
    if (count == 0) {
        page_add(page, PAGE_TEXT, "No wave ran a loop%s.",
                 explanation->summary.placed_records ? "" : " whose instructions are known");
        return;
    }
    uint32_t last = order[MIN(count, tables->top) - 1];
    int64_t least = explanation->loops.items[last].sums.cycles;
    page_table(page, "crrrrrrrrrrl",
               "Loop\tShare\tEntries\tIterations\tInstr.\tCycles\tMedian\t10%\t90%\tMFMA/wave\tMFMA/SIMD\tSource");
    for (uint32_t i = 0; i < explanation->loops.count; i++) {
        const struct gpu_loop *loop = &explanation->loops.items[i];
        if (loop->sums.cycles < least || (loop->sums.cycles == least && i > last))
            continue;
        bool has_matrix = loop->sums.matrix_instructions > 0;
        shown++;
        link_row(page_add(page, PAGE_ROW, "%*s%s%s\t%s\t%s\t%s\t%.1f\t%.1f\t%s\t%s\t%s\t%s\t%s\t%s",
                          2 * (int)(loop->depth - 1), "", page_address(page, explanation, loop->header),
                          i == explanation->main_loop ? " (main)" : "",
                          page_percent(page, ratio(loop->sums.cycles, explanation->total.cycles)),
                          page_number(page, loop->entries), page_number(page, loop->iterations),
                          ratio(loop->sums.instructions, loop->iterations), ratio(loop->sums.cycles, loop->iterations),
                          page_number(page, loop->spread.median), page_number(page, loop->spread.p10),
                          page_number(page, loop->spread.p90),
                          has_matrix ? page_percent(page, gpu_matrix_efficiency(loop, loop->sums.cycles)) : "",
                          has_matrix ? page_percent(page, gpu_matrix_efficiency(loop, loop->simd_cycles)) : "",
                          page_row_source(page, explanation, loop->header)),
                 explanation, loop->header, loop->typical, (double)loop->sums.cycles, 0);
    }
    page_rest(page, shown, count);
    page_add(page, PAGE_TEXT,
             "Instructions and cycles are per iteration. An MFMA efficiency of \"-\" means a matrix opcode that is not "
             "in the table of cycles.");
}

static void add_outliers(struct page *page, const struct gpu_explanation *explanation, const struct gpu_loop *loop)
{
    page_table(page, "lrrl", "Look at\tCycles\tOf median\tWhere");
    for (size_t i = 0; i <= 2 * (size_t)GPU_OUTLIERS; i++) {
        const struct gpu_loop_wave *wave =
            i > GPU_OUTLIERS && i - GPU_OUTLIERS <= loop->waves.count ? &loop->waves.items[i - GPU_OUTLIERS - 1] : NULL;
        struct gpu_place place = wave                ? wave->place
                                 : i == 0            ? loop->typical
                                 : i <= GPU_OUTLIERS ? loop->slowest[i - 1]
                                                     : (struct gpu_place){0};
        double cycles = wave ? ratio(wave->cycles, wave->iterations) : (double)place_cycles(place);
        bool is_outlier = gpu_is_outlier(cycles, (double)loop->spread.median);
        if (place_cycles(place) > 0 && (is_outlier || i <= 1 || i == GPU_OUTLIERS + 1))
            link_row(page_add(page, PAGE_ROW, "%s\t%.0f\t%.2f\t%s",
                              i == 0       ? "a typical iteration"
                              : wave       ? (is_outlier ? "an outlier wave" : "the slowest wave")
                              : is_outlier ? "an outlier iteration"
                                           : "the slowest iteration",
                              cycles, cycles / (double)MAX(loop->spread.median, 1),
                              page_place(page, explanation, place)),
                     explanation, GPU_NONE, place, cycles, 0);
    }
}

void page_iteration(struct page *page, const struct gpu_explanation *explanation, uint32_t index, size_t most_rows)
{
    const struct gpu_loop *loop = &explanation->loops.items[index];
    size_t count = 0, span = loop->last - loop->first + 1;
    page_add(page, PAGE_HEADING, "A typical iteration of the loop at %s",
             page_address(page, explanation, loop->header));
    add_outliers(page, explanation, loop);
    page_table(page, "rrrrrrccl", "Runs\tMedian\t10%\t90%\tMost\tExposed\tAddress\tInstruction\tSource");
    for (size_t i = 0; i < span; i++) {
        uint32_t at = loop->first + (uint32_t)((loop->header - loop->first + i) % span);
        const struct gpu_row *row = &explanation->rows.items[at];
        if (!gpu_loop_holds(explanation, index, at) || count++ >= most_rows)
            continue;
        struct page_block *added =
            page_add(page, PAGE_ROW, "%.2f\t%s\t%s\t%s\t%s\t%.1f\t%s", ratio(row->hits, loop->iterations),
                     page_number(page, row->spread.median), page_number(page, row->spread.p10),
                     page_number(page, row->spread.p90), page_number(page, row->spread.most),
                     ratio(row_total(row).exposed, row->hits), page_row_cells(page, explanation, at));
        link_row(added, explanation, at, row->worst, (double)row->spread.median, (double)row->spread.p90);
        added->low = (double)row->spread.p10;
    }
    page_rest(page, most_rows, count);
    page_add(page, PAGE_TEXT,
             "Runs are per iteration. Cycles are per run, with the gap before it; Exposed is their mean.");
}

static double count_of(const void *counts, size_t index)
{
    return (double)((const int64_t *)counts)[index];
}

static double row_bubble(const void *rows, size_t index)
{
    return (double)((const struct gpu_row *)rows)[index].bubble;
}

static uint32_t main_producer(const struct gpu_explanation *explanation, uint32_t waiter)
{
    const struct gpu_link *best = NULL;
    for (size_t i = 0; explanation->rows.items[waiter].kind == KIND_WAIT && i < explanation->links.count; i++) {
        const struct gpu_link *link = &explanation->links.items[i];
        best = link->waiter == waiter && link->bubble > (best ? best->bubble : 0) ? link : best;
    }
    return best ? best->producer : GPU_NONE;
}

static void add_matrix(const struct tables *tables)
{
    struct page *page = tables->page;
    const struct gpu_explanation *explanation = tables->explanation;
    const struct gpu_matrix_pipe *pipe = &explanation->matrix;
    page_add(page, PAGE_HEADING, "The matrix pipe");
    if (pipe->busy == 0) {
        page_add(page, PAGE_TEXT, "No wave is known to have run a matrix instruction.");
        return;
    }
    page_add(page, PAGE_TEXT,
             "It is busy for %s of the traced SIMDs' time, and idle for %s in bubbles between matrix "
             "instructions and for %s before the first and after the last.",
             page_percent(page, ratio(pipe->busy, pipe->span)), page_percent(page, ratio(pipe->bubbles, pipe->span)),
             page_percent(page, ratio(pipe->edges, pipe->span)))
        ->link = (struct page_link){explanation, GPU_NONE, pipe->longest};
    for (uint32_t i = 0; i < explanation->rows.count; i++)
        if (explanation->rows.items[i].kind == KIND_MATRIX && !explanation->rows.items[i].matrix_cycles) {
            const char *text = explanation->rows.items[i].instruction->text;
            page_add(page, PAGE_TEXT,
                     "These figures are a guess: %.*s is not in the table of cycles for this chip, so its "
                     "recorded time stands in.",
                     (int)MIN(strcspn(text, " "), 80), text);
            break;
        }
    size_t count;
    const uint32_t *order = page_rank(page, CAUSE_COUNT, count_of, pipe->causes, &count);
    if (count == 0)
        return;
    page_table(page, "rrl", "Idle cycles\tShare\tThe wave that ended the bubble was");
    for (size_t i = 0; i < MIN(count, tables->top); i++)
        page_add(page, PAGE_ROW, "%s\t%s\t%s", page_number(page, pipe->causes[order[i]]),
                 page_percent(page, ratio(pipe->causes[order[i]], pipe->bubbles)), gpu_causes[order[i]].label)
            ->bar = (double)pipe->causes[order[i]];
    page_rest(page, tables->top, count);
    order = page_rank(page, explanation->rows.count, row_bubble, explanation->rows.items, &count);
    page_table(page, "rrccl", "Idle cycles\tShare\tAddress\tInstruction\tSource");
    for (size_t i = 0; i < MIN(count, tables->top); i++) {
        const struct gpu_row *row = &explanation->rows.items[order[i]];
        uint32_t producer = main_producer(explanation, order[i]);
        link_row(page_add(page, PAGE_ROW, "%s\t%s\t%s", page_number(page, row->bubble),
                          page_percent(page, ratio(row->bubble, pipe->bubbles)),
                          page_row_cells(page, explanation, order[i])),
                 explanation, order[i], row->worst, (double)row->bubble, 0);
        if (producer != GPU_NONE)
            link_row(page_add(page, PAGE_ROW, "\tfor\t%s", page_row_cells(page, explanation, producer)), explanation,
                     producer, row->worst, 0, 0);
    }
    page_rest(page, tables->top, count);
}

/* Exposed cycles decide, and all cycles break ties. */
static double weight_of(struct gpu_tally tally)
{
    return (double)tally.exposed + ratio(tally.cycles, tally.cycles + 1);
}

static double link_weight(const void *links, size_t index)
{
    return weight_of(((const struct gpu_link *)links)[index].stall);
}

static double charged_weight(const void *rows, size_t index)
{
    return weight_of(((const struct gpu_row *)rows)[index].charged);
}

static void add_waits(const struct tables *tables)
{
    struct page *page = tables->page;
    const struct gpu_explanation *explanation = tables->explanation;
    size_t count;
    const uint32_t *order = page_rank(page, explanation->links.count, link_weight, explanation->links.items, &count);
    page_add(page, PAGE_HEADING, "Waits, and what they blocked on");
    if (count == 0) {
        page_add(page, PAGE_TEXT, "No wait is known to have blocked.");
        return;
    }
    page_table(page, "rrrrrccl", "Exposed\tCycles\tTimes\tLead\tUnsure\tAddress\tInstruction\tSource");
    for (size_t i = 0; i < MIN(count, tables->top); i++) {
        const struct gpu_link *link = &explanation->links.items[order[i]];
        link_row(page_add(page, PAGE_ROW, "%s\t%s\t%s\t\t%s\t%s", page_number(page, link->stall.exposed),
                          page_number(page, link->stall.cycles), page_number(page, link->count),
                          link->uncertain ? page_percent(page, ratio(link->uncertain, link->count)) : "",
                          page_row_cells(page, explanation, link->waiter)),
                 explanation, link->waiter, link->worst, (double)link->stall.exposed, (double)link->stall.cycles);
        if (link->producer != GPU_NONE)
            link_row(page_add(page, PAGE_ROW, "\t\tfor\t%.0f in %.0f\t\t%s", link->lead_cycles / (double)link->count,
                              link->lead_instructions / (double)link->count,
                              page_row_cells(page, explanation, link->producer)),
                     explanation, link->producer, link->worst, 0, 0);
    }
    page_rest(page, tables->top, count);
    page_add(page, PAGE_TEXT,
             "Lead is how early the operation was issued, as cycles in instructions. Unsure is how often "
             "another one may have returned last; the one named is then a guess.");
    order = page_rank(page, explanation->rows.count, charged_weight, explanation->rows.items, &count);
    page_add(page, PAGE_HEADING, "The same cycles, charged to the operation waited for");
    page_table(page, "rrccl", "Exposed\tCycles\tAddress\tInstruction\tSource");
    for (size_t i = 0; i < MIN(count, tables->top); i++) {
        const struct gpu_row *row = &explanation->rows.items[order[i]];
        link_row(page_add(page, PAGE_ROW, "%s\t%s\t%s", page_number(page, row->charged.exposed),
                          page_number(page, row->charged.cycles), page_row_cells(page, explanation, order[i])),
                 explanation, order[i], row->worst, (double)row->charged.exposed, (double)row->charged.cycles);
    }
    page_rest(page, tables->top, count);
}

static double row_weight(const void *rows, size_t index)
{
    return weight_of(row_total(&((const struct gpu_row *)rows)[index]));
}

static void add_exposure(const struct tables *tables, struct gpu_tally total, struct gpu_tally charged, uint32_t row,
                         const char *what)
{
    struct page *page = tables->page;
    link_row(page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s", page_number(page, total.exposed),
                      page_percent(page, ratio(total.exposed, tables->explanation->total.cycles)),
                      page_number(page, total.cycles - total.exposed),
                      charged.exposed ? page_number(page, charged.exposed) : "", what),
             tables->explanation, row, tables->explanation->rows.items[row].worst, (double)total.exposed,
             (double)total.cycles);
}

static void add_groups(const struct tables *tables, const gpu_groups *groups, const char *heading)
{
    struct page *page = tables->page;
    if (groups->count == 0)
        return;
    page_add(page, PAGE_HEADING, "Exposed cycles by %s", heading);
    page_table(page, "rrrrll", "Exposed\tShare\tHidden\tCaused\tSource\tCall of");
    for (size_t i = 0; i < MIN(groups->count, tables->top); i++) {
        const struct gpu_group *group = &groups->items[i];
        add_exposure(
            tables, group->total, group->charged, group->row,
            page_format(page, "%s\t%.80s", page_source(page, group->source), group->callee ? group->callee : ""));
    }
    page_rest(page, tables->top, groups->count);
}

static void add_stalls(const struct tables *tables)
{
    struct page *page = tables->page;
    const struct gpu_explanation *explanation = tables->explanation;
    size_t count;
    const uint32_t *order = page_rank(page, explanation->rows.count, row_weight, explanation->rows.items, &count);
    page_add(page, PAGE_HEADING, "Exposed cycles by instruction");
    page_table(page, "rrrrccl", "Exposed\tShare\tHidden\tCaused\tAddress\tInstruction\tSource");
    for (size_t i = 0; i < MIN(count, tables->top); i++) {
        const struct gpu_row *row = &explanation->rows.items[order[i]];
        add_exposure(tables, row_total(row), row->charged, order[i], page_row_cells(page, explanation, order[i]));
    }
    page_rest(page, tables->top, count);
    add_groups(tables, &explanation->lines, "source line");
    add_groups(tables, &explanation->call_sites, "call site");
}

static double barrier_weight(const void *explained, size_t index)
{
    const struct gpu_explanation *explanation = explained;
    return weight_of(explanation->rows.items[explanation->barriers.items[index].row].stall) + 1;
}

static void add_barrier(const struct tables *tables, const struct gpu_barrier *barrier, bool with_arrivals)
{
    struct page *page = tables->page;
    const struct gpu_explanation *explanation = tables->explanation;
    const struct gpu_row *row = &explanation->rows.items[barrier->row];
    page_add(page, PAGE_FINDING, "%s", page_row_line(page, explanation, barrier->row))->link =
        (struct page_link){explanation, barrier->row, row->worst};
    page_add(page, PAGE_TEXT, "%s arrivals in %s releases wait %s cycles, %s of them exposed.%s",
             page_number(page, row->hits), page_number(page, barrier->releases), page_number(page, row->stall.cycles),
             page_number(page, row->stall.exposed),
             barrier->untraced ? page_format(page, " In %s releases the last wave is not in the trace.",
                                             page_number(page, barrier->untraced))
                               : "")
        ->indent = 1;
    if (barrier->lateness > 0) {
        uint32_t culprit = barrier->culprit_producer != GPU_NONE ? barrier->culprit_producer : barrier->culprit;
        struct page_block *text =
            page_add(page, PAGE_TEXT,
                     "The last wave comes %.0f cycles after the first, %s times from SIMD %u slot %u. For %s of that "
                     "time, it was mainly %s%s.",
                     ratio(barrier->lateness, barrier->releases - barrier->untraced),
                     page_number(page, barrier->last_count), barrier->last_simd, barrier->last_slot,
                     page_percent(page, ratio(barrier->culprit_cycles, barrier->lateness)),
                     gpu_causes[barrier->culprit_cause].label,
                     culprit == GPU_NONE ? "" : page_format(page, ": %s", page_row_line(page, explanation, culprit)));
        text->indent = 1;
        text->link = (struct page_link){.explanation = explanation, .row = culprit};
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

static void add_barriers(const struct tables *tables)
{
    size_t count;
    const uint32_t *order =
        page_rank(tables->page, tables->explanation->barriers.count, barrier_weight, tables->explanation, &count);
    page_add(tables->page, PAGE_HEADING, "Barriers");
    page_add(tables->page, PAGE_TEXT,
             count ? "Workgroups are a guess: the waves of a CU that leave a barrier together."
                   : "No wave is known to have met a barrier.");
    for (size_t i = 0; i < MIN(count, tables->top); i++)
        add_barrier(tables, &tables->explanation->barriers.items[order[i]], i < tables->top / 3);
    page_rest(tables->page, tables->top, count);
}

const char *page_occupancy_line(struct page *page, const struct gpu_occupancy *occupancy)
{
    const struct amdgpu_residency *residency = &occupancy->residency;
    const char *seen =
        page_format(page, "a SIMD held up to %u wave%s", occupancy->observed, occupancy->observed == 1 ? "" : "s");
    if (residency->waves == 0)
        return page_format(page, "%s. The limit is not known without the chip and the code.", seen);
    return page_format(page, "%s. The limit is %u, set by %s%s.", seen, residency->waves,
                       amdgpu_limit_names[residency->limit],
                       occupancy->has_descriptor ? "" : " (a guess from the listing)");
}

static void add_resource(struct page *page, const struct amdgpu_residency *residency, enum amdgpu_limit limit,
                         int64_t used, int64_t next)
{
    page_add(page, PAGE_ROW, "%s\t%s\t%u\t%s", amdgpu_limit_names[limit], page_number(page, used),
             residency->waves_by[limit],
             residency->next_waves && used > next
                 ? page_format(page, "%s fewer, for %u waves", page_number(page, used - next), residency->next_waves)
                 : "");
}

static void add_occupancy(const struct tables *tables)
{
    struct page *page = tables->page;
    const struct gpu_occupancy *occupancy = &tables->explanation->occupancy;
    const struct amdgpu_resources *resources = &occupancy->resources;
    const struct amdgpu_residency *residency = &occupancy->residency;
    page_add(page, PAGE_HEADING, "Occupancy");
    page_add(page, PAGE_TEXT, "In this trace %s", page_occupancy_line(page, occupancy));
    if (residency->waves > 0) {
        page_table(page, "lrrl", "Resource\tUsed\tAllows waves\tNext step");
        add_resource(page, residency, AMDGPU_LIMIT_VGPRS, resources->vgprs, residency->next_vgprs);
    }
    if (residency->waves > 0 && occupancy->has_descriptor) {
        add_resource(page, residency, AMDGPU_LIMIT_SGPRS, resources->sgprs, residency->next_sgprs);
        add_resource(page, residency, AMDGPU_LIMIT_LDS, resources->lds_bytes, residency->next_lds_bytes);
        page_add(page, PAGE_TEXT, "Spilled registers: %u vector, %u scalar. Scratch memory: %u bytes a work-item.",
                 resources->vgpr_spills, resources->sgpr_spills, resources->scratch_bytes);
        if (occupancy->observed < residency->waves)
            page_add(page, PAGE_TEXT,
                     "Fewer waves ran than fit: the grid is small, or the launch asks for more LDS, which a trace does "
                     "not show.");
    }
    if (occupancy->span > 0)
        page_add(page, PAGE_TEXT,
                 "The tail, with under half of the peak of %s waves on the traced engines, is %s of the elapsed time.",
                 page_number(page, occupancy->peak), page_percent(page, ratio(occupancy->tail, occupancy->span)));
}

static void add_main_iteration(const struct tables *tables)
{
    if (tables->explanation->main_loop != GPU_NONE) {
        page_iteration(tables->page, tables->explanation, tables->explanation->main_loop, SIZE_MAX);
        return;
    }
    page_add(tables->page, PAGE_HEADING, "A typical iteration");
    page_add(tables->page, PAGE_TEXT, "No loop takes a tenth of wave time.");
}

void page_tables(struct page *page, const struct gpu_explanation *explanation, unsigned show, size_t top)
{
    static void (*const adders[])(const struct tables *) = {add_loops,  add_main_iteration, add_matrix,   add_waits,
                                                            add_stalls, add_barriers,       add_occupancy};
    for (size_t i = 0; i < COUNT_OF(adders); i++)
        if (show >> i & 1)
            adders[i](&(struct tables){page, explanation, top ? top : GPU_DEFAULT_ROWS});
}
