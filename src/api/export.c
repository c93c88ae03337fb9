#include "api/destination.h"
#include "family/export_job.h"
#include "os/staging.h"

#include <fcntl.h>

static const char *const format_names[] = {[TKS_EXPORT_PERFETTO] = "perfetto", "sqlite", "rcv", "folded"};

static export_fn *const writers[][COUNT_OF(format_names)] = {
#ifdef TICKSCOPE_GPU
    [TKS_TRACE_GPU] = {[TKS_EXPORT_PERFETTO] = gpu_perfetto, gpu_sqlite, gpu_rcv, gpu_folded},
#endif
#ifdef TICKSCOPE_KDEBUG
    [TKS_TRACE_KDEBUG] = {[TKS_EXPORT_PERFETTO] = kdebug_perfetto, kdebug_sqlite, NULL, kdebug_folded},
#endif
#ifdef TICKSCOPE_AIE
    [TKS_TRACE_AIE] = {[TKS_EXPORT_PERFETTO] = aie_perfetto, aie_sqlite, NULL, aie_folded},
#endif
};

static export_fn *writer_of(const struct export_job *job)
{
    return writers[tks_kind(job->trace)][job->options.format];
}

static bool check_options(struct export_job *job, const char *path)
{
    const tks_export_options *options = &job->options;
    const char *problem = NULL;
    if (options->format < TKS_EXPORT_PERFETTO || options->format > TKS_EXPORT_FOLDED)
        problem = "there is no such export format";
    else if (path ? !path[0] : !options->write)
        problem = "no output was named";
    else if (!writer_of(job))
        problem = "the rcv format is for AMD GPU thread traces, and this is not one. Use perfetto, sqlite or folded";
    else if (options->stacks > TKS_EXPORT_STACKS_CPU_TRACE)
        problem = "there are no such stacks";
    else if (options->stacks && (tks_kind(job->trace) != TKS_TRACE_KDEBUG || options->format != TKS_EXPORT_FOLDED))
        problem = "only the folded format of an Apple trace has a choice of stacks";
    return !problem || fail(&job->failure, TKS_ERROR_ARGUMENT, "%s", problem);
}

static bool check_streams(struct export_job *job)
{
    tks_export_format format = job->options.format;
    return format == TKS_EXPORT_PERFETTO || format == TKS_EXPORT_FOLDED ||
           fail(&job->failure, TKS_ERROR_ARGUMENT, "the %s format cannot go to a pipe or a device. Name a %s",
                format_names[format], format == TKS_EXPORT_RCV ? "folder" : "file");
}

/* The caller has the last word, so that a cancellation never comes too late. */
static bool write_whole(struct export_job *job)
{
    return writer_of(job)(job) && export_goes_on(job);
}

static void export_to_callback(struct export_job *job)
{
    struct out out = {.write = job->options.write, .user = job->options.user};
    job->out = &out;
    write_whole(job);
    out_close(&out, &job->failure);
}

static void export_to_file(struct export_job *job, const struct destination *destination)
{
    struct atomic_file file;
    if (destination->state == DESTINATION_STREAM
            ? !check_streams(job) ||
                  !atomic_file_adopt(&file, open(job->path, O_WRONLY | O_CLOEXEC | O_NOCTTY), job->path, &job->failure)
            : !atomic_file_open(&file, job->path, &job->failure))
        return;
    job->file = &file;
    job->out = &file.out;
    if (write_whole(job)) {
        atomic_file_commit(&file, destination->state == DESTINATION_REPLACED, &job->failure);
    } else {
        atomic_file_check(&file, &job->failure);
        atomic_file_abandon(&file);
    }
}

static void export_to_folder(struct export_job *job)
{
    struct atomic_folder folder;
    if (!atomic_folder_open(&folder, job->path, &job->failure))
        return;
    job->folder = &folder;
    if (write_whole(job))
        atomic_folder_commit(&folder, &job->failure);
    else
        atomic_folder_abandon(&folder);
}

static void export_to_path(struct export_job *job, const char *path)
{
    struct arena arena = {0};
    struct destination destination;
    bool is_folder = job->options.format == TKS_EXPORT_RCV;
    if (destination_find(&destination, path, is_folder, job->trace, &arena, &job->failure)) {
        job->path = destination.path;
        if (destination.state != DESTINATION_STREAM)
            staging_sweep(job->path);
        if (is_folder)
            export_to_folder(job);
        else
            export_to_file(job, &destination);
    }
    arena_free(&arena);
}

tks_status tks_export(tks_trace *trace, const char *path, const tks_export_options *options, tks_error *error)
{
    struct export_job job = {.trace = trace};
    if (!copy_sized(&job.options, sizeof job.options, options, &job.failure) || !check_options(&job, path))
        return report(&job.failure, error);
    if (path)
        export_to_path(&job, path);
    else if (check_streams(&job))
        export_to_callback(&job);
    return report(&job.failure, error);
}
