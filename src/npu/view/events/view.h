/* What the viewer keeps of an event trace for as long as its model lasts, and the parts of the loader that fill it. */
#ifndef NPU_VIEW_EVENTS_VIEW_H
#define NPU_VIEW_EVENTS_VIEW_H

#include "model/model.h"
#include "npu/analysis/events/addresses.h"
#include "npu/report/events/wording.h"

/* A lane is a slot's number, or LANE_OF_CALLS. */
enum { UNIT_LANES = LANE_OF_CALLS + 1 };

struct shown_unit {
    struct model_track *lanes[UNIT_LANES]; /* NULL where one is not shown */
    const struct model_track *first_of_tile;
};

/* A compute tile has the units of its core and of its memory module. */
struct shown_tile {
    struct event_place place; /* of its first unit */
    const struct unit_summary *const *units;
    size_t unit_count;
    const struct core_summary *core; /* NULL if no core's events were recorded in time */
    const struct model_track *first_track;
};

struct event_view {
    struct event_summary *summary;
    struct shown_unit *units;       /* one for each of the capture's */
    ARRAY(struct shown_tile) tiles; /* by column and row */
    size_t *first_call_rows;        /* in the table of calls: of each core, and then the number of rows */
    address_rows addresses;
    struct arena arena;
};

static inline struct shown_unit *shown_unit_of(const struct event_view *view, const struct event_unit *unit)
{
    return &view->units[unit - view->summary->capture->units.items];
}

/* The lane's track, or else the first of the unit's tile. */
static inline const struct model_track *track_near(const struct shown_unit *unit, unsigned lane)
{
    return unit->lanes[lane] ? unit->lanes[lane] : unit->first_of_tile;
}

/* The tag of a lane's track. Other tracks have 0. */
static inline uint64_t lane_tag(size_t unit_index, unsigned lane)
{
    return 1 + unit_index * UNIT_LANES + lane;
}

/* tiles.c */
/* Sets the view's tiles. False when memory runs out. */
bool event_find_tiles(struct event_view *view);
/* "Tile (1, 2)" or "Memory tile (1, 1)". It lasts as long as `texts`. */
const char *event_tile_name(struct page *texts, const struct shown_tile *tile);

/* tracks.c */
/* Adds all tracks, with the runs and calls. Those of slots stay empty, and are left out without `shows_slots`. */
void event_add_tracks(struct model *model, struct event_view *view, bool shows_slots);
/* Fills the tracks of slots with their `span_count` spans. False if the model says to stop. */
bool event_add_spans(struct model *model, const struct event_view *view, uint64_t span_count);

/* describe.c; struct model_setup has the contract. */
void event_describe(void *context, const struct model_track *track, size_t level, const struct model_item *item,
                    struct model_details *details);

/* tables.c and map.c. Both need the tracks. */
void event_add_tables(struct model *model, struct event_view *view);
void event_add_map(struct model *model, const struct event_view *view);

#endif
