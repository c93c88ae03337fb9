#include "html/rehearsal.h"

#include "api/reports.h"

/* Takes a report, and keeps only whether there was one. */
struct audience {
    struct report_sink sink;
    struct out out;
    bool has_heard;
};

static bool hear_text(void *user, const char *bytes, size_t length)
{
    (void)bytes;
    ((struct audience *)user)->has_heard |= length > 0;
    return true;
}

static bool hear_page(void *user, const struct page *page)
{
    (void)page;
    ((struct audience *)user)->has_heard = true;
    return true;
}

static void read_trace(struct export_job *job, struct audience *audience)
{
    tks_error failure = {0};
    if (!reports_of(job->trace->family)->info ||
        report_info(job->trace, &(struct report_request){0}, &audience->sink, &failure))
        return;
    out_flush(&audience->out);
    /* The viewer, too, shows what came before damage. */
    if (failure.status == TKS_ERROR_INPUT && audience->has_heard)
        export_warn(job, "DAMAGED", "the page shows only what can be read: %s", failure.message);
    else
        export_fail_with(job, &failure);
}

static void compare(struct export_job *job, struct audience *audience, tks_trace *const *versions, size_t count)
{
    tks_error failure = {0};
    double slowdown;
    if (report_comparison(versions, count, &(struct report_request){0}, &audience->sink, &slowdown, &failure))
        return;
    if (failure.status == TKS_ERROR_INPUT || failure.status == TKS_ERROR_ARGUMENT)
        fail(&job->failure, failure.status, "the baseline cannot be compared: %s", failure.message);
    else
        export_fail_with(job, &failure);
}

bool rehearse(struct export_job *job, tks_trace *const *versions, size_t version_count)
{
    struct audience audience = {.sink = {.take_page = hear_page, .user = &audience, .out = &audience.out},
                                .out = {.write = hear_text, .user = &audience}};
    read_trace(job, &audience);
    if (export_ok(job) && version_count > 1)
        compare(job, &audience, versions, version_count);
    out_free(&audience.out);
    return export_ok(job);
}
