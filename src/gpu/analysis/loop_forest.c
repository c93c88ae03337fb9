/* Finds loops in the paths that the waves took. A loop is a set of instructions that all lead to each other, and its
 * header is where it was entered. Its inner loops are the sets that remain without the header. This needs no backward
 * branch, so it holds however the compiler has placed the blocks. */
#include "gpu/analysis/calls.h"
#include "gpu/analysis/run.h"

struct edge {
    uint32_t to, next; /* the next edge from the same row */
};

struct node {
    uint32_t first_edge, latest_successor;
    /* Tarjan's search: */
    uint32_t number, low, next_edge, caller;
    bool is_open;
};

struct forest {
    struct gpu_explanation *explanation;
    struct node *nodes;
    ARRAY(struct edge) edges;
    struct map known_edges;
    ARRAY(uint32_t) entries; /* rows that were reached by no edge */
    uint32_t *open, open_count, counter;
};

static bool add_edge(struct forest *forest, uint32_t from, uint32_t to)
{
    uint32_t *known = map_index(&forest->known_edges, (uint32_t[]){from, to}, 2 * sizeof(uint32_t));
    if (!known || *known != GPU_NONE)
        return known != NULL;
    *known = (uint32_t)forest->edges.count;
    if (from == GPU_NONE)
        return ARRAY_PUSH(&forest->entries, to);
    if (!ARRAY_PUSH(&forest->edges, (struct edge){to, forest->nodes[from].first_edge}))
        return false;
    forest->nodes[from].first_edge = *known;
    return true;
}

/* Edges stay within a function: one leads from a call to where it returned. */
static bool add_path(struct forest *forest, const struct gpu_wave *wave)
{
    struct gpu_calls calls = {0};
    for (const struct gpu_step *step = wave->steps; step != wave->steps + wave->step_count; step++) {
        const struct gpu_row *row = &forest->explanation->rows.items[step->row];
        calls.depth = gpu_loses_place(row) ? 0 : calls.depth;
        if (!row->instruction)
            continue;
        struct gpu_call *call = gpu_calls_enter(&calls, row->instruction->function);
        uint32_t from = call->latest_row;
        call->latest_row = step->row;
        if (from != GPU_NONE && forest->nodes[from].latest_successor == step->row)
            continue;
        if (!add_edge(forest, from, step->row))
            return false;
        if (from != GPU_NONE)
            forest->nodes[from].latest_successor = step->row;
    }
    return true;
}

/* Whether a row is searched in this round: it is in `parent` and no deeper, and is not its header. */
static bool takes_part(const struct forest *forest, uint32_t row, uint32_t parent)
{
    const struct gpu_explanation *explanation = forest->explanation;
    return explanation->rows.items[row].loop == parent &&
           (parent == GPU_NONE || explanation->loops.items[parent].header != row);
}

static void open_node(struct forest *forest, uint32_t row, uint32_t caller)
{
    struct node *node = &forest->nodes[row];
    node->number = node->low = ++forest->counter;
    node->next_edge = node->first_edge;
    node->caller = caller;
    node->is_open = true;
    forest->open[forest->open_count++] = row;
}

/* A row is never its own loop: a branch to itself cannot end, and a repeated record is a replay. */
static bool close_set(struct forest *forest, uint32_t root, uint32_t parent)
{
    struct gpu_explanation *explanation = forest->explanation;
    bool is_loop = forest->open[forest->open_count - 1] != root;
    struct gpu_loop loop = {root, root, root, parent,
                            .depth = parent == GPU_NONE ? 1 : explanation->loops.items[parent].depth + 1};
    for (uint32_t row = GPU_NONE; row != root;) {
        row = forest->open[--forest->open_count];
        forest->nodes[row].is_open = false;
        loop.first = MIN(loop.first, row);
        loop.last = MAX(loop.last, row);
        if (is_loop)
            explanation->rows.items[row].loop = (uint32_t)explanation->loops.count;
    }
    return !is_loop || ARRAY_PUSH(&explanation->loops, loop);
}

