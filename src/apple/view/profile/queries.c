#include "apple/view/profile/queries.h"

#include "apple/analysis/appearance.h"
#include "apple/analysis/profile/call_tree.h"
#include "apple/analysis/profile/ranking.h"
#include "family/source_file.h"

/* Below the node that is asked for come all its children, and of their descendants those with this share of it. */
static const double least_share = 1.0 / 2000;
enum { MAX_NODES = 20000, MAX_CHILDREN = 2000 };

static const struct apple_profile *profile_of(const struct request *request)
{
    const struct apple_view *view = request->model->family_view;
    return view ? view->profile : NULL;
}

static bool query_threads(struct request *request)
{
    const struct apple_profile *profile = profile_of(request);
    if (!profile)
        return refuse_request(request);
    struct json_writer *json = &request->json;
    jw_string(json, "unit", profile_unit_name(profile->unit));
    jw_bool(json, "hasWaiting", profile->waiting_weight > 0);
    jw_array(json, "threads");
    for (size_t i = 0; i < profile->threads.count; i++) {
        const struct profile_thread *sampled = profile->threads.items[i];
        const struct kdebug_process *process = profile_process_of(sampled);
        jw_object(json, NULL);
        jw_string(json, "name", sampled->thread ? kdebug_thread_title(sampled->thread).text : "unknown thread");
        jw_string(json, "process", process ? process->label : "unknown process");
        jw_u64(json, "weight", sampled->weight);
        jw_end_object(json);
    }
    jw_end_array(json);
    return true;
}

/* By "from", "to", "threads" and "onlyRunning". */
static bool weigh_asked(const struct request *request, const struct apple_profile *profile,
                        struct weighed_stacks *weighed)
{
    *weighed = (struct weighed_stacks){0};
    bool *threads = calloc(profile->threads.count + 1, sizeof *threads);
    if (!threads)
        return false;
    size_t count = request_list_length(request, "threads");
    for (size_t i = 0; i < count; i++)
        threads[MIN(request_list_index(request, "threads", i, SIZE_MAX), profile->threads.count)] = true;
    const struct profile_scope scope = {(int64_t)request_number(request, "from", (double)-MODEL_FOREVER),
                                        (int64_t)request_number(request, "to", (double)MODEL_FOREVER),
                                        count > 0 ? threads : NULL,
                                        .states = request_flag(request, "onlyRunning") ? SCOPE_RUNNING : SCOPE_ALL};
    bool ok = profile_weigh(profile, scope, weighed);
    free(threads);
    return ok;
}

/* What one reply is written from. */
struct calls {
    struct json_writer *json;
    struct call_tree tree;
    struct ranking functions; /* only bottom-up */
    struct id_map rows;       /* those of the ranking, by a function's number */
};

typedef ARRAY(uint32_t) node_list;

static bool rank_functions(struct calls *calls)
{
    bool ok = profile_rank(calls->tree.weighed, BY_FUNCTION, &calls->functions);
    for (size_t i = 0; ok && i < calls->functions.rows.count; i++) {
        struct ranked_row *row = calls->functions.rows.items[i];
        ok = !row->frame || id_map_set(&calls->rows, row->frame->function->number, row);
    }
    return ok;
}

static void write_node(const struct calls *calls, uint32_t index)
{
    struct json_writer *json = calls->json;
    const struct call_node *node = &calls->tree.nodes.items[index];
    const struct ranked_row *function = node->depth == 1 ? id_map_get(&calls->rows, node->key) : NULL;
    jw_object(json, NULL);
    jw_u64(json, "id", index);
    jw_u64(json, "parent", node->parent);
    jw_u64(json, "key", node->key);
    jw_string(json, "name", call_node_name(node));
    jw_u64(json, "total", node->total);
    jw_u64(json, "own", node->own);
    if (function)
        jw_u64(json, "functionTotal", function->total);
    if (node->frame) {
        jw_string(json, "image", node->frame->function->image);
        jw_bool(json, "isInlined", node->frame->inlined_in != NULL);
        jw_bool(json, "isOwnCode", is_own_code(node->frame));
    }
    jw_end_object(json);
}

