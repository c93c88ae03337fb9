/* Grouping an inventory's files into dispatches, each of which counts once however many forms it is there in. */
#ifndef GPU_CAPTURE_GROUPING_H
#define GPU_CAPTURE_GROUPING_H

#include "gpu/capture/inventory.h"

/* Fills `captures`, in their final order. */
bool att_group_files(struct att_inventory *inventory, tks_error *error);

/* 0 if two files belong to one dispatch, as far as their names tell. */
int att_compare_dispatches(const struct att_file *a, const struct att_file *b);

#endif
