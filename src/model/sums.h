/* Each label's totals over any run of a series, at a cost that does not grow with the run.
 *
 * Every few thousand items a checkpoint keeps the totals so far. A run's totals are the difference of the checkpoints
 * nearest its ends, and a scan from those to the ends. The totals are in pages of 256 labels, and a checkpoint shares
 * the pages that have not changed. The more pages change, the further checkpoints are apart, so that they take about a
 * byte an item whatever the number of labels. */
#ifndef MODEL_SUMS_H
#define MODEL_SUMS_H

#include "model/label_set.h"
#include "model/series.h"
#include "tickscope/gpu_stats.h"

struct sums_checkpoint {
    size_t index; /* it covers the items before this one */
    size_t page_count;
    const struct sums_page **pages; /* NULL where no label has occurred */
};

/* Zeroed is empty. A series without checkpoints gives the same answers, by scanning. */
struct sums {
    ARRAY(struct sums_checkpoint) checkpoints;
    /* The loader's own: */
    ARRAY(struct running_page *) running;
    size_t changed_pages, items_since;
};

/* The style that most of a label's items have, if any does, by Boyer and Moore's vote. */
struct style_vote {
    int64_t style, lead;
};

/* Counts the series' next items, whose `detail` is their idle time. Needs no lock. False when memory runs out. */
bool sums_add(struct sums *sums, const struct item_columns *items);
/* Makes a checkpoint if one is due. `count` is that of the items so far. False when memory runs out. */
bool sums_keep(struct sums *sums, size_t count, struct slab *slab);
/* Ends the counting, and tells `vote` of each label that occurred. */
void sums_finish(struct sums *sums, void (*vote)(void *user, size_t label, struct style_vote vote), void *user);
void sums_free(struct sums *sums);

/* These are about the items from `first` to before `end`. */

/* Adds to `totals`, which has an entry for each of `label_count` labels. */
void sums_totals(const struct sums *sums, const struct series *series, size_t first, size_t end, tks_gpu_totals *totals,
                 size_t label_count);
size_t sums_count(const struct sums *sums, const struct series *series, size_t first, size_t end, int64_t label);
/* Finds the first item with one of the labels, or the last. */
bool sums_find(const struct sums *sums, const struct series *series, size_t first, size_t end,
               const struct label_set *labels, bool backwards, size_t *found);

#endif
