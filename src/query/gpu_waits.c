/* What one executed wait was for, by replaying its wave up to it. */
#include "amdgpu/counters.h"
#include "query/session.h"

/* An operation that is still unwaited after this many instructions returned long ago. */
enum { MAX_REPLAYED = 1 << 18 };

struct replay {
    struct request *request;
    const struct model_track *lane;
    struct amdgpu_outstanding outstanding;
    struct {
        bool is_known;
        struct amdgpu_counter_use use;
    } uses[]; /* by label */
};

static const struct amdgpu_counter_use *use_of(struct replay *replay, int64_t label)
{
    const struct model *model = replay->request->model;
    if (!replay->uses[label].is_known && model->labels.items[label].instruction)
        replay->uses[label].use = amdgpu_counter_use(model->setup.isa, model->labels.items[label].text);
    replay->uses[label].is_known = true;
    return &replay->uses[label].use;
}

static void write_link(void *user, const struct amdgpu_wait_link *link)
{
    struct replay *replay = user;
    struct json_writer *json = &replay->request->json;
    struct model_item item = series_item(model_series(replay->lane, LANE_INSTRUCTIONS), link->operation.record);
    jw_object(json, NULL);
    write_slice_place(json, replay->lane, LANE_INSTRUCTIONS, link->operation.record, &item);
    jw_string(json, "counter", amdgpu_counter_name(link->counter));
    jw_u64(json, "count", link->count);
    jw_bool(json, "certain", link->certain);
    jw_end_object(json);
}

static void replay_to(struct replay *replay, size_t wait)
{
    const struct series *series = model_series(replay->lane, LANE_INSTRUCTIONS);
    size_t wave, at = 0, end;
    if (model_wave_of(replay->lane, wait, &wave))
        model_wave_range(replay->lane, wave, &at, &end);
    struct model_item items[SERIES_BLOCK_ITEMS];
    for (at = MAX(at, wait - MIN(wait, MAX_REPLAYED)); at <= wait;) {
        size_t count = series_read(series, at, wait + 1 - at, items);
        for (size_t i = 0; i < count; i++, at++)
            amdgpu_outstanding_step(&replay->outstanding, use_of(replay, items[i].label), at, 0,
                                    at == wait ? write_link : NULL, replay);
    }
}

bool write_waits(struct request *request, const struct model_track *lane, size_t index)
{
    struct replay *replay = calloc(1, sizeof *replay + request->model->labels.count * sizeof *replay->uses);
    if (!replay)
        return fail_memory(request->error);
    replay->request = request;
    replay->lane = lane;
    if (use_of(replay, series_item(model_series(lane, LANE_INSTRUCTIONS), index).label)->waits) {
        jw_array(&request->json, "waitsFor");
        replay_to(replay, index);
        jw_end_array(&request->json);
    }
    free(replay);
    return true;
}
