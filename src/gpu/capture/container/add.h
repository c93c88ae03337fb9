/* Recognising a container, and adding its streams to an inventory. It may be compressed, or be an archive's member. */
#ifndef GPU_CAPTURE_CONTAINER_ADD_H
#define GPU_CAPTURE_CONTAINER_ADD_H

#include "gpu/capture/inventory.h"

/* Whether a file of this name is worth a look: *.rgp, *.pkl or *.pickle, with any further ending. */
bool att_may_name_container(const char *name);

/* For a file that the user named: whether it is meant as one, even if it turns out to be cut or foreign.
 * If these cannot look, they say why. */
bool att_is_meant_as_container(struct input input, tks_error *error);
/* Stricter, for a file among others: pickles of other programs are passed over. */
bool att_is_surely_container(struct input input, tks_error *error);

/* What the input points to must outlive the inventory. Unless memory runs out, a failure adds nothing.
 * att_group_files() then makes the dispatches. */
bool att_inventory_add_container(struct att_inventory *inventory, struct input input, tks_error *error);
/* For a file among others: adds it if it surely is a container. One that cannot be read is a warning, and the first is
 * kept as the inventory's `container_failure`. Fails only when memory runs out. */
bool att_inventory_try_container(struct att_inventory *inventory, struct input input, tks_error *error);

#endif
