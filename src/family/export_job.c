#include "family/export_job.h"

#include "base/put.h"
#include "base/text.h"
#include "os/window.h"

#include <stdarg.h>
#include <stdio.h>

void export_warn(const struct export_job *job, const char *code, const char *format, ...)
{
    const tks_options *options = &job->trace->options;
    char message[2048];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(message, sizeof message, format, arguments);
    va_end(arguments);
    text_clean(message, strlen(message));
    if (options->on_warning)
        options->on_warning(options->user, &(tks_warning){code, message});
}

void export_fail_with(struct export_job *job, const tks_error *error)
{
    if (export_ok(job))
        job->failure = *error;
}

bool export_copy(struct export_job *job, int descriptor, uint64_t offset, size_t size, const char *path, struct out *to)
{
    char *at = put_begin(to, size);
    if (!at || !file_read_exactly(descriptor, at, size, offset, path, &job->failure))
        return false;
    put_end(to, at + size);
    return true;
}

bool export_fail_reversed_range(struct export_job *job)
{
    return fail(&job->failure, TKS_ERROR_ARGUMENT, "the range must end after its start");
}

bool export_read_range(struct export_job *job, export_time_fn *read, int64_t *from, int64_t *to)
{
    const tks_export_options *options = &job->options;
    *from = INT64_MIN;
    *to = INT64_MAX;
    if (options->from && !read(options->from, from, &job->failure))
        return false;
    if (options->to && !read(options->to, to, &job->failure))
        return false;
    return *from < *to || export_fail_reversed_range(job);
}

void export_check_range(const struct export_job *job, bool found_any)
{
    const char *from = job->options.from, *to = job->options.to;
    if (!found_any && export_has_range(job) && export_ok(job))
        export_warn(job, "EMPTY_RANGE", "nothing lies between %s and %s", from ? from : "the trace's start",
                    to ? to : "the trace's end");
}

bool export_goes_on(struct export_job *job)
{
    const tks_options *options = &job->trace->options;
    if (!export_ok(job))
        return false;
    bool is_cancelled = options->on_progress && !options->on_progress(options->user, 0, 0);
    return !is_cancelled || fail_stopped(&job->failure);
}
