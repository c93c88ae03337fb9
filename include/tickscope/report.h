/* The JSON of `tickscope info`, `stats`, `explain` and `diff`, for a trace of any kind. */
#ifndef TICKSCOPE_REPORT_H
#define TICKSCOPE_REPORT_H

#include "tickscope/trace.h"

/* `name` is "info", "stats" or "explain". `by` is what `stats --by` takes, or NULL. A report that the trace's kind
 * lacks is TKS_ERROR_ARGUMENT. */
TKS_API tks_status tks_report(tks_trace *trace, const char *name, const char *by, tks_write_fn *write, void *user,
                              tks_error *error);

/* Compares two or more traces of one kind, the oldest first. */
TKS_API tks_status tks_compare(tks_trace *const *traces, size_t count, tks_write_fn *write, void *user,
                               tks_error *error);

#endif
