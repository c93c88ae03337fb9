/* Finds the files that a browser, a file manager or `cp -r` has left twice. A copy has its original's bytes, and its
 * path but for a mark such as " (1)". Names alone do not tell, since two runs can have the same ones. */
#ifndef GPU_CAPTURE_COPIES_H
#define GPU_CAPTURE_COPIES_H

#include "gpu/capture/inventory.h"

/* Whether two neighbours in a list belong together, as a dispatch's streams do. */
typedef bool att_together_fn(const struct att_file *a, const struct att_file *b);

/* Sets `copy_of` in the files of each set that holds nothing but what one other set holds. Sets count as a whole,
 * because an idle engine can write the same bytes in two runs. False when memory runs out. */
bool att_mark_copies(att_files *files, att_together_fn *belong_together, struct warnings *warnings);

#endif
