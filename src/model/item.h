/* What a track holds: timed items, one by one or as columns. */
#ifndef MODEL_ITEM_H
#define MODEL_ITEM_H

#include "base/array.h"

#include <stdint.h>

enum { MODEL_MAX_STYLES = 64, MODEL_CHANNELS = 6 };

/* A bit for each style. */
typedef uint64_t style_set;

/* Past any time, and yet safe to shift. */
#define MODEL_FOREVER (INT64_MAX / 2)

/* A field that never changes costs no memory. */
struct model_item {
    int64_t start, duration;
    int64_t stall;  /* the first part of the duration, in which it could not run */
    int64_t label;  /* from model_label() */
    int64_t style;  /* from model_style() */
    int64_t stack;  /* 0 to 3: its sub-row, where items of one level overlap */
    int64_t detail; /* a counter's value; otherwise the loader's own, for its `describe` */
};

enum item_field { ITEM_START, ITEM_DURATION, ITEM_STALL, ITEM_LABEL, ITEM_STYLE, ITEM_STACK, ITEM_DETAIL, ITEM_FIELDS };

/* `count` items, with an array for each field. */
struct item_columns {
    size_t count;
    union {
        struct {
            int64_t *start, *duration, *stall, *label, *style, *stack, *detail;
        };
        int64_t *fields[ITEM_FIELDS];
    };
};

/* How items count towards the zoom summary. */
struct item_rules {
    uint8_t stall_style;                /* 0 if nothing stalls */
    uint8_t channels[MODEL_MAX_STYLES]; /* 1 to MODEL_CHANNELS; 0 for none */
    bool is_wait[MODEL_MAX_STYLES];     /* the stall of such an item is its own time */
};

static inline int64_t item_end(int64_t start, int64_t duration)
{
    return start + MAX(duration, 0);
}

static inline int64_t item_stall(int64_t duration, int64_t stall)
{
    return MAX(MIN(stall, duration), 0);
}

static inline int64_t model_item_end(const struct model_item *item)
{
    return item_end(item->start, item->duration);
}

/* The part of an item that shows as stall. */
static inline int64_t model_item_stall(const struct model_item *item, const struct item_rules *rules)
{
    return rules->is_wait[item->style] ? 0 : item_stall(item->duration, item->stall);
}

#endif
