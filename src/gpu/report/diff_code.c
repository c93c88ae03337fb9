/* A diff's tables by source line and by instruction. */
#include "gpu/report/diff_tables.h"

/* The main loop, or all that is outside of it. */
struct scope {
    const struct gpu_diff *diff;
    bool is_main_loop;
};

static const char *heading_end(const struct scope *scope)
{
    if (scope->is_main_loop)
        return " of the main loop, in cycles per iteration";
    return scope->diff->per_iteration ? " outside the main loop, in cycles per wave" : ", in cycles per wave";
}

static void lead_to_rows(struct page *page, struct page_block *block, const struct gpu_diff *diff,
                         const uint32_t rows[SIDES])
{
    const struct gpu_explanation *after = diff->sides[AFTER];
    if (rows[AFTER] != GPU_NONE)
        block->link = gpu_link_to(after, rows[AFTER], after->rows.items[rows[AFTER]].worst);
    else
        page_lead_to_baseline(page, block, rows[BEFORE], 0);
}

static double line_change(const void *scoped, size_t index)
{
    const struct scope *scope = scoped;
    const struct gpu_line_change *line = &scope->diff->lines.items[index];
    return line->in_main_loop == scope->is_main_loop ? gpu_size_of_change(line->cycles) : 0;
}

static void add_lines(struct page *page, const struct scope *scope, size_t top)
{
    const struct gpu_diff *diff = scope->diff;
    size_t count;
    const uint32_t *order = page_rank(page, diff->lines.count, line_change, scope, &count);
    if (count == 0)
        return;
    page_add(page, PAGE_HEADING, "By source line%s", heading_end(scope));
    page_table(page, "rrrl", "Change\tBefore\tAfter\tSource");
    for (size_t i = 0; i < MIN(count, top); i++) {
        const struct gpu_line_change *line = &diff->lines.items[order[i]];
        lead_to_rows(page, page_add_change(page, line->cycles, page_source(page, line->source)), diff, line->rows);
    }
    page_rest(page, top, count);
}

static void cycles_of_pair(const struct gpu_diff *diff, const struct gpu_pair *pair, double cycles[SIDES])
{
    for (enum gpu_side side = 0; side < SIDES; side++)
        cycles[side] = gpu_diff_cycles(diff, side, pair->rows[side]);
}

static double pair_change(const void *scoped, size_t index)
{
    const struct scope *scope = scoped;
    const struct gpu_pair *pair = &scope->diff->pairs.items[index];
    if (gpu_pair_in_main_loop(scope->diff, pair) != scope->is_main_loop)
        return 0;
    double cycles[SIDES];
    cycles_of_pair(scope->diff, pair, cycles);
    return gpu_size_of_change(cycles);
}

static void add_instruction(struct page *page, const struct gpu_diff *diff, const struct gpu_pair *pair, bool has_part)
{
    const uint32_t *rows = pair->rows;
    enum gpu_side side = rows[AFTER] != GPU_NONE ? AFTER : BEFORE;
    const struct gpu_explanation *explanation = diff->sides[side];
    const struct gpu_row *row = &explanation->rows.items[rows[side]];
    const char *was_at = rows[BEFORE] != GPU_NONE ? page_address(page, diff->sides[BEFORE], rows[BEFORE]) : "new";
    const char *is_at = side == AFTER ? page_address(page, explanation, rows[AFTER]) : "gone";
    const char *part =
        has_part ? page_format(page, "%s\t", page_code_part(page, explanation, row->loop, gpu_phase_of(row))) : "";
    const char *cells =
        page_format(page, "%s%s\t%s\t%s\t%s", part, was_at, is_at, page_instruction(page, explanation, rows[side]),
                    page_row_source(page, explanation, rows[side]));
    double cycles[SIDES];
    cycles_of_pair(diff, pair, cycles);
    lead_to_rows(page, page_add_change(page, cycles, cells), diff, rows);
}

static void add_instructions(struct page *page, const struct scope *scope, size_t top)
{
    const struct gpu_diff *diff = scope->diff;
    size_t count;
    const uint32_t *order = page_rank(page, diff->pairs.count, pair_change, scope, &count);
    if (count == 0)
        return;
    bool has_parts = !scope->is_main_loop && diff->loops.count > 0;
    page_add(page, PAGE_HEADING, "By instruction%s", heading_end(scope));
    if (has_parts)
        page_table(page, "rrrlcccl", "Change\tBefore\tAfter\tPart\tWas at\tIs at\tInstruction\tSource");
    else
        page_table(page, "rrrcccl", "Change\tBefore\tAfter\tWas at\tIs at\tInstruction\tSource");
    for (size_t i = 0; i < MIN(count, top); i++)
        add_instruction(page, diff, &diff->pairs.items[order[i]], has_parts);
    page_rest(page, top, count);
}

void page_diff_code(struct page *page, const struct gpu_diff *diff, bool is_main_loop, size_t top)
{
    const struct scope scope = {diff, is_main_loop};
    add_lines(page, &scope, top);
    add_instructions(page, &scope, top);
}
