#include "tickscope/dump.h"

#include "family/family.h"

tks_status tks_dump(tks_trace *trace, const char *table, tks_write_fn *write, void *user, tks_error *error)
{
    tks_error failure = {0};
    struct out out = {.write = write, .user = user};
    trace->family->dump(trace, table, &out, &failure);
    out_close(&out, &failure);
    return error_hand_over(&failure, error);
}
