/* The costliest instructions of a time range, as text for an assistant. */
#include "gpu/view/queries.h"
#include "gpu/view/range_totals.h"
#include "os/folder.h"
#include "text/layout.h"

#include <inttypes.h>

enum { TOP_INSTRUCTIONS = 15 };

static void add_instruction(struct grid *grid, const struct model_label *label, const tks_gpu_totals *totals)
{
    const tks_source_frame *source = label->instruction ? label->instruction->source : NULL;
    grid_cell(grid, "%" PRId64, totals->latency);
    grid_cell(grid, "%" PRId64, totals->stall);
    grid_cell(grid, "%" PRIu64, totals->hits);
    grid_cell(grid, label->instruction ? "0x%" PRIx64 : "?", label->instruction ? label->instruction->address : 0);
    grid_cell(grid, "%s", label->text);
    grid_cell(grid, source ? "%s:%" PRId64 : "%s", source ? path_name(source->file) : "", source ? source->line : 0);
}

void gpu_add_hot_instructions(struct out *out, const struct model *model, int64_t from, int64_t to)
{
    if (!model->setup.has_code)
        return;
    tks_gpu_totals *totals = calloc(model->labels.count, sizeof *totals);
    struct grid grid = {.sides = "rrrlll"};
    if (!totals) {
        out->failed = true;
        return;
    }
    range_totals(model, (struct range){from, to, NULL, SIZE_MAX}, totals);
    out_text(out, "The costliest instructions that start in the range, in cycles over all traced waves:\n");
    grid_headings(&grid, "Latency|Stall|Hits|Address|Instruction|Source");
    for (size_t rank = 0; rank < TOP_INSTRUCTIONS; rank++) {
        size_t best = 0;
        for (size_t label = 1; label < model->labels.count; label++)
            best = totals[label].latency > totals[best].latency ? label : best;
        if (totals[best].latency <= 0)
            break;
        add_instruction(&grid, &model->labels.items[best], &totals[best]);
        totals[best].latency = 0;
    }
    out_grid(out, &grid, 2);
    free(totals);
}
