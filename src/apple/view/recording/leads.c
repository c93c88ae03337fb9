/* Where the rows of a run's tables are on the timeline. */
#include "apple/view/recording/loader.h"
#include "base/text.h"
#include "model/row_details.h"

/* The item of a row, as the walk that filled the lanes gave it. */
static struct recorded_item item_of_row(const struct recorded_row *row)
{
    struct recorded_item item = {row, .start = row_time(row), .duration = row_duration(row)};
    item.thread = row_thread(row, row->table->thread);
    if (!item.thread)
        item.thread = row_thread(row, column_named(row->table, "start-thread"));
    item.process = item.thread && item.thread->process ? item.thread->process : row_process(row);
    return item;
}

/* That of the row's slice, or of its first counter. NULL if its table is not drawn. */
static const struct recording_lane *own_lane(const struct kept_table *kept, const struct recorded_item *item)
{
    const struct map *lanes = &kept->loader->lanes_by_place;
    struct lane_place place = lane_of_item(kept->use, item, NO_COLUMN);
    const struct recording_lane *lane = map_get(lanes, &place, sizeof place);
    for (size_t column = 0; !lane && kept->use == TABLE_OTHER && column < kept->table->columns.count; column++) {
        double value;
        if (!is_counter(kept->table, column) || !counter_value(item, column, &value))
            continue;
        place = lane_of_item(kept->use, item, column);
        lane = map_get(lanes, &place, sizeof place);
    }
    return lane;
}

bool recording_index_signposts(struct recording_loader *loader)
{
    for (size_t at = 0; at < loader->lanes.count; at++) {
        const struct recording_lane *lane = loader->lanes.items[at];
        struct kept_table *kept = lane->kept;
        if (kept->use != TABLE_SIGNPOSTS)
            continue;
        if (!kept->signposts)
            kept->signposts = arena_alloc(&loader->arena, kept->row_count * sizeof *kept->signposts);
        if (!kept->signposts)
            return false;
        for (size_t i = 0; i < lane->items.count; i++) {
            const struct kept_item *item = &lane->items.items[i];
            kept->signposts[item->row] = (struct placed_item){lane, item};
            if (item->end_row > 0 && item->end_row < kept->row_count)
                kept->signposts[item->end_row] = (struct placed_item){lane, item};
        }
    }
    return true;
}

static struct placed_item signpost_of(const struct kept_table *kept, size_t row)
{
    return kept->signposts ? kept->signposts[row] : (struct placed_item){0};
}

static struct model_place place_of(const struct recording_lane *lane, const struct kept_item *item)
{
    return (struct model_place){lane->track, item->start, item->start + item->duration};
}

bool recording_place_row(void *context, size_t index, struct model_place *place)
{
    const struct kept_table *kept = context;
    const struct recorded_row row = kept_row(kept, index);
    const struct recorded_item item = item_of_row(&row);
    const struct recording_lane *lane = own_lane(kept, &item);
    *place = (struct model_place){lane ? lane->track : NULL, item.start, item.start + item.duration};
    const struct placed_item signpost = signpost_of(kept, index);
    if (signpost.item)
        *place = place_of(signpost.lane, signpost.item);
    return row.table->time != NO_COLUMN;
}

static void lead_to_item(const struct recording_lane *lane, const struct kept_item *item,
                         struct model_row_details *details)
{
    details->place = place_of(lane, item);
    model_find_row_slice(details, item - lane->items.items);
}

/* The first item that starts at this time or later. */
static size_t first_from(const struct recording_lane *lane, int64_t time)
{
    size_t first;
    PARTITION_POINT(first, lane->items.count, i, lane->items.items[i].start < time);
    return first;
}

static bool lead_to_own_item(const struct recording_lane *lane, size_t row, struct model_row_details *details)
{
    const struct kept_item *items = lane->items.items;
    int64_t start = details->place.start;
    for (size_t i = first_from(lane, start); i < lane->items.count && items[i].start == start; i++) {
        if (items[i].row == row) {
            lead_to_item(lane, &items[i], details);
            return true;
        }
    }
    return false;
}

/* Counts the items that a row may stand for. It leads to one only if no other fits as well. */
struct candidates {
    const struct recording_lane *lane;
    const struct kept_item *item;
    size_t count;
};

/* Signposts that begin or end at one time differ in their identifiers. Rows that have none do not differ. */
static bool have_same_identifier(const struct recorded_row *row, const struct recorded_row *other)
{
    const uint64_t none = UINT64_MAX;
    uint64_t identifier = row_number(row, column_named(row->table, "identifier"), none);
    uint64_t other_identifier = row_number(other, column_named(other->table, "identifier"), none);
    return identifier == none || other_identifier == none || identifier == other_identifier;
}

