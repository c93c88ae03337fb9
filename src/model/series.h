/* An append-only list of timed items, as blocks of packed columns under a zoom summary.
 *
 * The summary is why a frame costs the same at any zoom. Every group of 32 items has a node, and every 8 nodes have a
 * node above them. A walk opens only the nodes that are wider than a pixel. Nodes bound their items, so items need only
 * be roughly in order of time. */
#ifndef MODEL_SERIES_H
#define MODEL_SERIES_H

#include "model/packed.h"
#include "model/slab.h"
#include "model/summary.h"

enum { SERIES_GROUP_ITEMS = SUMMARY_LEAF_ITEMS, SERIES_FANOUT = 8, SERIES_MAX_HEIGHT = 11 };
enum { SERIES_BLOCK_ITEMS = SERIES_GROUP_ITEMS * SERIES_FANOUT };

/* Two columns hold what is smaller than their field: for a start, the time since the item before it in its group ended
 * (or since the group's node starts); for a duration, the part after the stall. Their words follow the block. */
struct series_block {
    struct summary_node groups[SERIES_FANOUT];
    struct packed_column columns[ITEM_FIELDS];
};

/* Zeroed is empty. */
struct series {
    bool is_counter;
    size_t count;
    int64_t start, end;            /* if there are items */
    int64_t low_label, high_label; /* likewise: no label lies outside these */
    style_set styles;              /* a bit for each that occurs */
    uint8_t stack_height;
    int64_t highest; /* of a counter */
    ARRAY(const struct series_block *) blocks;
    ARRAY(struct summary_node) nodes[SERIES_MAX_HEIGHT]; /* the first have a block each */
};

/* Items on their way into a series. Packing needs no lock; appending does. */
struct series_batch {
    size_t count, word_count;
    struct summary_node node;
    style_set styles;
    int64_t highest_stack, highest;
    struct series_block block;
    packed_word words[ITEM_FIELDS * SERIES_BLOCK_ITEMS / PACKED_LANES];
};

/* Only a series' last batch may have fewer than SERIES_BLOCK_ITEMS. It is padded in place to a multiple of
 * PACKED_LANES. */
void series_pack(const struct item_columns *items, bool is_counter, const struct item_rules *rules,
                 struct series_batch *batch);
/* False when memory runs out. */
bool series_append(struct series *series, const struct series_batch *batch, struct slab *slab);
void series_free(struct series *series);

/* Masks of fields. A start needs the duration, and that the stall, so reading one reads those too. */
enum {
    READ_DURATION = 1 << ITEM_DURATION | 1 << ITEM_STALL,
    READ_TIMES = 1 << ITEM_START | READ_DURATION,
    READ_LABEL = 1 << ITEM_LABEL,
    READ_STYLE = 1 << ITEM_STYLE,
    READ_STACK = 1 << ITEM_STACK,
    READ_DETAIL = 1 << ITEM_DETAIL,
    READ_ALL = (1 << ITEM_FIELDS) - 1,
};

/* The items from index `first`. Only the fields that were read are set. */
struct series_group {
    size_t first, count;
    union {
        struct {
            int64_t start[SERIES_GROUP_ITEMS], duration[SERIES_GROUP_ITEMS], stall[SERIES_GROUP_ITEMS],
                label[SERIES_GROUP_ITEMS], style[SERIES_GROUP_ITEMS], stack[SERIES_GROUP_ITEMS],
                detail[SERIES_GROUP_ITEMS];
        };
        int64_t fields[ITEM_FIELDS][SERIES_GROUP_ITEMS];
    };
};

/* Reads the group that holds the item `index`. */
void series_read_group(const struct series *series, size_t index, unsigned fields, struct series_group *group);
struct model_item series_item(const struct series *series, size_t index);

static inline struct model_item series_group_item(const struct series_group *group, size_t i)
{
    return (struct model_item){group->start[i], group->duration[i], group->stall[i], group->label[i],
                               group->style[i], group->stack[i],    group->detail[i]};
}

/* Bounds on the labels in the block that holds the item `index`, without reading them. */
static inline void series_label_bounds(const struct series *series, size_t index, int64_t *low, int64_t *high)
{
    struct packed_column labels = series->blocks.items[index / SERIES_BLOCK_ITEMS]->columns[ITEM_LABEL];
    *low = labels.base;
    *high = labels.base + (int64_t)packed_reach(labels);
}

/* Visits what touches a range of time, in order of index. */
struct series_walk {
    int64_t from, to; /* inclusive; the callbacks may narrow them */
    bool backwards;
    int64_t grain; /* a node shorter than this is not opened, but goes to `node`, if that is set */
    void (*node)(struct series_walk *walk, const struct summary_node *node);
    /* May be NULL. Whether to open a longer node, which has the items from `first` to before `end`. */
    bool (*opens)(struct series_walk *walk, const struct summary_node *node, size_t first, size_t end);
    unsigned fields; /* those that `items` needs */
    /* Gets whole groups, of which some items may lie outside the range. False ends the walk. May be NULL. */
    bool (*items)(struct series_walk *walk, const struct series_group *group);
};

/* False if a callback ended it. */
bool series_walk(const struct series *series, struct series_walk *walk);

/* Calls `take` for each run of indexes, from `first` to before `end`, whose items start from `from` to before `to`. */
void series_runs(const struct series *series, int64_t from, int64_t to,
                 void (*take)(void *user, size_t first, size_t end), void *user);

#endif
