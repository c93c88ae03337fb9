/* Choosing dispatches by rank, number and kernel, and their engines. */
#ifndef GPU_READ_SELECTION_H
#define GPU_READ_SELECTION_H

#include "gpu/read/reader.h"

/* Drops the dispatches that the options leave out, and readies the others for reading. The ranks must be known. Fails,
 * and says what there is, if a choice matches none. */
bool att_select_captures(struct att_reader *reader, const tks_options *options, tks_error *error);

/* Sets for each dispatch whether the processes, agents and dispatches of the options pick it. Fails likewise. */
bool att_mark_by_names(const struct att_reader *reader, const tks_options *options, bool *keep, tks_error *error);

#endif
