/* Sums the rows by source line, and by the outermost call of inlined code. */
#include "gpu/analysis/run.h"

static bool add_to_group(const struct gpu_explanation *explanation, gpu_groups *groups, struct map *indexes,
                         struct gpu_group group)
{
    const struct gpu_row *rows = explanation->rows.items;
    uint64_t key[] = {(uintptr_t)group.source->file, (uint64_t)group.source->line, (uintptr_t)group.callee};
    uint32_t *index = map_index(indexes, key, sizeof key);
    if (!index || !ARRAY_RESERVE(groups, groups->count + 1) || !groups->items)
        return false;
    if (*index == GPU_NONE) {
        *index = (uint32_t)groups->count;
        groups->items[groups->count++] = group;
    }
    struct gpu_group *sum = &groups->items[*index];
    sum->total = tally_sum(sum->total, row_total(&rows[group.row]));
    sum->charged = tally_sum(sum->charged, rows[group.row].cost.charged);
    if (row_total(&rows[group.row]).exposed > row_total(&rows[sum->row]).exposed)
        sum->row = group.row;
    return true;
}

static int most_exposed_first(const void *left, const void *right)
{
    const struct gpu_group *a = left, *b = right;
    return a->total.exposed != b->total.exposed ? COMPARE(b->total.exposed, a->total.exposed) : COMPARE(a->row, b->row);
}

bool gpu_group_by_source(struct gpu_run *run)
{
    struct gpu_explanation *explanation = run->explanation;
    struct map lines = {0}, call_sites = {0};
    bool ok = true;
    for (uint32_t row = 0; ok && row < explanation->rows.count; row++) {
        const tks_gpu_instruction *instruction = explanation->rows.items[row].instruction;
        const tks_source_frame *frame = instruction ? instruction->source : NULL;
        if (!frame)
            continue;
        ok = add_to_group(explanation, &explanation->lines, &lines, (struct gpu_group){frame, .row = row});
        while (frame->caller && frame->caller->caller)
            frame = frame->caller;
        if (ok && frame->caller)
            ok = add_to_group(explanation, &explanation->call_sites, &call_sites,
                              (struct gpu_group){frame->caller, frame->function, .row = row});
    }
    ARRAY_SORT(&explanation->lines, most_exposed_first);
    ARRAY_SORT(&explanation->call_sites, most_exposed_first);
    map_free(&lines);
    map_free(&call_sites);
    return ok;
}
