/* A call tree that grows only where it is looked at. A node is a run of the weighed stacks, which it keeps in order. */
#ifndef APPLE_ANALYSIS_PROFILE_CALL_TREE_H
#define APPLE_ANALYSIS_PROFILE_CALL_TREE_H

#include "apple/analysis/profile/profile.h"

struct call_node {
    /* One of these two, except at the root, and for a process that is not known. */
    const struct apple_frame *frame;
    const struct kdebug_process *process;
    uint32_t key; /* tells it from its siblings, and is the same in every tree of a profile */
    uint32_t parent, depth;
    uint64_t total, own; /* `own` is of the stacks that end here */
    size_t first_stack, end_stack;
    bool is_grown;
    uint32_t first_child, child_count; /* once it is grown; the heaviest first */
};

/* Top-down, the children of a node are what it calls, below a node for each process if there are several. Bottom-up,
 * the root's children are the innermost functions, and theirs are their callers. */
struct call_tree {
    struct weighed_stacks *weighed;
    bool is_bottom_up;
    ARRAY(struct call_node) nodes; /* the root first */
};

/* These return false when memory runs out. The tree must be freed either way. */
bool call_tree_start(struct call_tree *tree, struct weighed_stacks *weighed, bool is_bottom_up);
/* Adds the node's children, unless it has them. The nodes move. */
bool call_tree_grow(struct call_tree *tree, uint32_t node);
void call_tree_free(struct call_tree *tree);

/* Sets `*found` to the heaviest node with this key, or to the root if there is none. */
bool call_tree_find(struct call_tree *tree, uint32_t key, uint32_t *found);
uint32_t call_key_of_process(const struct kdebug_process *process);

const char *call_node_name(const struct call_node *node);

/* A line of a short outline of the tree. */
struct call_highlight {
    const struct apple_frame *frame;
    uint64_t total;
    unsigned indent;
};

typedef ARRAY(struct call_highlight) call_highlights;

/* The at most `most` functions that tell best where the weight goes, callers before their callees. It leaves out those
 * that only pass their weight on. */
bool profile_highlights(struct weighed_stacks *weighed, size_t most, call_highlights *highlights);

/* Whether it is the traced program's own code, and not that of the system or of a language's library. */
bool is_own_code(const struct apple_frame *frame);

#endif
