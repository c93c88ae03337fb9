/* Where on a timeline the items of a table go. The viewer and the exports share this. */
#ifndef APPLE_INSTRUMENTS_LANES_H
#define APPLE_INSTRUMENTS_LANES_H

#include "apple/instruments/items.h"

/* Items with equal places share a track. It has no padding, so it can be the key of a map. */
struct lane_place {
    const struct recorded_table *table;
    const struct kdebug_process *process; /* in whose group the track is; NULL for the group of the run */
    const struct kdebug_thread *thread;   /* may be NULL */
    size_t counter;                       /* the column that it draws, or NO_COLUMN for the items themselves */
};

struct lane_place lane_of_item(enum table_use use, const struct recorded_item *item, size_t counter);
/* "main 5001", "main 5001 signposts", "Logs". NULL when memory runs out. */
const char *lane_title(struct arena *arena, enum table_use use, struct lane_place place);
/* Orders the tracks of one group: phases and counters first, and then each thread's together. */
int lane_compare(const struct recording *recording, const struct lane_place *a, const struct lane_place *b);

/* The value of a counter's column in the item's row. False if it has none. */
bool counter_value(const struct recorded_item *item, size_t column, double *value);

#endif
