/* The smallest format: a line for each slice of any family's timeline. */
#include "family/export_format.h"
#include "family/timeline_sink.h"

#include <inttypes.h>

static void write_slice(void *user, uint64_t track, int64_t start, int64_t end, const struct timeline_event *event)
{
    (void)event;
    out_format(user, "%" PRIu64 " %" PRId64 " %" PRId64 "\n", track, start, end);
}

static void write_list(struct export_job *job)
{
    static const struct timeline_writer writer = {.slice = write_slice};
    timeline_write(job, &writer, job->out);
}

const struct export_format slice_list_format = {
    .number = 1000,
    .name = "slices",
    .summary = "a line for each slice, with its track, start and end",
    .source = EXPORT_FROM_TIMELINE,
    .output = EXPORT_TO_STREAM,
    .write = write_list,
};
