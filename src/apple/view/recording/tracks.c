/* The tracks of a run: a group for what belongs to no process, then the target's, then the others, the busiest first.
 */
#include "apple/view/colors.h"
#include "apple/view/recording/loader.h"
#include "base/text.h"

/* With more, only the busiest processes start unfolded. */
enum { UNFOLDED_TRACKS = 40, NESTING_LEVELS = 32, USAGE_BINS = 4000, LEAST_BIN = 10000000 };
/* A counter's items are whole numbers of this part of its unit. */
static const double counter_step = 0.001;

static const struct kdebug_process *process_of(const struct recording_lane *lane)
{
    return lane->place.process;
}

static int by_place(const void *left, const void *right)
{
    const struct recording_lane *a = *(void *const *)left, *b = *(void *const *)right;
    int order = COMPARE(kdebug_pid(process_of(a)), kdebug_pid(process_of(b)));
    return order ? order : lane_compare(a->kept->loader->recording, &a->place, &b->place);
}

static int outer_first(const void *left, const void *right)
{
    const struct kept_item *a = left, *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->duration != b->duration ? COMPARE(b->duration, a->duration) : COMPARE(a->row, b->row);
}

/* Those of a lane's table that decide how an item is drawn. */
struct drawn_columns {
    size_t weight, state, message_type;
};

static int64_t style_of(struct model *model, const struct recording_lane *lane, const struct drawn_columns *columns,
                        const struct kept_item *item, int64_t label)
{
    if (lane->kept->use == TABLE_PHASES)
        return text_starts(item->name, "Initializing") || text_starts(item->name, "Launching")
                   ? model_style(model, "Launch", COLOR_LAUNCH, true)
                   : model_style(model, "After the launch", COLOR_AFTER_LAUNCH, true);
    if (lane->kept->use == TABLE_SAMPLES) {
        const struct recorded_row row = kept_row(lane->kept, item->row);
        if (is_waiting_state(row_text(&row, columns->state, "")))
            return model_style(model, "Waiting", "#b4b9c2", true);
    }
    if (lane->kept->use == TABLE_SIGNPOSTS)
        return model_style(model, "Signpost", COLOR_SIGNPOST, true);
    if (lane->kept->use == TABLE_LOGS) {
        const struct recorded_row row = kept_row(lane->kept, item->row);
        const char *type = row_text(&row, columns->message_type, "");
        return text_equal(type, "Error") || text_equal(type, "Fault")
                   ? model_style(model, "Error log", COLOR_ERROR_LOG, true)
                   : model_style(model, "Log", COLOR_LOG, true);
    }
    return model_style_for(model, (uint64_t)label);
}

/* A sample is drawn for as long as it weighs, unless the thread's next one comes sooner. */
static int64_t duration_of_sample(const struct recording_lane *lane, size_t index, size_t weight_column)
{
    const struct kept_item *item = &lane->items.items[index];
    const struct recorded_row row = kept_row(lane->kept, item->row);
    if (lane->kept->loader->profile.unit != PROFILE_NANOSECONDS)
        return 0;
    int64_t weight = (int64_t)MIN(row_number(&row, weight_column, 0), LATEST_TIME);
    return index + 1 < lane->items.count ? MIN(weight, item[1].start - item->start) : weight;
}

static void add_slices(struct model *model, const struct recording_lane *lane)
{
    int64_t level_ends[NESTING_LEVELS] = {0};
    const struct recorded_table *table = lane->place.table;
    const struct drawn_columns columns = {column_named(table, "weight"), column_named(table, "thread-state"),
                                          column_named(table, "message-type")};
    for (size_t i = 0; i < lane->items.count; i++) {
        const struct kept_item *item = &lane->items.items[i];
        struct model_item added = {item->start, item->duration, .label = model_label(model, item->name),
                                   .detail = (int64_t)i};
        added.style = style_of(model, lane, &columns, item, added.label);
        if (lane->kept->use == TABLE_SAMPLES)
            added.duration = duration_of_sample(lane, i, columns.weight);
        size_t level = 0;
        while (level + 1 < NESTING_LEVELS && level_ends[level] > added.start)
            level++;
        level_ends[level] = added.start + added.duration;
        model_add(lane->track, level, added);
    }
}

/* A value without a duration holds until the next, and the last for as long as the one before it. */
static void add_values(const struct recording_lane *lane)
{
    int64_t until_next = 1;
    for (size_t i = 0; i < lane->items.count; i++) {
        const struct kept_item *item = &lane->items.items[i];
        until_next = i + 1 < lane->items.count ? item[1].start - item->start : MAX(item->duration, until_next);
        double steps = MAX(MIN(item->value / counter_step, (double)LATEST_TIME), 0);
        model_add(lane->track, 0,
                  (struct model_item){item->start, item->duration > 0 ? MIN(item->duration, until_next) : until_next,
                                      .detail = (int64_t)(steps + 0.5)});
    }
}