/* The root's own weight is that of the samples without a stack. */
static bool grow_root(struct call_tree *tree)
{
    if (!call_tree_grow(tree, 0))
        return false;
    struct call_node *root = tree->nodes.items;
    root->own = root->total;
    for (uint32_t i = 0; i < root->child_count; i++)
        root->own -= tree->nodes.items[root->first_child + i].total;
    return true;
}

/* Writes the nodes from the root along the keys of "path", as far as the tree has them. `*node` is the last. */
static bool follow_path(const struct request *request, struct calls *calls, uint32_t *node)
{
    struct call_tree *tree = &calls->tree;
    *node = 0;
    write_node(calls, 0);
    for (size_t step = 0; step < request_list_length(request, "path"); step++) {
        if (!call_tree_grow(tree, *node))
            return false;
        size_t key = request_list_index(request, "path", step, SIZE_MAX);
        uint32_t child = tree->nodes.items[*node].first_child, end = child + tree->nodes.items[*node].child_count;
        while (child < end && tree->nodes.items[child].key != key)
            child++;
        if (child == end)
            break;
        *node = child;
        write_node(calls, child);
    }
    return true;
}

/* Writes the nodes from the root to the heaviest with the key "find". `*node` is the last. */
static bool follow_search(const struct request *request, struct calls *calls, uint32_t *node)
{
    uint32_t key = (uint32_t)MIN(request_index(request, "find", SIZE_MAX), UINT32_MAX);
    node_list way = {0};
    bool ok = call_tree_find(&calls->tree, key, node);
    for (uint32_t at = *node; ok && at > 0; at = calls->tree.nodes.items[at].parent)
        ok = ARRAY_PUSH(&way, at);
    write_node(calls, 0);
    while (ok && way.count > 0)
        write_node(calls, way.items[--way.count]);
    free(way.items);
    return ok;
}

/* Lists the focus, its children, and their descendants of at least this weight. It stops once they are too many. */
static bool list_below(struct call_tree *tree, uint32_t focus, double least, node_list *list)
{
    list->count = 0;
    bool ok = ARRAY_PUSH(list, focus);
    for (size_t i = 0; ok && i < list->count && list->count <= MAX_NODES; i++) {
        uint32_t parent = list->items[i];
        if (i > 0 && (double)tree->nodes.items[parent].total < least)
            continue;
        ok = call_tree_grow(tree, parent);
        const struct call_node *node = &tree->nodes.items[parent];
        uint32_t end = node->first_child + MIN(node->child_count, MAX_CHILDREN);
        for (uint32_t child = node->first_child; ok && child < end; child++)
            if (i == 0 || (double)tree->nodes.items[child].total >= least)
                ok = ARRAY_PUSH(list, child);
    }
    return ok;
}

/* A large tree loses its light nodes and not its deep ones, so that the heavy paths are whole. */
static bool write_below(struct calls *calls, uint32_t focus)
{
    node_list list = {0};
    double least = MAX(least_share * (double)calls->tree.nodes.items[focus].total, 1);
    bool ok = list_below(&calls->tree, focus, least, &list);
    while (ok && list.count > MAX_NODES) {
        least *= 2;
        ok = list_below(&calls->tree, focus, least, &list);
    }
    for (size_t i = 1; ok && i < list.count; i++)
        write_node(calls, list.items[i]);
    free(list.items);
    return ok;
}

static bool write_calls(struct request *request, struct calls *calls)
{
    if (!grow_root(&calls->tree))
        return false;
    if (calls->tree.is_bottom_up && !rank_functions(calls))
        return false;
    uint32_t focus = 0;
    jw_array(calls->json, "nodes");
    bool is_search = request_index(request, "find", SIZE_MAX) != SIZE_MAX;
    bool ok = is_search ? follow_search(request, calls, &focus) : follow_path(request, calls, &focus);
    ok = ok && write_below(calls, focus);
    jw_end_array(calls->json);
    jw_u64(calls->json, "focus", focus);
    return ok;
}

