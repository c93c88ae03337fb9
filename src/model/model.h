/* One view of a trace, as the viewer shows it: tracks of slices and counters, flows, tables, flame graphs, a map of
 * the chip and notes.
 *
 * A loader fills it while queries read it. Its functions lock as needed, so a loader may use several threads, as long
 * as each track has one. They remember a lack of memory and then do nothing, also with a NULL track: a loader need
 * only ask model_progress() whether to go on. Texts are copied and cleaned.
 *
 * Times must stay within 2^53 of 0, since the viewer has them as JavaScript numbers: subtract the trace's start. */
#ifndef MODEL_MODEL_H
#define MODEL_MODEL_H

#include "base/map.h"
#include "base/out.h"
#include "model/sums.h"

#include <pthread.h>
#include <stdatomic.h>

enum model_track_kind {
    MODEL_SLICES,  /* a row for each level: put a slice that nests in another on the next level */
    MODEL_THIN,    /* the same in rows of a few pixels, for many levels */
    MODEL_MARKS,   /* moments */
    MODEL_COUNTER, /* level 0; an item is a value (`detail`, 0 or more) over its duration */
    MODEL_LANE,    /* a GPU wave slot, with the levels below */
    MODEL_LOAD,    /* no items: the time that one channel has in all tracks of its pool */
    MODEL_SIGNAL,  /* level 0; slices of the track's style that never overlap. A crowd shows as its share of the time */
};

enum {
    LANE_INSTRUCTIONS, /* `detail` is the idle time before it, as `stats` counts that */
    LANE_STATES,
    LANE_WAVES,  /* `detail` is the index of the wave's first instruction */
    LANE_CAUSES, /* what each cycle of its waves went to; only once the analyses have run */
};
enum { MODEL_MAX_LEVELS = 256 };

struct model_track_spec {
    enum model_track_kind kind;
    const char *name;
    const char *group;       /* tracks that follow each other with one group share a heading that folds; may be NULL */
    uint64_t order;          /* tracks are shown by this, then as added */
    bool folded;             /* its group starts folded */
    const char *unit;        /* of a counter; may be NULL */
    double scale;            /* a counter shows `detail` times this; 0 is 1 */
    int64_t style;           /* of a counter, load or signal */
    unsigned pool;           /* 0: in none */
    uint64_t tag;            /* the loader's own */
    const char *unit_of_one; /* a literal that replaces `unit` after a value of 1; may be NULL */
};

struct model_level {
    struct series series;
    struct sums sums;            /* kept for a lane's instructions */
    struct item_columns pending; /* the loader's, until they fill a block */
    size_t capacity;
};

struct model_track {
    struct model *model;
    struct model_track_spec spec;
    size_t id;
    int64_t shift; /* added to all its times when shown */
    ARRAY(struct model_level *) levels;
};

struct model_label {
    const char *text;
    const tks_gpu_instruction *instruction; /* NULL unless it is a row of the code listing */
    struct style_vote vote;                 /* among the lanes that are finished */
};

struct model_totals {
    int64_t label;
    tks_gpu_totals totals;
};

struct model_style {
    const char *name;  /* also its key in the user's palette */
    const char *color; /* "#rrggbb" */
    bool in_legend;
};

struct model_flow {
    const struct model_track *from_track, *to_track;
    int64_t from_time, to_time;
};

/* Where a table's row is on the timeline. */
struct model_place {
    const struct model_track *track; /* may be NULL */
    int64_t start, end;
};

struct model_column {
    const char *name;
    bool is_number;
};

struct model_row_details;

/* The viewer pages, searches and sorts it. The callbacks run with the model locked, and must not call into it. */
struct model_table {
    const char *title;
    const struct model_column *columns; /* these three must last as long as the model */
    size_t column_count, row_count;
    void *context;
    /* Writes the cell's text. For a column of numbers it also returns the value to sort by, or NAN for none. */
    double (*cell)(void *context, size_t row, size_t column, struct out *text);
    /* The rest may be NULL. */
    bool (*place)(void *context, size_t row, struct model_place *place);
    /* For the row that the user picks; see row_details.h. Without it, a row's slice is the one with its place's times.
     */
    void (*describe)(void *context, size_t row, struct model_row_details *details);
    /* Whether the row adds up others of the table. */
    bool (*is_total)(void *context, size_t row);
};

