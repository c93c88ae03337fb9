/* The life of a tks_trace, whichever family opened it. */
#include "family/family.h"
#include "os/mount.h"

tks_trace *trace_new(const struct trace_family *family, void *state, const tks_options *options, tks_error *error)
{
    tks_trace *trace = malloc(sizeof *trace);
    if (!trace) {
        family->close(state);
        fail_memory(error);
        return NULL;
    }
    *trace = (tks_trace){family, state, .options = *options};
    return trace;
}

void tks_close(tks_trace *trace)
{
    if (!trace)
        return;
    trace->family->close(trace->state);
    mount_release(trace->mount);
    free(trace);
}

tks_trace_kind tks_kind(const tks_trace *trace)
{
    return trace->family->kind;
}

const char *tks_kind_name(const tks_trace *trace)
{
    return trace->family->name;
}

bool trace_require_kind(const tks_trace *trace, tks_trace_kind kind, tks_error *error)
{
    return tks_kind(trace) == kind || fail(error, TKS_ERROR_ARGUMENT, "this call is for another kind of trace");
}
