/* An append-only list of timed items, as blocks of narrow columns under a zoom summary.
 *
 * The summary is why a frame costs the same at any zoom. Every 32 items have a node with their time span and what
 * mostly fills it, and every 8 nodes have a node above them. A walk opens only the nodes that are wider than a pixel.
 * Nodes bound their items, so items need only be roughly in order of time. */
#ifndef MODEL_SERIES_H
#define MODEL_SERIES_H

#include "base/array.h"

#include <stddef.h>
#include <stdint.h>

enum { MODEL_MAX_STYLES = 32, MODEL_CHANNELS = 6 };
enum { SERIES_BLOCK_ITEMS = 256, SERIES_GROUP_ITEMS = 32, SERIES_FANOUT = 8, SERIES_MAX_HEIGHT = 12 };

/* Each field is a column, stored in as few bytes as its range in a block needs: one that never changes costs none. */
struct model_item {
    int64_t start, duration;
    int64_t stall;  /* the first part of the duration, in which it could not run */
    int64_t label;  /* from model_label() */
    int64_t style;  /* from model_style() */
    int64_t stack;  /* 0 to 3: its sub-row, where items of one level overlap */
    int64_t detail; /* a counter's value; otherwise the loader's own, for its `describe` */
};

struct series_node {
    int64_t start, end;
    union {
        struct {
            float weight; /* the time that `style` has, stalls included */
            float busy;   /* the time that the styles with a channel have, without stalls */
        };
        struct {
            float low, high; /* of a counter */
        };
    };
    uint8_t style;
    uint8_t stalled;                /* the share of `weight` that is stall, in 255ths */
    uint8_t shares[MODEL_CHANNELS]; /* of `busy`, in 255ths */
};

/* How items count towards the summary. */
struct series_rules {
    uint8_t stall_style;                /* 0 if nothing stalls */
    uint8_t channels[MODEL_MAX_STYLES]; /* 1 to MODEL_CHANNELS; 0 for none */
    bool is_wait[MODEL_MAX_STYLES];     /* the stall of such an item is its own time */
};

/* Zeroed is empty. */
struct series {
    bool is_counter;
    size_t count;
    int64_t start, end; /* if there are items */
    uint32_t styles;    /* a bit for each that occurs */
    uint8_t stack_height;
    int64_t highest; /* of a counter */
    ARRAY(struct series_block *) blocks;
    ARRAY(struct series_node) nodes[SERIES_MAX_HEIGHT];
};

/* Items on their way into a series. Packing needs no lock; appending does. */
struct series_batch {
    struct series_block *block;
    struct series_node nodes[SERIES_BLOCK_ITEMS / SERIES_GROUP_ITEMS];
    size_t count;
    uint32_t styles;
    int64_t highest_stack, highest;
};

/* Only a series' last batch may have fewer than SERIES_BLOCK_ITEMS. Both return false when memory runs out. */
bool series_pack(const struct model_item *items, size_t count, bool is_counter, const struct series_rules *rules,
                 struct series_batch *batch);
bool series_append(struct series *series, const struct series_batch *batch);
void series_free(struct series *series);

/* Reads up to `count` items from `first` on, as far as their block goes. Returns how many. */
size_t series_read(const struct series *series, size_t first, size_t count, struct model_item *items);
struct model_item series_item(const struct series *series, size_t index);

struct series_walk {
    int64_t from, to; /* inclusive; the callbacks may narrow them */
    int64_t grain;    /* a node shorter than this is not opened; 0 opens all */
    bool backwards;
    void (*node)(struct series_walk *walk, const struct series_node *node);
    /* Gets whole groups, of which some items may lie outside the range. False ends the walk. */
    bool (*items)(struct series_walk *walk, const struct model_item *items, size_t count, size_t first_index);
};

/* False if a callback ended it. */
bool series_walk(const struct series *series, struct series_walk *walk);

static inline int64_t model_item_end(const struct model_item *item)
{
    return item->start + MAX(item->duration, 0);
}

/* The part of an item that shows as stall. */
static inline int64_t model_item_stall(const struct model_item *item, const struct series_rules *rules)
{
    return rules->is_wait[item->style] ? 0 : MAX(MIN(item->stall, item->duration), 0);
}

#endif