static bool has_only_moments(const struct recording_lane *lane)
{
    for (size_t i = 0; i < lane->items.count; i++)
        if (lane->items.items[i].duration > 0)
            return false;
    return lane->kept->use != TABLE_SAMPLES || lane->kept->loader->profile.unit != PROFILE_NANOSECONDS;
}

static bool add_lane(struct recording_loader *loader, size_t index, struct model_track_spec spec)
{
    struct recording_lane *lane = loader->lanes.items[index];
    bool is_of_counter = lane->place.counter != NO_COLUMN;
    ARRAY_SORT(&lane->items, outer_first);
    spec.name = lane_title(&loader->arena, lane->kept->use, lane->place);
    spec.tag = index + 1;
    spec.kind = is_of_counter ? MODEL_COUNTER : has_only_moments(lane) ? MODEL_MARKS : MODEL_SLICES;
    if (is_of_counter) {
        spec.unit = lane->place.table->columns.items[lane->place.counter].type.unit;
        spec.scale = counter_step;
        spec.style = model_style(loader->model, "Counter", COLOR_COUNTER, false);
    }
    lane->track = spec.name ? model_add_track(loader->model, spec) : NULL;
    if (!lane->track)
        return false;
    if (is_of_counter)
        add_values(lane);
    else
        add_slices(loader->model, lane);
    const struct kdebug_thread *thread = lane->place.thread;
    return !thread || id_map_get(&loader->view.tracks, thread->tid) ||
           id_map_set(&loader->view.tracks, thread->tid, lane->track);
}

/* The sampled time of all running threads, as a share of one core. */
static void add_cpu_usage(struct recording_loader *loader)
{
    const struct apple_profile *profile = &loader->profile;
    if (profile->unit != PROFILE_NANOSECONDS || profile->is_exact || profile->samples.count == 0)
        return;
    const struct profile_sample *sample = profile->samples.items, *end = sample + profile->samples.count;
    int64_t width = LEAST_BIN;
    while (end[-1].time / width > USAGE_BINS)
        width *= 2;
    struct model_track *track = model_add_track(
        loader->model,
        (struct model_track_spec){MODEL_COUNTER, "CPU usage", "Run", .unit = "% of a core",
                                  .style = model_style(loader->model, "CPU usage", COLOR_CPU_USAGE, false)});
    while (sample < end) {
        int64_t start = sample->time / width * width;
        double weight = 0;
        for (; sample < end && sample->time < start + width; sample++)
            weight += sample->is_waiting ? 0 : (double)sample->weight;
        model_add(track, 0, (struct model_item){start, width, .detail = (int64_t)(100 * weight / (double)width + 0.5)});
    }
}

/* The lanes of one process, which follow each other. */
struct group {
    size_t first, end;
    uint64_t item_count;
    bool is_of_run, is_of_target;
};

static int busier_first(const void *left, const void *right)
{
    const struct group *a = left, *b = right;
    if (a->is_of_run != b->is_of_run)
        return COMPARE(b->is_of_run, a->is_of_run);
    if (a->is_of_target != b->is_of_target)
        return COMPARE(b->is_of_target, a->is_of_target);
    return a->item_count != b->item_count ? COMPARE(b->item_count, a->item_count) : COMPARE(a->first, b->first);
}

bool recording_add_tracks(struct recording_loader *loader)
{
    struct recording_lane *const *lanes = loader->lanes.items;
    ARRAY(struct group) groups = {0};
    ARRAY_SORT(&loader->lanes, by_place);
    bool ok = true;
    for (size_t first = 0, end = 0; ok && first < loader->lanes.count; first = end) {
        struct group group = {first, .is_of_run = !process_of(lanes[first])};
        group.is_of_target = process_of(lanes[first]) == loader->recording->facts.target;
        for (; end < loader->lanes.count && process_of(lanes[end]) == process_of(lanes[first]); end++)
            group.item_count += lanes[end]->items.count;
        group.end = end;
        ok = ARRAY_PUSH(&groups, group);
    }
    ARRAY_SORT(&groups, busier_first);
    add_cpu_usage(loader);
    for (size_t i = 0, tracks = 0; ok && i < groups.count; i++) {
        const struct group *group = &groups.items[i];
        bool is_first_process = i == (size_t)groups.items->is_of_run;
        tracks += group->end - group->first;
        const struct model_track_spec spec = {
            .group = group->is_of_run ? "Run" : process_of(lanes[group->first])->label,
            .order = group->is_of_run ? 0 : i + 1,
            .folded = !group->is_of_run && !is_first_process && tracks > UNFOLDED_TRACKS};
        for (size_t index = group->first; ok && index < group->end; index++)
            ok = add_lane(loader, index, spec);
    }
    free(groups.items);
    return ok;
}
