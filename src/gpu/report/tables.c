/* The tables that rank instructions: bubbles, waits and exposed cycles. */
#include "gpu/report/tables.h"

static double count_of(const void *counts, size_t index)
{
    return (double)((const int64_t *)counts)[index];
}

static double row_bubble(const void *rows, size_t index)
{
    return (double)((const struct gpu_row *)rows)[index].cost.bubble;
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
        ->link = gpu_link_to(explanation, GPU_NONE, pipe->longest);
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
    for (size_t i = 0; i < MIN(count, tables->top); i++) {
        int64_t idle = pipe->causes[order[i]];
        struct page_block *row = page_add(page, PAGE_ROW, "%s\t%s\t%s", page_number(page, idle),
                                          page_percent(page, ratio(idle, pipe->bubbles)), gpu_causes[order[i]].label);
        row->bar = (double)idle;
        row->link = gpu_link_to(explanation, GPU_NONE, pipe->worst[order[i]].place);
    }
    page_rest(page, tables->top, count);
    order = page_rank(page, explanation->rows.count, row_bubble, explanation->rows.items, &count);
    page_table(page, "rrccl", "Idle cycles\tShare\tAddress\tInstruction\tSource");
    for (size_t i = 0; i < MIN(count, tables->top); i++) {
        const struct gpu_row *row = &explanation->rows.items[order[i]];
        uint32_t producer = main_producer(explanation, order[i]);
        link_row(page_add(page, PAGE_ROW, "%s\t%s\t%s", page_number(page, row->cost.bubble),
                          page_percent(page, ratio(row->cost.bubble, pipe->bubbles)),
                          page_row_cells(page, explanation, order[i])),
                 explanation, order[i], row->cost.worst_bubble.place, (double)row->cost.bubble, 0);
        if (producer != GPU_NONE)
            link_row(page_add(page, PAGE_ROW, "\tfor\t%s", page_row_cells(page, explanation, producer)), explanation,
                     producer, row->cost.worst_bubble.place, 0, 0);
    }
    page_rest(page, tables->top, count);
}

static double link_weight(const void *links, size_t index)
{
    return weight_of(((const struct gpu_link *)links)[index].stall);
}

static double charged_weight(const void *rows, size_t index)
{
    return weight_of(((const struct gpu_row *)rows)[index].cost.charged);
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
        link_row(page_add(page, PAGE_ROW, "%s\t%s\t%s", page_number(page, row->cost.charged.exposed),
                          page_number(page, row->cost.charged.cycles), page_row_cells(page, explanation, order[i])),
                 explanation, order[i], row->worst, (double)row->cost.charged.exposed,
                 (double)row->cost.charged.cycles);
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
        add_exposure(tables, row_total(row), row->cost.charged, order[i], page_row_cells(page, explanation, order[i]));
    }
    page_rest(page, tables->top, count);
    add_groups(tables, &explanation->lines, "source line");
    add_groups(tables, &explanation->call_sites, "call site");
}

void page_tables(struct page *page, const struct gpu_explanation *explanation, unsigned show, size_t top)
{
    static void (*const adders[])(const struct tables *) = {
        page_add_loops,    page_add_main_iteration, add_matrix,      add_waits,         add_stalls,
        page_add_barriers, page_add_occupancy,      page_add_bounds, page_add_counters, page_add_markers};
    for (size_t i = 0; i < COUNT_OF(adders); i++)
        if (show >> i & 1)
            adders[i](&(struct tables){page, explanation, top ? top : GPU_DEFAULT_ROWS});
}
