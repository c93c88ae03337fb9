/* Opening a portable copy (gpu/capture/portable.h), whose index takes the place of scanning and grouping. */
#ifndef GPU_READ_PORTABLE_OPEN_H
#define GPU_READ_PORTABLE_OPEN_H

#include "gpu/read/reader.h"

/* Gives the reader the dispatches, ranks and code of the copy at its path, ready for reading. */
bool att_portable_open(struct att_reader *reader, const char *index, tks_error *error);

#endif
