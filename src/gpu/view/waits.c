/* What one executed wait was for, by replaying its wave up to it. */
#include "family/reply.h"
#include "gpu/code/counters.h"
#include "gpu/view/queries.h"
#include "model/search.h"

/* An operation that is still unwaited after this many instructions returned long ago. */
enum { MAX_REPLAYED = 1 << 18 };

struct known_use {
    bool is_known;
    struct amdgpu_counter_use use;
};

struct replay {
    struct request *request;
    const struct model_track *lane;
    struct known_use *uses; /* by label */
    struct amdgpu_outstanding outstanding;
};

static const struct amdgpu_counter_use *use_of(struct replay *replay, int64_t label)
{
    const struct model *model = replay->request->model;
    struct known_use *known = &replay->uses[label];
    if (UNLIKELY(!known->is_known)) {
        if (model->labels.items[label].instruction)
            known->use = amdgpu_counter_use(model->setup.isa, model->labels.items[label].text);
        known->is_known = true;
    }
    return &known->use;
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

/* The last index from `first` on at which the counter was empty, since a wait for 0 had just drained it. */
static size_t last_drained(struct replay *replay, size_t first, size_t wait, enum amdgpu_counter counter)
{
    struct series_group group;
    for (size_t at = wait; at > first;) {
        series_read_group(model_series(replay->lane, LANE_INSTRUCTIONS), at - 1, READ_LABEL, &group);
        for (; at > MAX(first, group.first); at--) {
            const struct amdgpu_counter_use *use = use_of(replay, group.label[at - 1 - group.first]);
            if ((use->waits >> counter & 1) && use->counts[counter] == 0)
                return at - 1;
        }
    }
    return first;
}

/* Counters do not affect each other, so each is replayed alone, from as late as it can be. */
static void replay_counter(struct replay *replay, size_t first, size_t wait, enum amdgpu_counter counter)
{
    struct series_group group;
    uint16_t mask = (uint16_t)(1u << counter);
    for (size_t at = last_drained(replay, first, wait, counter); at <= wait;) {
        series_read_group(model_series(replay->lane, LANE_INSTRUCTIONS), at, READ_LABEL, &group);
        for (size_t end = MIN(wait + 1, group.first + group.count); at < end; at++) {
            const struct amdgpu_counter_use *whole = use_of(replay, group.label[at - group.first]);
            if (!((whole->raises | whole->waits) & mask))
                continue;
            struct amdgpu_counter_use use = *whole;
            use.raises &= mask;
            use.waits &= mask;
            amdgpu_outstanding_step(&replay->outstanding, &use, at, 0, at == wait ? write_link : NULL, replay);
        }
    }
}

static struct known_use *known_uses(struct request *request)
{
    struct memo *memo = request->family_memo;
    size_t size = request->model->labels.count * sizeof(struct known_use);
    if (!memo_holds(request, memo, "") || !memo->value.items)
        memo->value.items = calloc(size, 1);
    return (struct known_use *)memo->value.items;
}

bool gpu_add_waits(struct request *request, const struct model_track *track, size_t level, size_t index)
{
    if (track->spec.kind != MODEL_LANE || level != LANE_INSTRUCTIONS)
        return true;
    const struct model_track *lane = track;
    struct replay replay = {request, lane, .uses = known_uses(request)};
    if (!replay.uses)
        return fail_memory(request->error);
    unsigned waits = use_of(&replay, series_item(model_series(lane, LANE_INSTRUCTIONS), index).label)->waits;
    if (!waits)
        return true;
    size_t wave, first = 0, end;
    if (model_wave_of(lane, index, &wave))
        model_wave_range(lane, wave, &first, &end);
    jw_array(&request->json, "waitsFor");
    for (; waits; waits &= waits - 1)
        replay_counter(&replay, MAX(first, index - MIN(index, MAX_REPLAYED)), index,
                       (enum amdgpu_counter)__builtin_ctz(waits));
    jw_end_array(&request->json);
    return true;
}
