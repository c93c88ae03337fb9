#include "npu/opening/trace.h"

#include "npu/events/hardware.h"
#include "npu/events/locate.h"
#include "npu/results/locate.h"
#include "os/folder.h"

bool npu_recognises(const char *path, tks_error *error)
{
    return aie_recognises(path, error) || event_path_is_trace(path, error);
}

bool npu_holds_renamed(const char *folder, tks_error *error)
{
    return aie_holds_renamed(folder, error) || event_folder_holds_trace(folder, error);
}

/* Results come first where a folder has both, unless a design is given. */
static bool is_event_trace(const char *path, const tks_options *options, tks_error *obstacle)
{
    if (!path_is_folder(path))
        return !aie_recognises(path, obstacle) && event_path_is_trace(path, obstacle);
    if (!options->design && (aie_recognises(path, obstacle) || aie_holds_renamed(path, obstacle)))
        return false;
    return event_folder_holds_trace(path, obstacle);
}

/* Takes both, of which one is NULL, and closes the other if memory runs out. */
static struct npu_trace *trace_of(struct npu_trace parts, tks_error *error)
{
    if (!parts.results && !parts.events)
        return NULL;
    struct npu_trace *trace = malloc(sizeof *trace);
    if (trace) {
        *trace = parts;
        return trace;
    }
    if (parts.results)
        aie_reader_close(parts.results);
    event_source_close(parts.events);
    fail_memory(error);
    return NULL;
}

static bool check_event_options(const char *path, const tks_options *options, tks_error *error)
{
    if (options->ct)
        return fail(error, TKS_ERROR_ARGUMENT, "--ct is for the results of CT scripts, and %s is an event trace", path);
    if (options->clock_mhz != 0 && !event_clock_is_possible(options->clock_mhz))
        return fail(error, TKS_ERROR_ARGUMENT, "the clock must be from 1 to %d MHz", MAX_EVENT_CLOCK_MHZ);
    return true;
}

struct npu_trace *npu_trace_open(const char *path, const tks_options *options, tks_error *error)
{
    tks_error obstacle = {0};
    bool has_events = is_event_trace(path, options, &obstacle);
    if (obstacle.status == TKS_ERROR_MEMORY) {
        fail_memory(error);
        return NULL;
    }
    if (!has_events)
        return trace_of((struct npu_trace){.results = aie_reader_open(&path, 1, options, error)}, error);
    if (!check_event_options(path, options, error))
        return NULL;
    return trace_of((struct npu_trace){.events = event_source_open(path, options, error)}, error);
}

struct npu_trace *npu_trace_open_results(const char *const *paths, size_t count, const tks_options *options,
                                         tks_error *error)
{
    tks_error failure = {0}, obstacle = {0};
    struct aie_reader *results = aie_reader_open(paths, count, options, &failure);
    if (results)
        return trace_of((struct npu_trace){.results = results}, error);
    if (failure.status == TKS_ERROR_INPUT && is_event_trace(paths[0], options, &obstacle))
        fail(&failure, TKS_ERROR_INPUT, "%s is an event trace, which has no layers. `tickscope explain` reads it",
             paths[0]);
    error_hand_over(&failure, error);
    return NULL;
}

void npu_trace_close(struct npu_trace *trace)
{
    if (trace->results)
        aie_reader_close(trace->results);
    event_source_close(trace->events);
    free(trace);
}
