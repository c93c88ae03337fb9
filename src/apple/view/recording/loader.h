/* What the parts of the loader of a run of Instruments share. It reads all before it adds a track. */
#ifndef APPLE_VIEW_RECORDING_LOADER_H
#define APPLE_VIEW_RECORDING_LOADER_H

#include "apple/instruments/lanes.h"
#include "apple/opening/trace.h"
#include "apple/view/profile/queries.h"

/* A table with its rows in memory. */
struct kept_table {
    struct recording_loader *loader;
    const struct recorded_table *table;
    enum table_use use;
    ARRAY(union slot) slots;
    size_t row_count;
    struct placed_item *signposts; /* in a table of those, for each row the one that it begins or ends */
};

struct kept_item {
    int64_t start, duration;
    size_t row;
    union {
        const char *name;
        double value; /* of a counter */
    };
    const char *end_message; /* may be NULL */
    bool is_unfinished;
    size_t end_row; /* 0 unless a second row ends it */
};

struct recording_lane {
    struct lane_place place;
    struct kept_table *kept;
    ARRAY(struct kept_item) items;
    struct model_track *track;
};

/* Zeroed is none. */
struct placed_item {
    const struct recording_lane *lane;
    const struct kept_item *item;
};

struct recording_loader {
    struct model *model;
    struct recording *recording;
    struct apple_profile profile;
    struct apple_view view;
    ARRAY(struct kept_table) tables; /* those with rows */
    ARRAY(struct recording_lane *) lanes;
    struct map lanes_by_place;
    /* Until then the loader's thread decodes values, so no other may. */
    atomic_bool is_complete;
    struct arena arena;
};

/* A run of 0 is the trace's own. */
bool recording_load(const struct apple_trace *trace, uint32_t run, struct model *model, tks_error *error);

struct recorded_row kept_row(const struct kept_table *kept, size_t row);
/* That table goes on after the recording ends, in one capture for minutes. */
bool is_of_ticks(const struct kept_table *kept);

/* For a model_table whose context is a kept table: a row's times and track, and all that it leads to. */
bool recording_place_row(void *context, size_t index, struct model_place *place);
void recording_lead_row(const struct kept_table *kept, size_t index, struct model_row_details *details);

/* The steps of loading, which give false when memory runs out. */
bool recording_add_tracks(struct recording_loader *loader);
bool recording_index_signposts(struct recording_loader *loader);
bool recording_add_tables(struct recording_loader *loader);
void recording_describe(void *context, const struct model_track *track, size_t level, const struct model_item *item,
                        struct model_details *details);

#endif
