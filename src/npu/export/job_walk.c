#include "npu/export/job_walk.h"

#include "base/text.h"
#include "npu/opening/trace.h"
#include "text/time_text.h"

struct job_walk {
    struct export_job *job;
    struct aie_walk *walk;
};

static bool take_run(void *user, const struct aie_reading *reading, tks_error *error)
{
    const struct job_walk *job_walk = user;
    if (!aie_walk_take_run(job_walk->walk, reading, error))
        return false;
    return export_ok(job_walk->job) || fail_stopped(error);
}

static bool read_time(const char *text, int64_t *nanoseconds, tks_error *error)
{
    *nanoseconds = 0;
    return text_equal(text, "0") || text_to_nanoseconds(text, nanoseconds) ||
           fail(error, TKS_ERROR_ARGUMENT, "\"%s\" is not a time after a run's begin, such as 250us or 1.5ms", text);
}

bool aie_job_walk(struct export_job *job, struct aie_walk *walk, const struct aie_visitor *visitor, void *user)
{
    *walk = aie_walk_new(npu_results_of(job->trace), visitor, user);
    if (!export_ok(job) || !export_read_range(job, read_time, &walk->from, &walk->to))
        return false;
    tks_error error;
    if (!aie_reader_read(walk->reader, take_run, &(struct job_walk){job, walk}, &error))
        export_fail_with(job, &error);
    export_check_range(job, walk->found_any);
    aie_walk_free(walk);
    return export_ok(job);
}