static bool query_calls(struct request *request)
{
    const struct apple_profile *profile = profile_of(request);
    if (!profile)
        return refuse_request(request);
    struct weighed_stacks weighed;
    struct calls calls = {.json = &request->json};
    bool ok = weigh_asked(request, profile, &weighed);
    ok = ok && call_tree_start(&calls.tree, &weighed, request_flag(request, "bottomUp"));
    ok = ok && write_calls(request, &calls);
    id_map_free(&calls.rows);
    ranking_free(&calls.functions);
    call_tree_free(&calls.tree);
    weighed_stacks_free(&weighed);
    return ok || fail_memory(request->error);
}

/* The frame that stands for the function's most frequent line, or for that of any of the program's own functions. */
static const struct apple_frame *busiest_frame(const struct weighed_stacks *weighed, size_t function, bool *has_memory)
{
    struct id_map weights = {0};
    struct arena arena = {0};
    const struct apple_frame *busiest = NULL;
    uint64_t most = 0;
    for (size_t i = 0; *has_memory && i < weighed->stacks.count; i++) {
        const struct apple_stack *stack = weighed->stacks.items[i].stack;
        for (size_t depth = 0; depth < stack->depth; depth++) {
            const struct apple_frame *frame = stack->frames[depth];
            if (!frame->file || (function == SIZE_MAX ? !is_own_code(frame) : frame->function->number != function))
                continue;
            uint64_t *weight = id_map_obtain(&weights, (uintptr_t)frame, &arena, sizeof *weight);
            *has_memory = weight != NULL;
            if (weight && (*weight += weighed->stacks.items[i].weight) > most) {
                most = *weight;
                busiest = frame;
            }
            break;
        }
    }
    id_map_free(&weights);
    arena_free(&arena);
    return busiest;
}

/* NULL if none of these stacks has the function. */
static const char *name_of_function(const struct weighed_stacks *weighed, size_t function)
{
    for (size_t i = 0; i < weighed->stacks.count; i++) {
        const struct apple_stack *stack = weighed->stacks.items[i].stack;
        for (size_t depth = 0; depth < stack->depth; depth++)
            if (stack->frames[depth]->function->number == function)
                return stack->frames[depth]->function->name;
    }
    return NULL;
}

static bool write_lines(struct request *request, const struct weighed_stacks *weighed, const struct apple_frame *shown)
{
    struct json_writer *json = &request->json;
    struct ranking lines;
    bool ok = profile_rank(weighed, BY_LINE, &lines);
    jw_string(json, "file", shown->file);
    jw_u64(json, "line", shown->line);
    jw_array(json, "lines");
    for (size_t i = 0; i < lines.rows.count; i++) {
        const struct ranked_row *row = lines.rows.items[i];
        if (!row->frame || row->frame->file != shown->file)
            continue;
        jw_object(json, NULL);
        jw_u64(json, "line", row->frame->line);
        jw_u64(json, "own", row->own);
        jw_u64(json, "total", row->total);
        jw_string(json, "function", row->frame->function->name);
        jw_end_object(json);
    }
    jw_end_array(json);
    ranking_free(&lines);
    return ok && write_source_file(request, NULL, shown->file);
}

/* The file of "function", which is a node's key, with the weight of each line. The viewer never asks by path. */
static bool query_lines(struct request *request)
{
    const struct apple_profile *profile = profile_of(request);
    if (!profile)
        return refuse_request(request);
    struct weighed_stacks weighed;
    bool ok = weigh_asked(request, profile, &weighed);
    size_t function = request_index(request, "function", SIZE_MAX);
    const struct apple_frame *frame = busiest_frame(&weighed, function, &ok);
    const char *name = function == SIZE_MAX ? NULL : name_of_function(&weighed, function);
    if (name)
        jw_string(&request->json, "name", name);
    jw_u64(&request->json, "weight", weighed.weight);
    if (ok && frame)
        ok = write_lines(request, &weighed, frame);
    weighed_stacks_free(&weighed);
    return ok || fail_memory(request->error);
}

const struct query apple_queries[] = {
    {"profileThreads", query_threads, true},
    {"calls", query_calls, true},
    {"profileLines", query_lines, true},
    {0},
};
