#include "family/family.h"

#include "base/out.h"
#include "os/folder.h"
#include "os/parallel.h"

#include <sys/stat.h>
#include <unistd.h>

/* The first that recognises a path reads it. */
static const struct trace_reader *const readers[] = {
#ifdef TICKSCOPE_GPU
    &gpu_trace_reader,
#endif
#ifdef TICKSCOPE_KDEBUG
    &kdebug_trace_reader,
#endif
#ifdef TICKSCOPE_AIE
    &aie_trace_reader,
#endif
};

static const struct trace_reader *find_reader(const char *path, tks_error *error)
{
    if (access(path, R_OK) != 0) {
        fail_errno(error, "open", path);
        return NULL;
    }
    tks_error obstacle = {0};
    for (size_t i = 0; i < COUNT_OF(readers) && obstacle.status != TKS_ERROR_MEMORY; i++)
        if (readers[i]->recognises(path, &obstacle))
            return readers[i];
    bool is_folder = path_is_folder(path);
    /* Backwards, since a thread trace has the weakest signature. */
    for (size_t i = COUNT_OF(readers); is_folder && i-- > 0 && obstacle.status != TKS_ERROR_MEMORY;)
        if (readers[i]->holds_renamed(path, &obstacle))
            return readers[i];
    if (obstacle.status == TKS_ERROR_MEMORY || (obstacle.status != TKS_OK && !is_folder)) {
        report(&obstacle, error);
        return NULL;
    }
    struct stat status;
    if (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0) {
        fail(error, TKS_ERROR_INPUT, "%s is empty, so it is not a trace", path);
        return NULL;
    }
    struct out expected = {0};
    for (size_t i = 0; i < COUNT_OF(readers); i++)
        out_format(&expected, "%s%s", i ? "; or " : "", readers[i]->expected);
    const char *text = out_string(&expected);
    fail(error, TKS_ERROR_INPUT, "%s %s%s%s. Expected %s", path, is_folder ? "holds no trace" : "is not a trace",
         obstacle.status ? " that can be read: " : "", obstacle.message, text ? text : "another format");
    out_free(&expected);
    return NULL;
}

tks_trace *tks_open(const char *path, const tks_options *given, tks_error *error)
{
    tks_options options;
    if (!copy_sized(&options, sizeof options, given, error))
        return NULL;
    if (!path) {
        fail(error, TKS_ERROR_ARGUMENT, "no path was given");
        return NULL;
    }
    options.threads = options.threads ? options.threads : parallel_processor_count();
    const struct trace_reader *reader = find_reader(path, error);
    void *state = reader ? reader->open(path, &options, error) : NULL;
    if (!state)
        return NULL;
    tks_trace *trace = malloc(sizeof *trace);
    if (!trace) {
        reader->close(state);
        fail_memory(error);
        return NULL;
    }
    *trace = (tks_trace){reader, state, options};
    return trace;
}

void tks_close(tks_trace *trace)
{
    if (trace)
        trace->reader->close(trace->state);
    free(trace);
}

tks_trace_kind tks_kind(const tks_trace *trace)
{
    return trace->reader->kind;
}

bool trace_require_kind(const tks_trace *trace, tks_trace_kind kind, tks_error *error)
{
    return tks_kind(trace) == kind || fail(error, TKS_ERROR_ARGUMENT, "this call is for another kind of trace");
}
