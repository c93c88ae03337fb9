/* An outline of a call tree in a few lines. */
#include "apple/analysis/profile/call_tree.h"

/* A function passes its weight on if one callee has this share of it. */
static const double passed_on_share = 0.8;
/* A branch under this share of the whole is never shown. With too many lines, it is raised. */
static const double least_share = 0.05, share_growth = 1.25;

struct outline {
    struct call_tree tree;
    double least_weight;
    call_highlights *highlights;
};

static bool add_line(struct outline *outline, uint32_t node, unsigned indent)
{
    const struct call_node *shown = &outline->tree.nodes.items[node];
    return ARRAY_PUSH(outline->highlights, (struct call_highlight){shown->frame, shown->total, indent});
}

/* Goes down while the weight is passed on. The chain is shown by its end, and also by its last function of the
 * program's own if that is another, since that is where the user can change something. */
static bool add_branch(struct outline *outline, uint32_t node, unsigned indent)
{
    struct call_tree *tree = &outline->tree;
    double passed_on = passed_on_share * (double)tree->nodes.items[node].total;
    uint32_t last_own = 0, last_named = 0;
    for (;;) {
        if (!call_tree_grow(tree, node))
            return false;
        const struct call_node *at = &tree->nodes.items[node];
        if (at->frame && is_own_code(at->frame))
            last_own = node;
        if (at->frame && (at->frame->function->is_named || !last_named))
            last_named = node;
        if (at->child_count == 0 || (double)tree->nodes.items[at->first_child].total < passed_on)
            break;
        node = at->first_child;
    }
    if (last_own && last_own != last_named && !add_line(outline, last_own, indent++))
        return false;
    if (last_named && !add_line(outline, last_named, indent++))
        return false;
    uint32_t first = tree->nodes.items[node].first_child, end = first + tree->nodes.items[node].child_count;
    for (uint32_t child = first; child < end && (double)tree->nodes.items[child].total >= outline->least_weight;
         child++)
        if (!add_branch(outline, child, indent))
            return false;
    return true;
}

bool profile_highlights(struct weighed_stacks *weighed, size_t most, call_highlights *highlights)
{
    struct outline outline = {.least_weight = least_share * (double)weighed->weight, .highlights = highlights};
    bool ok = call_tree_start(&outline.tree, weighed, false);
    highlights->count = 0;
    while (ok && weighed->weight > 0) {
        highlights->count = 0;
        ok = add_branch(&outline, 0, 0);
        if (highlights->count <= most || outline.least_weight > (double)weighed->weight)
            break;
        outline.least_weight *= share_growth;
    }
    call_tree_free(&outline.tree);
    return ok;
}