struct model_flame_node {
    uint32_t parent, first_child, next_sibling; /* node 0 is the root; 0 is none */
    int64_t label;
    double total;
};

struct model_flame {
    const char *title, *unit;
    ARRAY(struct model_flame_node) nodes;
    struct map children;
};

enum { MODEL_MAX_MEASURES = 4 };

/* Something that the tiles of a map can be coloured by. */
struct model_measure {
    const char *name, *meaning;
    const char *color; /* "#rrggbb", for a share of 1 */
};

struct model_tile_value {
    double share;     /* 0 to 1; NAN if it is not known */
    const char *text; /* what the share is of, or why there is none */
};

struct model_tile {
    unsigned column, row; /* row 0 is at the bottom */
    const char *name, *verdict;
    const struct model_track *track; /* a click leads to its group */
    struct model_tile_value values[MODEL_MAX_MEASURES];
};

/* The parts of a chip where they lie. A view without tiles has no map. */
struct model_tile_map {
    const struct model_measure *measures; /* they must last as long as the model */
    size_t measure_count;
    ARRAY(struct model_tile) tiles;
};

enum model_note_kind { MODEL_NOTE, MODEL_WARNING };

struct model_note {
    enum model_note_kind kind;
    const char *text;
};

struct model_fact {
    const char *name, *value;
};

/* The lines of a slice's tooltip and details, which show its label, start and duration anyway. */
struct model_details {
    struct arena arena; /* its `failed` also says that a fact is missing */
    ARRAY(struct model_fact) facts;
    const char *title; /* replaces the label, if set */
    bool has_times;    /* its facts give the start and duration in their own way */
};

PRINTF_LIKE(3) void model_detail(struct model_details *details, const char *name, const char *format, ...);

/* What a loader states before anything else. */
struct model_setup {
    enum { MODEL_CYCLES, MODEL_NANOSECONDS } unit;
    const char *const *files; /* their content identifies the view, for its markers */
    size_t file_count;
    void *context; /* may be NULL, as may the two functions */
    /* Runs with the model locked, also while loading goes on. */
    void (*describe)(void *context, const struct model_track *track, size_t level, const struct model_item *item,
                     struct model_details *details);
    void (*free_context)(void *context);
    uint64_t part; /* tells apart the views that have the same files */

    /* Only for GPU traces: */
    bool has_code;
    struct item_rules rules;
    unsigned isa;              /* enum amdgpu_isa */
    const char *source_folder; /* holds the source files that were saved with the capture; it outlives the model */
};

/* What the totals of a listing stand for. Only for the whole does a row without hits prove anything. */
enum model_coverage { MODEL_WHOLE, MODEL_PART, MODEL_SAMPLES };

struct model {
    pthread_mutex_t lock; /* readers hold it */
    atomic_bool cancelled, out_of_memory;
    uint64_t item_limit; /* the user's wish that a loader stop after this many; 0 is none */
    uint64_t done, total;
    uint64_t revision; /* rises with each change */

    struct model_setup setup;
    const void *family_view; /* what a loader has left for its family's queries, once it is complete */
    bool has_profile;        /* those queries can give a call tree */
    int64_t least_end;       /* if above 0, the timeline reaches at least from 0 to here */
    const char *title;
    ARRAY(struct model_fact) facts;
    ARRAY(struct model_note) notes;
    ARRAY(struct model_track *) tracks;
    ARRAY(struct model_label) labels; /* the first is "" */
    size_t code_rows;                 /* labels with an instruction */
    struct model_style styles[MODEL_MAX_STYLES];
    size_t style_count;
    ARRAY(struct model_flow) flows;
    int64_t longest_flow;
    bool flows_sorted;
    ARRAY(struct model_table) tables;
    ARRAY(struct model_flame *) flames;
    struct model_tile_map tile_map;

    ARRAY(const char *) code_files;    /* that the listing came from */
    ARRAY(struct model_totals) totals; /* of a listing that came without records */
    enum model_coverage coverage;

