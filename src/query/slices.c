/* Single slices: the one under the pointer, and what there is to say about it. */
#include "model/search.h"
#include "query/queries.h"

struct model_details describe_slice(const struct model *model, const struct model_track *track, size_t level,
                                    const struct model_item *item)
{
    struct model_details details = {0};
    if (track->spec.kind == MODEL_COUNTER) {
        details.title = track->spec.name;
        model_detail(&details, "value", "%.10g %s", (double)item->detail * track->spec.scale,
                     model_unit(track, item->detail));
    }
    if (model->setup.describe)
        model->setup.describe(model->setup.context, track, level, item, &details);
    details.title = details.title ? details.title : model->labels.items[item->label].text;
    return details;
}

static bool write_details(struct request *request, const struct model_track *track, size_t level,
                          const struct model_item *item)
{
    struct json_writer *json = &request->json;
    struct model_details details = describe_slice(request->model, track, level, item);
    jw_string(json, "title", details.title);
    jw_bool(json, "hasTimes", details.has_times);
    jw_array(json, "facts");
    for (size_t i = 0; i < details.facts.count; i++)
        jw_strings(json, NULL, (const char *[]){details.facts.items[i].name, details.facts.items[i].value}, 2);
    jw_end_array(json);
    bool ok = !details.arena.failed || fail_memory(request->error);
    free(details.facts.items);
    arena_free(&details.arena);
    return ok;
}

bool write_slice(struct request *request, struct model_slice slice)
{
    const struct model_track *track = request->model->tracks.items[slice.track];
    struct model_item item = series_item(model_series(track, slice.level), slice.index);
    struct json_writer *json = &request->json;
    bool is_instruction = track->spec.kind == MODEL_LANE && slice.level == LANE_INSTRUCTIONS;
    size_t wave = slice.index;
    jw_object(json, "slice");
    write_slice_place(json, track, slice.level, slice.index, &item);
    bool ok = write_details(request, track, slice.level, &item);
    if (is_instruction ? model_wave_of(track, slice.index, &wave)
                       : track->spec.kind == MODEL_LANE && slice.level == LANE_WAVES)
        jw_u64(json, "wave", wave);
    const struct family_viewer *viewer = request->session->trace->family->viewer;
    if (ok && viewer->add_to_slice && !request_flag(request, "brief"))
        ok = viewer->add_to_slice(request, track, slice.level, slice.index);
    jw_end_object(json);
    return ok;
}

bool query_slice(struct request *request)
{
    const struct model_track *track = request_track(request);
    size_t level = request_index(request, "level", 0), index = request_index(request, "index", 0);
    return !track || index >= model_series(track, level)->count ||
           write_slice(request, (struct model_slice){0, track->id, level, index});
}

bool query_hit(struct request *request)
{
    const struct model_track *track = request_track(request);
    if (!track)
        return true;
    size_t level = request_index(request, "level", 0);
    double time = request_number(request, "time", 0);
    double reach = MAX(request_number(request, "reach", 0), 0);
    int64_t sub_row = (int64_t)request_index(request, "subRow", 0);
    struct model_slice found;
    return !model_slice_at(track, level, time, reach, sub_row, &found) || write_slice(request, found);
}
