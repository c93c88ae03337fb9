/* The nodes of the zoom summary: the time span of some items, and what mostly fills it. */
#ifndef MODEL_SUMMARY_H
#define MODEL_SUMMARY_H

#include "model/item.h"

struct summary_node {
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

enum { SUMMARY_LEAF_ITEMS = 32 };

/* Each makes a leaf of every SUMMARY_LEAF_ITEMS items. `styles` gets a bit for each that occurs. */
void summary_of_slices(const struct item_columns *items, const struct item_rules *rules, struct summary_node *leaves,
                       style_set *styles);
void summary_of_counter(const struct item_columns *items, struct summary_node *leaves);

/* A parent takes the style that leads its children, by their weights. */
struct summary_node summary_join(const struct summary_node *children, size_t count, bool is_counter);

#endif
