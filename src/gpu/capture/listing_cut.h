/* A CSV has no end mark, so one that is cut at a line's end looks whole. Its code can still show the cut. */
#ifndef GPU_CAPTURE_LISTING_CUT_H
#define GPU_CAPTURE_LISTING_CUT_H

#include "gpu/capture/listing.h"

/* Warns if the finished listing ends where no function can, or lacks rows that ran, as it does if it was sorted before
 * the cut. A cut between two functions cannot be told. */
void att_listing_warn_if_cut(const struct att_listing *listing, struct warnings *warnings);

#endif
