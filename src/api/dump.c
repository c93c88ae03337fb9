#include "tickscope/dump.h"

#include "api/dump.h"

static dump_fn *const by_kind[] = {
#ifdef TICKSCOPE_GPU
    [TKS_TRACE_GPU] = gpu_dump,
#endif
#ifdef TICKSCOPE_KDEBUG
    [TKS_TRACE_KDEBUG] = kdebug_dump,
#endif
#ifdef TICKSCOPE_AIE
    [TKS_TRACE_AIE] = aie_dump,
#endif
};

tks_status tks_dump(tks_trace *trace, const char *table, tks_write_fn *write, void *user, tks_error *error)
{
    tks_error failure = {0};
    struct out out = {.write = write, .user = user};
    by_kind[tks_kind(trace)](trace, table, &out, &failure);
    out_close(&out, &failure);
    return report(&failure, error);
}
