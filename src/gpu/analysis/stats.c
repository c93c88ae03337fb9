#include "tickscope/gpu_stats.h"

#include "gpu/analysis/totals.h"

#include <stdatomic.h>

struct stats {
    tks_trace *trace;
    tks_gpu_stats_request request;
    struct totals totals; /* of the current dispatch, or of all */
    atomic_bool out_of_memory;
};

struct engine_stats {
    struct stats *stats;
    struct totals totals;
    struct busy_until busy[TKS_GPU_LANES];
};

typedef ARRAY(tks_gpu_stats_row) stats_rows;

static bool check_memory(struct stats *stats, bool ok)
{
    if (!ok)
        stats->out_of_memory = true;
    return ok;
}

static bool begin_engine(void *user, const tks_gpu_engine *engine, void **state)
{
    (void)engine;
    struct engine_stats *stats = *state = calloc(1, sizeof *stats);
    if (stats)
        stats->stats = user;
    return check_memory(user, stats != NULL);
}

static bool add_piece(void *state, const tks_gpu_piece *piece)
{
    struct engine_stats *engine = state;
    struct busy_until *busy = &engine->busy[piece->lane];
    if (piece->first)
        *busy = (struct busy_until){piece->begin, piece->begin};
    return check_memory(engine->stats, totals_add_records(&engine->totals, engine->stats->trace, piece->records,
                                                          piece->record_count, busy));
}

static bool end_engine(void *user, const tks_gpu_engine *engine, void *state)
{
    (void)engine;
    struct stats *stats = user;
    return check_memory(stats, totals_merge(&stats->totals, &((struct engine_stats *)state)->totals));
}

static void free_engine(void *state)
{
    totals_free(&((struct engine_stats *)state)->totals);
    free(state);
}

static int by_address(const void *left, const void *right)
{
    return amdgpu_function_order((*(struct function_totals *const *)left)->function,
                                 (*(struct function_totals *const *)right)->function);
}

/* Code without a line comes last. */
static int by_line(const void *left, const void *right)
{
    const tks_source_frame *a = ((const tks_gpu_stats_row *)left)->instruction->source;
    const tks_source_frame *b = ((const tks_gpu_stats_row *)right)->instruction->source;
    if (!a || !b)
        return COMPARE(!a, !b);
    int order = strcmp(a->file, b->file);
    return order ? order : COMPARE(a->line, b->line);
}

static bool add_row(stats_rows *rows, struct map *groups, tks_gpu_grouping by, tks_gpu_stats_row row)
{
    if (by == TKS_GPU_BY_INSTRUCTION)
        return ARRAY_PUSH(rows, row);
    if (row.totals.hits == 0)
        return true;
    const tks_source_frame *source = row.instruction->source;
    uint64_t key[2] = {(uintptr_t)row.instruction->function};
    if (by == TKS_GPU_BY_LINE) {
        key[0] = source ? (uintptr_t)source->file : 0;
        key[1] = source ? (uint64_t)source->line : 0;
    }
    struct map_entry *group = map_put(groups, key, sizeof key);
    if (!group)
        return false;
    if (group->value && rows->items) {
        totals_add(&rows->items[*(size_t *)group->value].totals, row.totals);
        return true;
    }
    group->value = arena_copy(&groups->keys, &rows->count, sizeof rows->count);
    return group->value && ARRAY_PUSH(rows, row);
}

static bool make_rows(struct totals *totals, tks_gpu_grouping by, stats_rows *rows)
{
    struct map groups = {0};
    bool ok = true;
    ARRAY_SORT(&totals->functions, by_address);
    for (size_t i = 0; i < totals->functions.count; i++) {
        const struct function_totals *function = totals->functions.items[i];
        for (uint32_t k = 0; ok && k < function->function->info.instruction_count; k++)
            ok = add_row(rows, &groups, by,
                         (tks_gpu_stats_row){&function->function->instructions[k], function->instructions[k]});
    }
    map_free(&groups);
    if (by == TKS_GPU_BY_LINE)
        ARRAY_SORT(rows, by_line);
    return ok;
}

static bool deliver(struct stats *stats, const tks_gpu_summary *summary)
{
    stats_rows rows = {0};
    bool ok = check_memory(stats, make_rows(&stats->totals, stats->request.by, &rows));
    tks_gpu_stats_table table = {
        summary, rows.items, rows.count, stats->totals.unplaced, COUNT_OF(stats->totals.unplaced), {0}};
    for (size_t i = 0; i < table.row_count; i++)
        totals_add(&table.total, table.rows[i].totals);
    for (size_t i = 0; i < table.unplaced_count; i++)
        totals_add(&table.total, table.unplaced[i]);
    ok = ok && stats->request.on_table(stats->request.user, &table);
    free(rows.items);
    totals_free(&stats->totals);
    return ok;
}

static bool end_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct stats *stats = user;
    const struct att_listing *recorded = att_recorded_totals(summary);
    if (recorded && !check_memory(stats, totals_add_listing(&stats->totals, stats->trace, recorded)))
        return false;
    if (stats->request.on_dispatch && !stats->request.on_dispatch(stats->request.user, summary))
        return false;
    return stats->request.combine || deliver(stats, summary);
}

tks_status tks_gpu_stats(tks_trace *trace, const tks_gpu_stats_request *request, tks_error *error)
{
    struct stats stats = {.trace = trace};
    tks_error failure = {0};
    tks_gpu_visitor visitor = {.size = sizeof visitor,
                               .user = &stats,
                               .begin_engine = begin_engine,
                               .piece = add_piece,
                               .end_engine = end_engine,
                               .end_dispatch = end_dispatch,
                               .free_state = free_engine};
    if (!copy_sized(&stats.request, sizeof stats.request, request, &failure))
        return error_hand_over(&failure, error);
    if (!stats.request.on_table || stats.request.by > TKS_GPU_BY_FUNCTION)
        fail(&failure, TKS_ERROR_ARGUMENT, "the request needs on_table and a known grouping");
    else if (tks_gpu_read(trace, &visitor, &failure) == TKS_OK && stats.request.combine && !deliver(&stats, NULL))
        fail_stopped(&failure);
    if (stats.out_of_memory)
        fail_memory(&failure);
    totals_free(&stats.totals);
    return error_hand_over(&failure, error);
}
