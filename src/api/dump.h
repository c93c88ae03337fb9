/* tks_dump() for each kind of trace. */
#ifndef API_DUMP_H
#define API_DUMP_H

#include "base/out.h"
#include "tickscope/trace.h"

/* Writes to `out`, and may stop once that has failed. */
typedef bool dump_fn(tks_trace *trace, const char *table, struct out *out, tks_error *error);

dump_fn gpu_dump, kdebug_dump, aie_dump;

#endif
