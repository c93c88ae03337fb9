/* What the user is looking at, as text for a chat. */
#include "query/queries.h"

#include <inttypes.h>

static void write_selection(struct out *out, const struct request *request, const struct model_track *track)
{
    size_t level = request_index(request, "level", 0), index = request_index(request, "index", SIZE_MAX);
    if (index >= model_series(track, level)->count)
        return;
    struct model_item item = series_item(model_series(track, level), index);
    struct model_details details = describe_slice(request->model, track, level, &item);
    out_format(out, "Selected on \"%s\": %s\n  start: %" PRId64 "\n  length: %" PRId64 "\n", track->spec.name,
               details.title, item.start + track->shift, item.duration);
    for (size_t i = 0; i < details.facts.count; i++)
        out_format(out, "  %s: %s\n", details.facts.items[i].name, details.facts.items[i].value);
    out->failed |= details.arena.failed;
    free(details.facts.items);
    arena_free(&details.arena);
}

bool query_context(struct request *request)
{
    const struct model *model = request->model;
    const struct model_track *track = request_track(request);
    int64_t from = (int64_t)request_number(request, "from", 0), to = (int64_t)request_number(request, "to", 0);
    struct out *out = &request->binary;
    out_text(out, "Trace: ");
    out_printable(out, request->session->path);
    out_format(out, "\n%s\n", model->title ? model->title : "");
    for (size_t i = 0; i < model->notes.count; i++)
        if (model->notes.items[i].kind == MODEL_NOTE)
            out_format(out, "Note: %s\n", model->notes.items[i].text);
    out_format(out, "Range: %" PRId64 " to %" PRId64 " %s\n", from, to,
               model->setup.unit == MODEL_CYCLES ? "cycles" : "ns");
    if (track)
        write_selection(out, request, track);
    const struct family_viewer *viewer = request->session->trace->family->viewer;
    if (viewer->add_to_context)
        viewer->add_to_context(out, model, from, to);
    jw_string(&request->json, "path", request->session->path);
    jw_u64(&request->json, "view", request->held->view);
    return true;
}
