/* Checks what an export asks for, and gives its format an output that ends up whole or not at all. */
#include "api/export.h"

#include "api/destination.h"
#include "api/formats.h"
#include "os/staging.h"

#include <fcntl.h>

static bool refuse(struct export_job *job, const char *problem)
{
    return fail(&job->failure, TKS_ERROR_ARGUMENT, "%s", problem);
}

static bool refuse_format(struct export_job *job, const struct export_format *format)
{
    const struct trace_family *family = job->trace->family;
    const struct trace_family *owner = format_owner(format);
    struct out advice = {0};
    if (owner)
        out_format(&advice, "is for %s, and this is not one", owner->title);
    else
        out_format(&advice, "is not for %s", family->title);
    struct out others = {0};
    out_format_names(&others, family);
    if (!out_string(&advice) || !out_string(&others))
        fail_memory(&job->failure);
    else
        fail(&job->failure, TKS_ERROR_ARGUMENT, "the %s format %s%s%s", format->name, advice.text.items,
             others.text.count > 0 ? ". Use " : "", others.text.items);
    out_free(&advice);
    out_free(&others);
    return false;
}

static bool check_options(struct export_job *job, const struct export_format *format, const char *path)
{
    const tks_export_options *options = &job->options;
    const struct trace_family *family = job->trace->family;
    if (path ? !path[0] : !options->write)
        return refuse(job, "no output was named");
    if (!format_fits(format, family))
        return refuse_format(job, format);
    if (options->stacks > TKS_EXPORT_STACKS_CPU_TRACE)
        return refuse(job, "there are no such stacks");
    bool has_choice = family->has_choice_of_stacks && format->source == EXPORT_FROM_STACKS;
    if (options->stacks && !has_choice)
        return refuse(job, "only the folded format of an Apple trace has a choice of stacks");
    return true;
}

static bool check_streams(struct export_job *job, const struct export_format *format)
{
    if (format->output == EXPORT_TO_STREAM)
        return true;
    return fail(&job->failure, TKS_ERROR_ARGUMENT, "the %s format cannot go to a pipe or a device. Name a %s",
                format->name, format->output == EXPORT_TO_FOLDER ? "folder" : "file");
}

/* The caller has the last word, so that a cancellation never comes too late. */
static bool write_whole(struct export_job *job, const struct export_format *format)
{
    format->write(job);
    return export_goes_on(job);
}

static void export_to_callback(struct export_job *job, const struct export_format *format)
{
    if (!check_streams(job, format))
        return;
    struct out out = {.write = job->options.write, .user = job->options.user};
    job->out = &out;
    write_whole(job, format);
    out_close(&out, &job->failure);
}

static bool open_file(struct atomic_file *file, struct export_job *job, const struct export_format *format,
                      const struct destination *destination)
{
    if (destination->state != DESTINATION_STREAM)
        return atomic_file_open(file, job->path, &job->failure);
    if (!check_streams(job, format))
        return false;
    int descriptor = open(job->path, O_WRONLY | O_CLOEXEC | O_NOCTTY);
    return atomic_file_adopt(file, descriptor, job->path, &job->failure);
}

static void export_to_file(struct export_job *job, const struct export_format *format,
                           const struct destination *destination)
{
    struct atomic_file file;
    if (!open_file(&file, job, format, destination))
        return;
    job->file = &file;
    job->out = &file.out;
    if (write_whole(job, format)) {
        atomic_file_commit(&file, destination->state == DESTINATION_REPLACED, &job->failure);
    } else {
        atomic_file_check(&file, &job->failure);
        atomic_file_abandon(&file);
    }
}

static void export_to_folder(struct export_job *job, const struct export_format *format)
{
    struct atomic_folder folder;
    if (!atomic_folder_open(&folder, job->path, &job->failure))
        return;
    job->folder = &folder;
    if (write_whole(job, format))
        atomic_folder_commit(&folder, &job->failure);
    else
        atomic_folder_abandon(&folder);
}

static void export_to_path(struct export_job *job, const struct export_format *format, const char *path)
{
    struct arena arena = {0};
    struct destination destination;
    if (destination_find(&destination, path, format, job->trace, &arena, &job->failure)) {
        job->path = destination.path;
        if (destination.state != DESTINATION_STREAM)
            staging_sweep(job->path);
        if (format->output == EXPORT_TO_FOLDER)
            export_to_folder(job, format);
        else
            export_to_file(job, format, &destination);
    }
    arena_free(&arena);
}

void export_run(struct export_job *job, const struct export_format *format, const char *path)
{
    if (path)
        export_to_path(job, format, path);
    else
        export_to_callback(job, format);
}

static void run_job(struct export_job *job, const char *path)
{
    const struct export_format *format = format_numbered(job->options.format);
    if (!format)
        refuse(job, "there is no such export format");
    else if (check_options(job, format, path))
        export_run(job, format, path);
}

tks_status tks_export(tks_trace *trace, const char *path, const tks_export_options *options, tks_error *error)
{
    struct export_job job = {.trace = trace};
    if (copy_sized(&job.options, sizeof job.options, options, &job.failure))
        run_job(&job, path);
    return error_hand_over(&job.failure, error);
}
