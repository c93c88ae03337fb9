/* Items on their way from a loader into a track's series. */
#include "model/change.h"

enum { FIRST_CAPACITY = 2 * PACKED_LANES };

static bool add_levels(struct model_track *track, size_t count)
{
    struct model *model = track->model;
    begin_change(model);
    bool ok = true;
    while (ok && track->levels.count < count) {
        struct model_level *level = arena_alloc(&model->arena, sizeof *level);
        ok = level && ARRAY_PUSH(&track->levels, level);
        if (ok)
            level->series.is_counter = track->spec.kind == MODEL_COUNTER;
    }
    end_change(model, ok);
    return ok;
}

/* The columns are one allocation, which starts small since most levels of some traces hold a few items. */
static bool grow_pending(struct model_level *level, size_t needed)
{
    size_t capacity = MAX(level->capacity, FIRST_CAPACITY);
    while (capacity < needed)
        capacity *= 2;
    size_t bytes = ITEM_FIELDS * capacity * sizeof(int64_t);
    int64_t *values = aligned_alloc(sizeof(packed_word), bytes), *old = level->pending.start;
    if (!values)
        return false;
    memset(values, 0, bytes);
    for (size_t field = 0; field < ITEM_FIELDS; field++) {
        if (old)
            memcpy(values + field * capacity, level->pending.fields[field], level->pending.count * sizeof *values);
        level->pending.fields[field] = values + field * capacity;
    }
    free(old);
    level->capacity = capacity;
    return true;
}

static ALWAYS_INLINE struct item_columns find_room(struct model_track *track, size_t level_index, size_t wanted)
{
    struct item_columns room = {0};
    if (!track || wanted == 0 || level_index >= MODEL_MAX_LEVELS)
        return room;
    if (level_index >= track->levels.count && !add_levels(track, level_index + 1))
        return room;
    struct model_level *level = track->levels.items[level_index];
    size_t used = level->pending.count, count = MIN(wanted, SERIES_BLOCK_ITEMS - used);
    if (used + count > level->capacity && !grow_pending(level, used + count)) {
        track->model->out_of_memory = true;
        return room;
    }
    room.count = count;
    for (size_t field = 0; field < ITEM_FIELDS; field++)
        room.fields[field] = level->pending.fields[field] + used;
    return room;
}

struct item_columns model_room(struct model_track *track, size_t level, size_t wanted)
{
    return find_room(track, level, wanted);
}

static void seal(struct model_track *track, size_t level_index)
{
    struct model *model = track->model;
    struct model_level *level = track->levels.items[level_index];
    bool has_sums = track->spec.kind == MODEL_LANE && level_index == LANE_INSTRUCTIONS;
    struct series_batch batch;
    /* After a failure a label may be missing, and a block that was lost would shift every later index. */
    bool ok = !model->out_of_memory && (!has_sums || sums_add(&level->sums, &level->pending));
    if (ok)
        series_pack(&level->pending, level->series.is_counter, &model->setup.rules, &batch);
    level->pending.count = 0;
    begin_change(model);
    end_change(model, ok && series_append(&level->series, &batch, &model->slab) &&
                          (!has_sums || sums_keep(&level->sums, level->series.count, &model->slab)));
}

void model_add_filled(struct model_track *track, size_t level, size_t count)
{
    if ((track->levels.items[level]->pending.count += count) == SERIES_BLOCK_ITEMS)
        seal(track, level);
}

void model_add(struct model_track *track, size_t level, struct model_item item)
{
    struct item_columns room = find_room(track, level, 1);
    if (room.count == 0)
        return;
    *room.start = item.start;
    *room.duration = item.duration;
    *room.stall = item.stall;
    *room.label = item.label;
    *room.style = item.style;
    *room.stack = item.stack;
    *room.detail = item.detail;
    model_add_filled(track, level, 1);
}

static void merge_vote(void *user, size_t label, struct style_vote added)
{
    struct style_vote *vote = &((struct model *)user)->labels.items[label].vote;
    int64_t lead = vote->lead + (vote->style == added.style ? added.lead : -added.lead);
    bool takes_over = lead < 0 || (vote->lead == 0 && vote->style == 0);
    *vote = (struct style_vote){takes_over ? added.style : vote->style, lead < 0 ? -lead : lead};
}

void model_finish_track(struct model_track *track)
{
    for (size_t i = 0; track && i < track->levels.count; i++) {
        struct model_level *level = track->levels.items[i];
        if (level->capacity == 0)
            continue;
        if (level->pending.count > 0)
            seal(track, i);
        free(level->pending.start);
        level->pending = (struct item_columns){0};
        level->capacity = 0;
        begin_change(track->model);
        sums_finish(&level->sums, merge_vote, track->model);
        end_change(track->model, true);
    }
}

void model_free_track(struct model_track *track)
{
    for (size_t i = 0; i < track->levels.count; i++) {
        series_free(&track->levels.items[i]->series);
        sums_free(&track->levels.items[i]->sums);
        free(track->levels.items[i]->pending.start);
    }
    free(track->levels.items);
}

const struct model_level *model_level(const struct model_track *track, size_t level)
{
    static const struct model_level empty;
    return level < track->levels.count ? track->levels.items[level] : &empty;
}
