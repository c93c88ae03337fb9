#include "apple/export/recording/export.h"
#include "apple/instruments/kdebug_pass.h"
#include "apple/opening/trace.h"

/* Leaves `*time` as it is if there is no text. */
static bool read_time(struct recording_job *opened, const char *text, int64_t *time)
{
    tks_error *failure = &opened->job->failure;
    int64_t start = opened->recording->facts.start_time;
    struct kdebug_moment moment;
    if (!text)
        return true;
    if (!kdebug_moment_parse(text, &moment))
        return fail(failure, TKS_ERROR_ARGUMENT,
                    "\"%s\" is neither a time after the run's start, such as 1.5s, nor a date", text);
    if (moment.kind == MOMENT_DATE && start == 0)
        return fail(failure, TKS_ERROR_ARGUMENT,
                    "the run's date is not known. Give a time after its start, such as 1.5s");
    const struct kdebug_clock clock = {1, 1, true, true, true, .wall_microseconds = start / 1000};
    *time = (int64_t)MIN(kdebug_moment_ticks(&moment, &clock), INT64_MAX);
    return true;
}

bool recording_job_open(struct recording_job *opened, struct export_job *job)
{
    *opened = (struct recording_job){job, .from = INT64_MIN, .to = INT64_MAX};
    if (!export_ok(job))
        return false;
    if (job->options.timebase_numerator)
        return fail(&job->failure, TKS_ERROR_ARGUMENT, KDEBUG_NEEDS_NO_TIMEBASE);
    opened->recording = apple_open_recording(job->trace->state, 0, &job->failure);
    if (!opened->recording || !read_time(opened, job->options.from, &opened->from) ||
        !read_time(opened, job->options.to, &opened->to))
        return false;
    return opened->from < opened->to || export_fail_reversed_range(job);
}

void recording_job_close(struct recording_job *opened)
{
    tks_error error;
    if (opened->recording && export_ok(opened->job) && !recording_finish(opened->recording, &error))
        export_fail_with(opened->job, &error);
    recording_close(opened->recording);
    opened->recording = NULL;
}

bool recording_job_selects(struct recording_job *opened, int64_t time)
{
    if (!export_ok(opened->job))
        return kdebug_fail(&opened->recording->source, TKS_ERROR_STOPPED, "the export has failed");
    bool is_inside = time >= opened->from && time < opened->to;
    opened->found_any |= is_inside;
    return is_inside;
}
