/* A thread trace's records in chunks of binary rows, for NumPy. */
#ifndef NATIVE_GPU_RECORDS_H
#define NATIVE_GPU_RECORDS_H

#include "native.h"

/* Posts pairs of bytes: runs, and the rows that they describe. _columns.py has the same two layouts. */
tks_status post_records(struct handle *handle, tks_error *error);

#endif
