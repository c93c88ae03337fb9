#include "apple/instruments/lanes.h"

#include <inttypes.h>

struct lane_place lane_of_item(enum table_use use, const struct recorded_item *item, size_t counter)
{
    const struct recorded_table *table = item->row->table;
    /* Moments of a table that is not known would make a track in every thread that they touch. */
    if (use == TABLE_LOGS || (use == TABLE_OTHER && counter == NO_COLUMN && table->duration == NO_COLUMN))
        return (struct lane_place){table, NULL, NULL, counter};
    return (struct lane_place){table, item->process, use == TABLE_PHASES ? NULL : item->thread, counter};
}

const char *lane_title(struct arena *arena, enum table_use use, struct lane_place place)
{
    static const char *const contents[] = {[TABLE_SAMPLES] = "samples",
                                           [TABLE_PHASES] = "life cycle",
                                           [TABLE_SIGNPOSTS] = "signposts",
                                           [TABLE_LOGS] = "logs"};
    const char *content = use == TABLE_OTHER ? place.table->name : contents[use];
    if (place.counter != NO_COLUMN)
        content = arena_format(arena, "%s (%s)", place.table->columns.items[place.counter].name, place.table->name);
    const struct kdebug_thread *thread = place.thread;
    if (!thread || !content)
        return content;
    bool is_own_track = use == TABLE_SAMPLES && place.counter == NO_COLUMN;
    return arena_format(arena, "%.128s %" PRIu64 "%s%s", thread->name && thread->name[0] ? thread->name : "thread",
                        thread->tid, is_own_track ? "" : " ", is_own_track ? "" : content);
}

int lane_compare(const struct recording *recording, const struct lane_place *a, const struct lane_place *b)
{
    int order = COMPARE(a->thread != NULL, b->thread != NULL);
    if (!order && a->thread)
        order = a->thread->is_main != b->thread->is_main ? COMPARE(b->thread->is_main, a->thread->is_main)
                                                         : COMPARE(a->thread->tid, b->thread->tid);
    order = order ? order : COMPARE(use_of_table(recording, a->table), use_of_table(recording, b->table));
    order = order ? order : strcmp(a->table->name, b->table->name);
    /* NO_COLUMN comes first. */
    return order ? order : COMPARE(a->counter + 1, b->counter + 1);
}

bool counter_value(const struct recorded_item *item, size_t column, double *value)
{
    struct field field = row_field(item->row, column);
    if (field.kind == FIELD_REAL)
        *value = field.real;
    else
        *value = field.kind == FIELD_NEGATIVE ? (double)(int64_t)field.number : (double)field.number;
    return field.kind == FIELD_REAL || field.kind == FIELD_NUMBER || field.kind == FIELD_NEGATIVE;
}
