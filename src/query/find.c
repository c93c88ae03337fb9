/* The next slice that matches. */
#include "base/text.h"
#include "model/search.h"
#include "query/json_members.h"
#include "query/queries.h"

/* The label "label", or else every label that holds "text". Free the set also after a failure. */
static bool find_labels(const struct request *request, struct label_set *labels)
{
    const struct model *model = request->model;
    if (!label_set_begin(labels, model->labels.count))
        return false;
    size_t label = request_index(request, "label", SIZE_MAX);
    if (label != SIZE_MAX)
        return label >= model->labels.count || label_set_add(labels, label);
    const char *text = request_text(request, "text");
    for (size_t i = 0; i < model->labels.count; i++)
        if (text_holds_any_case(model->labels.items[i].text, text) && !label_set_add(labels, i))
            return false;
    return true;
}

/* The slice or the bare start in "from"; `edge` if there is none. */
static struct model_slice start_of_search(const struct request *request, struct model_slice edge)
{
    const struct request from = {.members = members_within(request->members, "from")};
    if (!from.members.object)
        return edge;
    return (struct model_slice){(int64_t)request_number(&from, "start", 0), request_index(&from, "track", SIZE_MAX),
                                request_index(&from, "level", 0), request_index(&from, "index", 0)};
}

static bool write_next_slice(struct request *request, const struct label_set *labels)
{
    const struct model *model = request->model;
    bool backwards = request_flag(request, "backwards");
    struct model_filter filter = {labels, request_track(request), request_index(request, "level", 0)};
    struct model_slice edge = {.start = backwards ? MODEL_FOREVER : -MODEL_FOREVER};
    struct model_slice found;
    bool is_found = model_slice_next(model, &filter, start_of_search(request, edge), backwards, &found);
    if (!is_found && request_flag(request, "wraps"))
        is_found = model_slice_next(model, &filter, edge, backwards, &found);
    return !is_found || write_slice(request, found);
}

bool query_find(struct request *request)
{
    struct label_set labels;
    bool ok = find_labels(request, &labels) ? write_next_slice(request, &labels) : fail_memory(request->error);
    label_set_free(&labels);
    return ok;
}
