/* Single slices: the one under the pointer, the next that matches, and what there is to say about them. */
#include "base/text.h"
#include "query/session.h"

void write_slice_place(struct json_writer *json, const struct model_track *track, size_t level, size_t index,
                       const struct model_item *item)
{
    jw_u64(json, "track", track->id);
    jw_u64(json, "level", level);
    jw_u64(json, "index", index);
    jw_i64(json, "start", item->start + track->shift);
    jw_i64(json, "duration", item->duration);
    jw_i64(json, "stall", item->stall);
    jw_i64(json, "subRow", item->stack);
    jw_i64(json, "label", item->label);
    jw_i64(json, "style", item->style);
}

struct model_details describe_slice(const struct model *model, const struct model_track *track, size_t level,
                                    const struct model_item *item)
{
    struct model_details details = {0};
    if (track->spec.kind == MODEL_COUNTER) {
        details.title = track->spec.name;
        model_detail(&details, "value", "%.10g %s", (double)item->detail * track->spec.scale, track->spec.unit);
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

static bool write_slice(struct request *request, struct model_slice slice)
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
#ifdef TICKSCOPE_GPU
    if (ok && is_instruction && !request_flag(request, "brief"))
        ok = write_waits(request, track, slice.index);
#endif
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
    struct model_slice found;
    double reach = request_number(request, "reach", 0);
    return !track ||
           !model_slice_at(track, request_index(request, "level", 0), request_number(request, "time", 0), MAX(reach, 0),
                           (int64_t)request_index(request, "subRow", 0), &found) ||
           write_slice(request, found);
}

/* Finds by "label" or by "text". It goes on from the slice or the bare start in "from", and wraps around if asked. */
bool query_find(struct request *request)
{
    const struct model *model = request->model;
    bool backwards = request_flag(request, "backwards");
    size_t label = request_index(request, "label", SIZE_MAX);
    const char *text = request_text(request, "text");
    struct label_set labels;
    bool ok = label_set_begin(&labels, model->labels.count) &&
              (label >= model->labels.count || label_set_add(&labels, label));
    for (size_t i = 0; ok && label == SIZE_MAX && i < model->labels.count; i++)
        ok = !text_holds_any_case(model->labels.items[i].text, text) || label_set_add(&labels, i);
    struct model_filter filter = {&labels, request_track(request), request_index(request, "level", 0)};

    struct request from_members = {.members = json_object_get(request->members, "from")};
    struct model_slice edge = {backwards ? MODEL_FOREVER : -MODEL_FOREVER, 0, 0, 0}, from = edge, found;
    if (from_members.members)
        from = (struct model_slice){(int64_t)request_number(&from_members, "start", 0),
                                    request_index(&from_members, "track", SIZE_MAX),
                                    request_index(&from_members, "level", 0), request_index(&from_members, "index", 0)};
    bool any = ok && (model_slice_next(model, &filter, from, backwards, &found) ||
                      (request_flag(request, "wraps") && model_slice_next(model, &filter, edge, backwards, &found)));
    label_set_free(&labels);
    return ok ? !any || write_slice(request, found) : fail_memory(request->error);
}
