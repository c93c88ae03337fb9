/* What one executed wait was for, by replaying its wave up to it. */
#include "family/reply.h"
#include "gpu/analysis/wait_replay.h"
#include "gpu/view/queries.h"
#include "model/search.h"

/* An operation that is still unwaited after this many instructions returned long ago. */
enum { MAX_REPLAYED = 1 << 18 };

/* Of the replay, which follows one wave. */
enum { REPLAY_LANE = 0 };

struct wait_query {
    const struct model_label *labels;
    struct wait_use_cache *uses; /* by label */
    const struct series *instructions;
    size_t first, wait; /* where the replay may begin, and where it ends */
    struct wait_replay replay;
};

static const struct amdgpu_counter_use *use_of(struct wait_query *query, int64_t label)
{
    struct wait_use_cache *cache = &query->uses[label];
    if (cache->is_filled)
        return &cache->use;
    return wait_replay_use(&query->replay, query->labels[label].instruction, cache);
}

/* The last index before the wait at which the counter was empty, since a wait for 0 had just drained it. */
static size_t last_drained(struct wait_query *query, enum amdgpu_counter counter)
{
    struct series_group group;
    for (size_t at = query->wait; at > query->first;) {
        series_read_group(query->instructions, at - 1, READ_LABEL, &group);
        for (size_t begin = MAX(query->first, group.first); at > begin; at--) {
            const struct amdgpu_counter_use *use = use_of(query, group.label[at - 1 - group.first]);
            if ((use->waits >> counter & 1) && use->counts[counter] == 0)
                return at - 1;
        }
    }
    return query->first;
}

/* Counters do not affect each other, so each is replayed alone, from as late as it can be. */
static struct wait_links replay_counter(struct wait_query *query, enum amdgpu_counter counter)
{
    struct series_group group;
    uint16_t mask = (uint16_t)(1u << counter);
    for (size_t at = last_drained(query, counter); at <= query->wait;) {
        series_read_group(query->instructions, at, READ_LABEL, &group);
        for (size_t end = MIN(query->wait + 1, group.first + group.count); at < end; at++) {
            const struct amdgpu_counter_use *whole = use_of(query, group.label[at - group.first]);
            if (!((whole->raises | whole->waits) & mask))
                continue;
            struct amdgpu_counter_use use = *whole;
            use.raises &= mask;
            use.waits &= mask;
            struct wait_step step = {.use = &use, .record = at};
            if (at == query->wait)
                return wait_replay_step_with_links(&query->replay, REPLAY_LANE, step);
            wait_replay_step(&query->replay, REPLAY_LANE, step);
        }
    }
    return (struct wait_links){0};
}

static void write_link(struct json_writer *json, const struct model_track *lane, const struct amdgpu_wait_link *link)
{
    size_t record = (size_t)link->operation.record;
    struct model_item item = series_item(model_series(lane, LANE_INSTRUCTIONS), record);
    jw_object(json, NULL);
    write_slice_place(json, lane, LANE_INSTRUCTIONS, record, &item);
    jw_string(json, "counter", amdgpu_counter_name(link->counter));
    jw_u64(json, "count", link->count);
    jw_bool(json, "certain", link->certain);
    jw_end_object(json);
}

/* They are kept from one request to the next. NULL when memory runs out. */
static struct wait_use_cache *cached_uses(struct request *request)
{
    struct memo *memo = request->family_memo;
    size_t size = request->model->labels.count * sizeof(struct wait_use_cache);
    if (!memo_holds(request, memo, "") || !memo->value.items)
        memo->value.items = calloc(size, 1);
    return (struct wait_use_cache *)memo->value.items;
}

static size_t first_to_replay(const struct model_track *lane, size_t wait)
{
    size_t wave, first = 0, end;
    if (model_wave_of(lane, wait, &wave))
        model_wave_range(lane, wave, &first, &end);
    return MAX(first, wait - MIN(wait, MAX_REPLAYED));
}

bool gpu_add_waits(struct request *request, const struct model_track *track, size_t level, size_t index)
{
    if (track->spec.kind != MODEL_LANE || level != LANE_INSTRUCTIONS)
        return true;
    struct wait_query query = {.labels = request->model->labels.items,
                               .uses = cached_uses(request),
                               .instructions = model_series(track, LANE_INSTRUCTIONS),
                               .wait = index,
                               .replay.isa = request->model->setup.isa};
    if (!query.uses)
        return fail_memory(request->error);
    unsigned counters = use_of(&query, series_item(query.instructions, index).label)->waits;
    if (!counters)
        return true;
    query.first = first_to_replay(track, index);
    if (!wait_replay_begin_wave(&query.replay, REPLAY_LANE)) {
        wait_replay_free(&query.replay);
        return fail_memory(request->error);
    }
    jw_array(&request->json, "waitsFor");
    for (unsigned left = counters; left; left &= left - 1) {
        struct wait_links links = replay_counter(&query, (enum amdgpu_counter)__builtin_ctz(left));
        for (size_t i = 0; i < links.count; i++)
            write_link(&request->json, track, &links.items[i]);
    }
    jw_end_array(&request->json);
    wait_replay_free(&query.replay);
    return true;
}
