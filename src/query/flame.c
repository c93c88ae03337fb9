/* The part of a flame graph that is wide enough to see, with the way to it from the root. */
#include "query/queries.h"

enum { MAX_NODES = 20000 };
static const double LEAST_SHARE = 1.0 / 4000;

static void write_node(struct request *request, const struct model_flame *flame, uint32_t id)
{
    const struct model_flame_node *node = &flame->nodes.items[id];
    jw_array(&request->json, NULL);
    jw_u64(&request->json, NULL, id);
    jw_u64(&request->json, NULL, node->parent);
    jw_string(&request->json, NULL, id ? request->model->labels.items[node->label].text : "all");
    jw_end_array(&request->json);
    out_bytes(&request->binary, &node->total, sizeof node->total);
}

bool query_flame(struct request *request)
{
    size_t index = request_index(request, "flame", SIZE_MAX), focus = request_index(request, "focus", 0);
    const struct model_flame *flame = index < request->model->flames.count ? request->model->flames.items[index] : NULL;
    if (!flame)
        return refuse_request(request);
    /* A bookmark may name a node that this trace does not have. */
    if (focus >= flame->nodes.count)
        focus = 0;
    jw_u64(&request->json, "focus", focus);
    const struct model_flame_node *nodes = flame->nodes.items;
    ARRAY(uint32_t) queue = {0};
    bool ok = ARRAY_PUSH(&queue, (uint32_t)focus);
    jw_array(&request->json, "nodes");
    for (uint32_t id = (uint32_t)focus; id;)
        write_node(request, flame, id = nodes[id].parent);
    for (size_t i = 0; ok && i < queue.count; i++) {
        write_node(request, flame, queue.items[i]);
        for (uint32_t child = nodes[queue.items[i]].first_child; ok && child && queue.count < MAX_NODES;
             child = nodes[child].next_sibling)
            ok = nodes[child].total < nodes[focus].total * LEAST_SHARE || ARRAY_PUSH(&queue, child);
    }
    jw_end_array(&request->json);
    free(queue.items);
    return ok || fail_memory(request->error);
}
