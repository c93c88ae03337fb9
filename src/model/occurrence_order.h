/* The occurrences of a label, sorted by something other than time. There can be millions, so the order is made in short
 * steps. It is one block of memory without pointers, of 24 bytes for each occurrence. The caller holds the model's
 * lock, and the model must not change while an order is in use. */
#ifndef MODEL_OCCURRENCE_ORDER_H
#define MODEL_OCCURRENCE_ORDER_H

#include "model/occurrences.h"

enum { OCCURRENCE_ORDER_MAX_COUNT = 1 << 24, OCCURRENCE_ORDER_MAX_TRACKS = 1 << 20 };

/* Each sorts the least first, and equals by time. */
enum occurrence_key {
    OCCURRENCE_BY_LANE,           /* as the lanes are shown */
    OCCURRENCE_BY_SINCE_PREVIOUS, /* the first in time has none, and comes first */
    OCCURRENCE_BY_STALL,
    OCCURRENCE_BY_RUNNING, /* the duration without the stall */
    OCCURRENCE_BY_DURATION,
    OCCURRENCE_BY_STYLE, /* by its name */
};

struct occurrence_order;

/* `count` is that of the occurrences. It and the model's tracks must be within the limits above. */
size_t occurrence_order_size(const struct model *model, size_t count);
/* Starts an order in memory of that size. */
void occurrence_order_begin(struct occurrence_order *order, const struct model *model, size_t count,
                            enum occurrence_key key);
/* Does a few milliseconds of the work. False when memory runs out; the step can then be taken again. */
bool occurrence_order_step(struct occurrence_order *order, const struct model *model,
                           const struct occurrence_filter *filter);
bool occurrence_order_is_done(const struct occurrence_order *order);
/* From 0 to 1. */
double occurrence_order_progress(const struct occurrence_order *order);

/* These need an order that is done. A number is an occurrence's place in time, and a row its place in the order. */
size_t occurrence_order_number(const struct occurrence_order *order, size_t row);
size_t occurrence_order_row(const struct occurrence_order *order, const struct model *model, size_t number);
struct model_slice occurrence_order_slice(const struct occurrence_order *order, const struct model *model,
                                          size_t number);

#endif