static bool search(struct forest *forest, uint32_t start, uint32_t parent)
{
    if (!takes_part(forest, start, parent) || forest->nodes[start].number)
        return true;
    open_node(forest, start, GPU_NONE);
    for (uint32_t row = start; row != GPU_NONE;) {
        struct node *node = &forest->nodes[row];
        if (node->next_edge < forest->edges.count) {
            struct edge edge = forest->edges.items[node->next_edge];
            node->next_edge = edge.next;
            if (forest->nodes[edge.to].is_open) {
                node->low = MIN(node->low, forest->nodes[edge.to].number);
            } else if (!forest->nodes[edge.to].number && takes_part(forest, edge.to, parent)) {
                open_node(forest, edge.to, row);
                row = edge.to;
            }
            continue;
        }
        if (node->low == node->number && !close_set(forest, row, parent))
            return false;
        row = node->caller;
        if (row != GPU_NONE)
            forest->nodes[row].low = MIN(forest->nodes[row].low, node->low);
    }
    return true;
}

static bool search_all(struct forest *forest)
{
    const struct gpu_explanation *explanation = forest->explanation;
    bool ok = true;
    for (size_t i = 0; ok && i < forest->entries.count; i++)
        ok = search(forest, forest->entries.items[i], GPU_NONE);
    for (uint32_t loop = 0, depth = 0; ok && loop < explanation->loops.count; loop++) {
        if (explanation->loops.items[loop].depth > depth) {
            if (++depth == GPU_MAX_LOOP_DEPTH)
                break;
            for (size_t row = 0; row < explanation->rows.count; row++)
                forest->nodes[row].number = 0;
            forest->counter = 0;
        }
        uint32_t edge = forest->nodes[explanation->loops.items[loop].header].first_edge;
        for (; ok && edge < forest->edges.count; edge = forest->edges.items[edge].next)
            ok = search(forest, forest->edges.items[edge].to, loop);
    }
    return ok;
}

struct ranked {
    uint32_t path[GPU_MAX_LOOP_DEPTH]; /* one more than the headers of its outermost loop and so on down to itself */
    uint32_t index;
    struct gpu_loop loop;
};

static int by_path(const void *left, const void *right)
{
    const uint32_t *a = ((const struct ranked *)left)->path, *b = ((const struct ranked *)right)->path;
    size_t depth = 0;
    while (depth + 1 < GPU_MAX_LOOP_DEPTH && a[depth] == b[depth])
        depth++;
    return COMPARE(a[depth], b[depth]);
}

/* Puts the loops in the order of an outline. */
static bool renumber(struct gpu_explanation *explanation)
{
    struct gpu_loop *loops = explanation->loops.items;
    size_t count = explanation->loops.count;
    struct ranked *ranked = calloc(count + 1, sizeof *ranked);
    uint32_t *numbers = calloc(count + 1, sizeof *numbers);
    bool ok = ranked && numbers;
    for (uint32_t i = 0; ok && i < count; i++) {
        ranked[i].index = i;
        ranked[i].loop = loops[i];
        for (uint32_t loop = i; loop != GPU_NONE; loop = loops[loop].parent)
            ranked[i].path[loops[loop].depth - 1] = loops[loop].header + 1;
    }
    array_sort(ranked, ok ? count : 0, sizeof *ranked, by_path);
    for (uint32_t i = 0; ok && i < count; i++) {
        numbers[ranked[i].index] = i;
        loops[i] = ranked[i].loop;
        loops[i].parent = loops[i].parent != GPU_NONE ? numbers[loops[i].parent] : GPU_NONE;
    }
    for (size_t i = 0; ok && i < explanation->rows.count; i++)
        if (explanation->rows.items[i].loop != GPU_NONE)
            explanation->rows.items[i].loop = numbers[explanation->rows.items[i].loop];
    free(ranked);
    free(numbers);
    return ok;
}

bool gpu_find_loops(struct gpu_run *run)
{
    struct gpu_explanation *explanation = run->explanation;
    struct forest forest = {explanation, calloc(explanation->rows.count, sizeof *forest.nodes),
                            .open = calloc(explanation->rows.count, sizeof *forest.open)};
    bool ok = forest.nodes && forest.open;
    for (size_t i = 0; ok && i < explanation->rows.count; i++)
        forest.nodes[i].first_edge = forest.nodes[i].latest_successor = GPU_NONE;
    for (size_t i = 0; ok && i < explanation->waves.count; i++)
        ok = add_path(&forest, &explanation->waves.items[i]);
    ok = ok && search_all(&forest) && renumber(explanation);
    free(forest.nodes);
    free(forest.open);
    free(forest.edges.items);
    free(forest.entries.items);
    map_free(&forest.known_edges);
    return ok;
}
