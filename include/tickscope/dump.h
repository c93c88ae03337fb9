/* A trace's records as CSV. */
#ifndef TICKSCOPE_DUMP_H
#define TICKSCOPE_DUMP_H

#include "tickscope/trace.h"

/* Writes the table of that name, such as "records"; docs/commands.md lists tables and columns. Rows are sorted, so
 * each thread holds the rows of one file. An unknown table is TKS_ERROR_ARGUMENT, and the message names the known
 * ones. Otherwise fails as tks_gpu_read() does. */
TKS_API tks_status tks_dump(tks_trace *trace, const char *table, tks_write_fn *write, void *user, tks_error *error);

#endif