static void consider(struct candidates *found, const struct recording_lane *lane, const struct kept_item *item,
                     const struct recorded_row *row)
{
    const struct recorded_row drawn = kept_row(lane->kept, item->row);
    if (have_same_identifier(row, &drawn))
        *found = (struct candidates){lane, item, found->count + 1};
}

static void find_starting(const struct recording_loader *loader, enum table_use use, const struct recorded_item *wanted,
                          struct candidates *found)
{
    for (size_t at = 0; at < loader->lanes.count; at++) {
        const struct recording_lane *lane = loader->lanes.items[at];
        bool is_of_other_thread = wanted->thread && lane->place.thread && lane->place.thread != wanted->thread;
        if (lane->kept->use != use || is_of_other_thread)
            continue;
        const struct kept_item *items = lane->items.items;
        for (size_t i = first_from(lane, wanted->start); i < lane->items.count && items[i].start == wanted->start; i++)
            consider(found, lane, &items[i], wanted->row);
    }
}

/* An interval lies on the thread that began it, which need not be the one that ends it. */
static void find_ending(const struct recording_loader *loader, const struct recorded_item *wanted,
                        struct candidates *found)
{
    for (size_t at = 0; at < loader->lanes.count; at++) {
        const struct recording_lane *lane = loader->lanes.items[at];
        for (size_t i = 0; lane->kept->use == TABLE_SIGNPOSTS && i < lane->items.count; i++) {
            const struct kept_item *item = &lane->items.items[i];
            if (item->duration > 0 && item->start + item->duration == wanted->start)
                consider(found, lane, item, wanted->row);
        }
    }
}

/* Tables that are not drawn, since they only repeat or serve one that is. */
static const struct served_table {
    const char *name;
    enum table_use use;
    const char *lead;
} served_tables[] = {
    {"time-sample", TABLE_SAMPLES, "Its sample"},
    {"os-log-arg", TABLE_LOGS, "Its message"},
    {"os-signpost-arg", TABLE_SIGNPOSTS, "Its signpost"},
    {"os-signpost-interval", TABLE_SIGNPOSTS, "Its signpost"},
    {"region-of-interest", TABLE_SIGNPOSTS, "Its signpost"},
    {"roi-metadata", TABLE_SIGNPOSTS, "Its signpost"},
    {"global-poi-layout", TABLE_SIGNPOSTS, "Its signpost"},
    {"global-roi-layout", TABLE_SIGNPOSTS, "Its signpost"},
};

static bool lead_to_served(const struct kept_table *kept, const struct recorded_item *item,
                           struct model_row_details *details)
{
    for (size_t i = 0; i < COUNT_OF(served_tables); i++) {
        const struct served_table *served = &served_tables[i];
        if (!text_equal(served->name, kept->table->name))
            continue;
        struct candidates found = {0};
        find_starting(kept->loader, served->use, item, &found);
        if (found.count == 0 && served->use == TABLE_SIGNPOSTS)
            find_ending(kept->loader, item, &found);
        if (found.count != 1)
            return false;
        lead_to_item(found.lane, found.item, details);
        details->lead = served->lead;
        return true;
    }
    return false;
}

/* The first track of the row's thread, or else of its process. */
static void lead_to_owner(const struct recording_loader *loader, const struct recorded_item *item,
                          struct model_row_details *details)
{
    if (item->thread) {
        details->place.track = id_map_get(&loader->view.tracks, item->thread->tid);
        details->lead = details->place.track ? "Its time, on its thread's track" : NULL;
    }
    for (size_t i = 0; !details->place.track && item->process && i < loader->lanes.count; i++) {
        if (loader->lanes.items[i]->place.process == item->process) {
            details->place.track = loader->lanes.items[i]->track;
            details->lead = "Its time, on the first track of its process";
        }
    }
    if (!details->place.track && (item->thread || item->process))
        details->lead = item->thread ? "Its time (its thread has no track)" : "Its time (its process has no track)";
}

void recording_lead_row(const struct kept_table *kept, size_t index, struct model_row_details *details)
{
    const struct recorded_row row = kept_row(kept, index);
    const struct recorded_item item = item_of_row(&row);
    const struct recording_lane *lane = own_lane(kept, &item);
    if (!details->has_place)
        return;
    if (lane && lane->place.counter != NO_COLUMN) {
        model_find_any_row_slice(details);
        return;
    }
    const struct placed_item signpost = signpost_of(kept, index);
    if (signpost.item) {
        lead_to_item(signpost.lane, signpost.item, details);
        details->lead = signpost.item->row == index ? "Its signpost" : "The interval that it ends";
        return;
    }
    if (lane && lead_to_own_item(lane, index, details))
        return;
    if (!lead_to_served(kept, &item, details) && !details->place.track)
        lead_to_owner(kept->loader, &item, details);
    if (is_of_ticks(kept))
        details->lead = "Its time (ticks can go on after the end of the timeline)";
}
