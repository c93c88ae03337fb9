/* One call of tks_export(), as the writers of its formats see it. */
#ifndef FAMILY_EXPORT_JOB_H
#define FAMILY_EXPORT_JOB_H

#include "family/family.h"
#include "os/atomic_folder.h"
#include "tickscope/export.h"

/* Stored in the formats that have a place for it. docs/exports.md says what it promises. */
enum { EXPORT_VERSION = 1 };

struct export_job {
    tks_trace *trace;
    tks_export_options options;
    const char *path; /* with links resolved; NULL where the output goes to a callback */
    /* The format has one of these: */
    struct out *out;
    struct atomic_file *file; /* also behind `out`, unless that is a callback */
    struct atomic_folder *folder;

    tks_error failure;
};

static inline bool export_ok(const struct export_job *job)
{
    return job->failure.status == TKS_OK && !(job->out && job->out->failed);
}

/* For the result of an allocation. */
static inline bool export_has_memory(struct export_job *job, bool ok)
{
    return ok || fail_memory(&job->failure);
}

/* Keeps an earlier failure, which is the cause. */
void export_fail_with(struct export_job *job, const tks_error *error);

static inline bool export_has_range(const struct export_job *job)
{
    return job->options.from || job->options.to;
}

typedef bool export_time_fn(const char *text, int64_t *time, tks_error *error);
/* An end that is not given is INT64_MIN or INT64_MAX. */
bool export_read_range(struct export_job *job, export_time_fn *read, int64_t *from, int64_t *to);
bool export_fail_reversed_range(struct export_job *job);

/* Appends a part of the file at `path` to `to`. */
bool export_copy(struct export_job *job, int descriptor, uint64_t offset, size_t size, const char *path,
                 struct out *to);

PRINTF_LIKE(3) void export_warn(const struct export_job *job, const char *code, const char *format, ...);
/* Warns if the user gave a range and nothing lies in it. */
void export_check_range(const struct export_job *job, bool found_any);
/* For work that follows the reading: fails if the caller cancels. */
bool export_goes_on(struct export_job *job);

#endif
