#include "html/versions.h"

static void warn_once(void *user, const tks_warning *warning)
{
    struct versions *versions = user;
    if (versions->is_muted)
        return;
    struct map_entry *entry = map_put(&versions->warnings, warning->message, strlen(warning->message));
    if (entry && entry->value)
        return;
    if (entry)
        entry->value = versions;
    versions->given->on_warning(versions->given->user, warning);
}

static bool pass_progress_on(void *user, uint64_t done, uint64_t total)
{
    const tks_options *given = ((const struct versions *)user)->given;
    return given->on_progress(given->user, done, total);
}

static bool open_version(struct versions *versions, const char *path, const struct trace_family *family,
                         tks_error *error)
{
    tks_options options = *versions->given;
    options.user = versions;
    options.on_warning = options.on_warning ? warn_once : NULL;
    options.on_progress = options.on_progress ? pass_progress_on : NULL;
    if (!ARRAY_RESERVE(&versions->traces, versions->traces.count + 1))
        return fail_memory(error);
    tks_trace *trace = tks_open(path, &options, error);
    if (!trace)
        return false;
    versions->traces.items[versions->traces.count++] = trace;
    if (trace->family == family)
        return true;
    return fail(error, TKS_ERROR_ARGUMENT, "the baseline %s is of another family: %s cannot be compared with %s", path,
                trace->family->title, family->title);
}

bool versions_open(struct versions *versions, const struct html_request *request, tks_error *error)
{
    const struct trace_family *family = request->trace->family;
    versions->given = &request->options.trace;
    if (!family->viewer)
        return fail(error, TKS_ERROR_INPUT, "the viewer cannot show %s: this kind of trace has no timeline",
                    request->path);
    for (size_t i = 0; i < request->options.baseline_count; i++)
        if (!open_version(versions, request->options.baselines[i], family, error))
            return false;
    /* The caller has heard what there is to say on opening this one. */
    versions->is_muted = true;
    bool ok = open_version(versions, request->path, family, error);
    versions->is_muted = false;
    return ok;
}

void versions_close(struct versions *versions)
{
    for (size_t i = 0; i < versions->traces.count; i++)
        tks_close(versions->traces.items[i]);
    free((void *)versions->traces.items);
    map_free(&versions->warnings);
}
