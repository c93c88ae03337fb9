/* Flame graphs: a tree of labels with a total each. */
#include "model/change.h"

struct model_flame *model_add_flame(struct model *model, const char *title, const char *unit)
{
    begin_change(model);
    struct model_flame added = {.title = model_keep_text(model, title), .unit = model_keep_text(model, unit)};
    struct model_flame *flame = arena_copy(&model->arena, &added, sizeof added);
    bool ok = flame && ARRAY_PUSH(&model->flames, flame) && ARRAY_PUSH(&flame->nodes, (struct model_flame_node){0});
    end_change(model, ok);
    return ok ? flame : NULL;
}

/* 0 when memory runs out. */
static uint32_t flame_child(struct model_flame *flame, uint32_t parent, int64_t label)
{
    int64_t key[] = {parent, label};
    struct map_entry *entry = map_put(&flame->children, key, sizeof key);
    uint32_t next = (uint32_t)flame->nodes.count;
    if (entry && !entry->value && next < UINT32_MAX &&
        ARRAY_PUSH(&flame->nodes,
                   (struct model_flame_node){parent, 0, flame->nodes.items[parent].first_child, label, 0})) {
        flame->nodes.items[parent].first_child = next;
        entry->value = arena_copy(&flame->children.keys, &next, sizeof next);
    }
    return entry && entry->value ? *(uint32_t *)entry->value : 0;
}

void model_flame_add(struct model *model, struct model_flame *flame, const int64_t *labels, size_t depth, double value)
{
    if (!flame)
        return;
    begin_change(model);
    flame->nodes.items[0].total += value;
    uint32_t node = 0;
    size_t i = 0;
    for (; i < depth; i++) {
        node = flame_child(flame, node, labels[i]);
        if (node == 0)
            break;
        flame->nodes.items[node].total += value;
    }
    end_change(model, i == depth);
}
