/* A run as a timeline: a group for each process with its threads, and one for what belongs to none. */
#include "apple/export/recording/export.h"
#include "apple/instruments/lanes.h"
#include "family/timeline_sink.h"

enum { RANK_RUN = 1, RANK_PROCESSES, USES = TABLE_OTHER + 1, TRACK_COST = 512 };

struct lane {
    struct timeline_row row;
    uint64_t counter_track;
};

struct timeline {
    struct timeline_sink *sink;
    struct recording_job opened;
    enum table_use use; /* of the table at hand */
    struct map lanes;
    struct id_map groups; /* from pids to the ids of tracks */
    struct out texts;     /* of the item at hand */
    struct arena arena;
};

/* 0 when memory runs out. */
static uint64_t group_of(struct timeline *timeline, const struct kdebug_process *process)
{
    uint64_t *id = id_map_obtain(&timeline->groups, (uint32_t)kdebug_pid(process), &timeline->arena, sizeof *id);
    if (!id || *id)
        return id ? *id : 0;
    int32_t pid = kdebug_pid(process);
    const char *name = !process ? "Run" : pid > 0 && process->name[0] ? process->name : process->label;
    const char *title = arena_format(&timeline->arena, "%s%s", name,
                                     timeline->opened.recording->facts.is_synthetic ? " (synthetic)" : "");
    if (title)
        *id = timeline_add_track(
            timeline->sink,
            (struct timeline_track){.name = title, .rank = process ? RANK_PROCESSES : RANK_RUN, .pid = MAX(pid, 0)});
    return *id;
}

static struct lane *new_lane(struct timeline *timeline, struct lane_place place)
{
    struct lane *lane = arena_alloc(&timeline->arena, sizeof *lane);
    uint32_t thread_rank = place.thread ? (uint32_t)(place.thread->tid % (1u << 28)) + 1 : 0;
    struct timeline_track track = {.parent = group_of(timeline, place.process),
                                   .name = lane_title(&timeline->arena, timeline->use, place),
                                   .rank = thread_rank * USES + timeline->use};
    if (!lane || !track.parent || !track.name)
        return NULL;
    lane->row.track = track;
    if (place.counter != NO_COLUMN) {
        track.unit = place.table->columns.items[place.counter].type.unit;
        lane->counter_track = timeline_add_track(timeline->sink, track);
    }
    return lane;
}

/* NULL with an error. */
static struct lane *lane_of(struct timeline *timeline, const struct recorded_item *item, size_t counter)
{
    struct lane_place place = lane_of_item(timeline->use, item, counter);
    struct kdebug_source *source = &timeline->opened.recording->source;
    struct map_entry *entry = map_put(&timeline->lanes, &place, sizeof place);
    if (entry && !entry->value && kdebug_remember(source, TRACK_COST, "tracks"))
        entry->value = new_lane(timeline, place);
    if (!entry || !entry->value)
        kdebug_fail_memory(source);
    return entry ? entry->value : NULL;
}

/* Its columns but for those that place it. Returns how many. */
static size_t take_arguments(struct timeline *timeline, const struct recorded_item *item,
                             struct timeline_argument *arguments)
{
    const struct recorded_table *table = item->row->table;
    struct out *texts = &timeline->texts;
    size_t count = 0, starts[MAX_COLUMNS];
    texts->text.count = 0;
    for (size_t i = 0; i < table->columns.count; i++) {
        struct field field =
            i == table->time || i == table->duration ? (struct field){FIELD_NONE, {0}} : row_field(item->row, i);
        if (field.kind == FIELD_NONE)
            continue;
        bool is_number = field.kind == FIELD_NEGATIVE || (field.kind == FIELD_NUMBER && field.number <= INT64_MAX);
        starts[count] = is_number ? SIZE_MAX : texts->text.count;
        arguments[count++] = (struct timeline_argument){timeline_key(timeline->sink, table->columns.items[i].name),
                                                        is_number ? (int64_t)field.number : 0, NULL};
        if (!is_number) {
            out_field(texts, field);
            out_char(texts, '\0');
        }
    }
    if (!export_has_memory(timeline->sink->job, !texts->failed))
        return 0;
    for (size_t i = 0; i < count; i++)
        arguments[i].text = starts[i] == SIZE_MAX ? NULL : texts->text.items + starts[i];
    if (item->end_message || item->is_unfinished)
        arguments[count++] = (struct timeline_argument){timeline_key(timeline->sink, "end"), 0,
                                                        item->is_unfinished ? "not in the trace" : item->end_message};
    return count;
}

static bool add_counters(struct timeline *timeline, const struct recorded_item *item)
{
    const struct recorded_table *table = item->row->table;
    bool has_any = false;
    for (size_t i = 0; timeline->use == TABLE_OTHER && i < table->columns.count; i++) {
        double value;
        if (!is_counter(table, i))
            continue;
        has_any = true;
        const struct lane *lane = counter_value(item, i, &value) ? lane_of(timeline, item, i) : NULL;
        if (lane)
            timeline_measure(timeline->sink, lane->counter_track, item->start, value);
    }
    return has_any;
}

static void add_item(void *user, const struct recorded_item *item)
{
    struct timeline *timeline = user;
    struct timeline_sink *sink = timeline->sink;
    if (!recording_job_selects(&timeline->opened, item->start) || add_counters(timeline, item))
        return;
    struct lane *lane = lane_of(timeline, item, NO_COLUMN);
    if (!lane)
        return;
    struct timeline_argument arguments[MAX_COLUMNS + 1];
    struct timeline_event event = {.category = timeline_category(sink, item->row->table->name), .arguments = arguments};
    event.argument_count = take_arguments(timeline, item, arguments);
    if (timeline->use == TABLE_LOGS)
        event.own_name = item->name;
    else
        event.name = timeline_name(sink, item->name);
    if (item->duration > 0)
        timeline_slice(sink, &lane->row, item->start, item->start + item->duration, &event);
    else
        timeline_instant(sink, &lane->row, item->start, &event);
}

void recording_walk_timeline(struct timeline_sink *sink)
{
    struct timeline timeline = {.sink = sink};
    /* This group is always there, so that even an empty export is a trace. */
    if (recording_job_open(&timeline.opened, sink->job) && export_has_memory(sink->job, group_of(&timeline, NULL))) {
        struct recording *recording = timeline.opened.recording;
        for (size_t i = 0; i < recording->tables.count; i++) {
            timeline.use = use_of_table(recording, recording->tables.items[i]);
            if (timeline.use != TABLE_HIDDEN)
                recording_walk_items(recording, recording->tables.items[i], add_item, &timeline);
        }
        export_check_range(sink->job, timeline.opened.found_any);
    }
    recording_job_close(&timeline.opened);
    for (size_t i = 0; i < timeline.lanes.capacity; i++)
        if (timeline.lanes.entries[i].value)
            timeline_row_free(&((struct lane *)timeline.lanes.entries[i].value)->row);
    map_free(&timeline.lanes);
    id_map_free(&timeline.groups);
    out_free(&timeline.texts);
    arena_free(&timeline.arena);
}
