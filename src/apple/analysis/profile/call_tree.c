#include "apple/analysis/profile/call_tree.h"

#include "base/text.h"

/* Keys are the numbers of functions, but for these. */
static const uint32_t FIRST_PROCESS_KEY = UINT32_C(1) << 31, ENDS_HERE = UINT32_MAX;

bool call_tree_start(struct call_tree *tree, struct weighed_stacks *weighed, bool is_bottom_up)
{
    *tree = (struct call_tree){weighed, is_bottom_up, .nodes = {0}};
    return ARRAY_PUSH(&tree->nodes, (struct call_node){.total = weighed->weight, .end_stack = weighed->stacks.count});
}

void call_tree_free(struct call_tree *tree)
{
    free(tree->nodes.items);
}

static bool has_process_level(const struct call_tree *tree)
{
    return !tree->is_bottom_up && tree->weighed->has_several_processes;
}

/* The frame that makes the stack a part of some child of a node at this depth; NULL if it ends there. */
static const struct apple_frame *frame_below(const struct call_tree *tree, const struct apple_stack *stack,
                                             uint32_t depth)
{
    depth -= has_process_level(tree);
    if (depth >= stack->depth)
        return NULL;
    return stack->frames[tree->is_bottom_up ? depth : stack->depth - 1 - depth];
}

uint32_t call_key_of_process(const struct kdebug_process *process)
{
    return FIRST_PROCESS_KEY | ((uint32_t)kdebug_pid(process) & (INT32_MAX >> 1));
}

static uint32_t key_below(const struct call_tree *tree, const struct weighed_stack *weighed, uint32_t depth)
{
    if (depth == 0 && has_process_level(tree))
        return call_key_of_process(weighed->process);
    const struct apple_frame *frame = frame_below(tree, weighed->stack, depth);
    return frame ? frame->function->number : ENDS_HERE;
}

static int by_key(const void *left, const void *right)
{
    return COMPARE(((const struct weighed_stack *)left)->key, ((const struct weighed_stack *)right)->key);
}

static int heaviest_first(const void *left, const void *right)
{
    const struct call_node *a = left, *b = right;
    return a->total != b->total ? COMPARE(b->total, a->total) : strcmp(call_node_name(a), call_node_name(b));
}

static void sort_stacks(const struct call_tree *tree, const struct call_node *node)
{
    struct weighed_stack *stacks = tree->weighed->stacks.items;
    bool is_sorted = true;
    for (size_t i = node->first_stack; i < node->end_stack; i++) {
        stacks[i].key = key_below(tree, &stacks[i], node->depth);
        is_sorted &= i == node->first_stack || stacks[i - 1].key <= stacks[i].key;
    }
    if (!is_sorted)
        array_sort(stacks + node->first_stack, node->end_stack - node->first_stack, sizeof *stacks, by_key);
}

static struct call_node child_from(const struct call_tree *tree, uint32_t parent, size_t first)
{
    const struct call_node *node = &tree->nodes.items[parent];
    const struct weighed_stack *stacks = tree->weighed->stacks.items;
    struct call_node child = {
        .key = stacks[first].key, .parent = parent, .depth = node->depth + 1, .first_stack = first};
    if (child.key >= FIRST_PROCESS_KEY)
        child.process = stacks[first].process;
    else
        child.frame = frame_below(tree, stacks[first].stack, node->depth);
    size_t end = first;
    for (; end < node->end_stack && stacks[end].key == child.key; end++) {
        child.total += stacks[end].weight;
        child.own += frame_below(tree, stacks[end].stack, child.depth) ? 0 : stacks[end].weight;
    }
    child.end_stack = end;
    return child;
}

bool call_tree_grow(struct call_tree *tree, uint32_t index)
{
    const struct call_node node = tree->nodes.items[index];
    if (node.is_grown)
        return true;
    sort_stacks(tree, &node);
    size_t first_child = tree->nodes.count;
    for (size_t at = node.first_stack; at < node.end_stack && tree->weighed->stacks.items[at].key != ENDS_HERE;) {
        struct call_node child = child_from(tree, index, at);
        if (tree->nodes.count == UINT32_MAX || !ARRAY_PUSH(&tree->nodes, child))
            return false;
        at = child.end_stack;
    }
    struct call_node *grown = &tree->nodes.items[index];
    grown->is_grown = true;
    grown->first_child = (uint32_t)first_child;
    grown->child_count = (uint32_t)(tree->nodes.count - first_child);
    array_sort(tree->nodes.items + first_child, grown->child_count, sizeof node, heaviest_first);
    return true;
}

bool call_tree_find(struct call_tree *tree, uint32_t key, uint32_t *found)
{
    uint64_t most = 0;
    *found = 0;
    /* Growing adds nodes at the end, so this reaches all that could be heavier than the best so far. */
    for (uint32_t i = 0; i < tree->nodes.count; i++) {
        const struct call_node *node = &tree->nodes.items[i];
        if (node->total <= most)
            continue;
        if (i > 0 && node->key == key) {
            most = node->total;
            *found = i;
        } else if (!call_tree_grow(tree, i)) {
            return false;
        }
    }
    return true;
}

const char *call_node_name(const struct call_node *node)
{
    if (node->frame)
        return node->frame->function->name;
    if (node->process)
        return node->process->label;
    return node->depth == 0 ? "all" : "unknown process";
}

bool is_own_code(const struct apple_frame *frame)
{
    static const char *const libraries[] = {"std::", "core::", "alloc::", "hashbrown::", "__rust", "__rdl_"};
    const struct apple_function *function = frame->function;
    if (function->is_of_system || !function->is_named)
        return false;
    if (frame->file && (strstr(frame->file, "/include/c++/") || strstr(frame->file, "/rust/library/") ||
                        text_starts(frame->file, "/rustc/")))
        return false;
    const char *name = function->name + (function->name[0] == '<');
    for (size_t i = 0; i < COUNT_OF(libraries); i++)
        if (text_starts(name, libraries[i]))
            return false;
    return true;
}