    struct map labels_by_text;
    struct arena arena;
    struct slab slab;
};

struct model *model_new(void);
void model_free(struct model *model);

void model_set_up(struct model *model, struct model_setup setup);
/* False once the loader should stop: the user cancelled, or memory ran out. What it has added stays. */
bool model_progress(struct model *model, uint64_t done, uint64_t total);
/* Makes the last items of all tracks visible. Called for the loader, after it returns. */
void model_finish(struct model *model);

/* The view must last as long as the setup's context. */
void model_set_family_view(struct model *model, const void *view, bool has_profile);
/* Makes the timeline reach at least from 0 to `end`, for rows and links that lead to a time without a slice. */
void model_extend_timeline(struct model *model, int64_t end);
void model_set_title(struct model *model, const char *title);
/* A short fact for the toolbar, such as "waves", "48". */
PRINTF_LIKE(3) void model_fact(struct model *model, const char *name, const char *format, ...);
/* Shown above the timeline: what is synthetic, guessed or missing. The trace's own warnings get there by themselves. */
PRINTF_LIKE(3) void model_note(struct model *model, enum model_note_kind kind, const char *format, ...);
/* A note without which figures would be misread. It goes above all others, so that many warnings cannot hide it. */
PRINTF_LIKE(2) void model_first_note(struct model *model, const char *format, ...);

/* A name that is there already gives its style, and so does the last one past MODEL_MAX_STYLES. `name` and `color`
 * must be literals. */
int64_t model_style(struct model *model, const char *name, const char *color, bool in_legend);
/* One of a dozen colours that tell neighbours apart, by any number, such as a label. */
int64_t model_style_for(struct model *model, uint64_t number);
/* Equal texts give one label. */
int64_t model_label(struct model *model, const char *text);
/* For a name that is learnt late. */
void model_rename_label(struct model *model, int64_t label, const char *text);
/* Gives a function's instructions consecutive labels, and returns the first. They must outlive the model. */
int64_t model_add_code(struct model *model, const tks_gpu_instruction *instructions, size_t count);
void model_set_coverage(struct model *model, enum model_coverage coverage);
void model_add_code_file(struct model *model, const char *path);
void model_add_totals(struct model *model, int64_t label, tks_gpu_totals totals);

struct model_track *model_add_track(struct model *model, struct model_track_spec spec);
/* Items of one level should come roughly in order of time. Levels past MODEL_MAX_LEVELS are dropped. */
void model_add(struct model_track *track, size_t level, struct model_item item);
/* The faster way to add many: fill the columns, which have room for at most `wanted` items, and say how many they got.
 * A field that is never set is 0. There is no room when memory has run out. */
struct item_columns model_room(struct model_track *track, size_t level, size_t wanted);
void model_add_filled(struct model_track *track, size_t level, size_t count);
/* Makes the track's last items visible early. Nothing may be added to it afterwards. */
void model_finish_track(struct model_track *track);
void model_shift_track(struct model_track *track, int64_t shift);

/* An arrow, such as a wake-up. */
void model_add_flow(struct model *model, struct model_flow flow);
/* Add a table when its rows are complete. */
void model_add_table(struct model *model, struct model_table table);
struct model_flame *model_add_flame(struct model *model, const char *title, const char *unit);
/* Adds `value` to the stack of these labels, outermost first. */
void model_flame_add(struct model *model, struct model_flame *flame, const int64_t *labels, size_t depth, double value);
/* Shows a map. Each tile has a value for each measure, and no two have one place. */
void model_set_tile_map(struct model *model, const struct model_measure *measures, size_t measure_count,
                        const struct model_tile *tiles, size_t tile_count);

/* For readers, who hold the lock. An empty one where there is no such level. */
const struct model_level *model_level(const struct model_track *track, size_t level);

/* The unit to write after a counter's `detail`. */
static inline const char *model_unit(const struct model_track *counter, int64_t detail)
{
    const struct model_track_spec *spec = &counter->spec;
    return spec->unit_of_one && (double)detail * spec->scale == 1 ? spec->unit_of_one : spec->unit;
}

static inline const struct series *model_series(const struct model_track *track, size_t level)
{
    return &model_level(track, level)->series;
}

#endif
