#include "npu/export/events/job.h"

#include "base/text.h"
#include "npu/events/spans.h"
#include "npu/opening/trace.h"

enum { SPANS_BETWEEN_CHECKS = 1 << 16 };

static bool read_cycle(const char *text, int64_t *cycle, tks_error *error)
{
    uint64_t number;
    if (!text_to_u64(text, &number) || number > INT64_MAX)
        return fail(error, TKS_ERROR_ARGUMENT, "an event trace's range is in cycles, and \"%s\" is no such number",
                    text);
    *cycle = (int64_t)number;
    return true;
}

bool event_job_begin(struct event_job *events, struct export_job *job)
{
    *events = (struct event_job){.job = job};
    if (!export_ok(job) || !export_read_range(job, read_cycle, &events->from, &events->to))
        return false;
    events->summary = event_summary_read(npu_events_of(job->trace), false, &job->failure);
    return events->summary != NULL;
}

void event_job_end(struct event_job *events)
{
    export_check_range(events->job, events->found_any);
    event_summary_free(events->summary);
}

bool event_job_takes(struct event_job *events, int64_t begin, int64_t end)
{
    bool is_taken = end > events->from && begin < events->to;
    events->found_any |= is_taken;
    return is_taken;
}

struct span_walk {
    struct event_job *events;
    int64_t shift;
    exported_span_fn *visit;
    void *user;
};

static bool take_span(void *user, unsigned slot, int64_t begin, int64_t end)
{
    const struct span_walk *walk = user;
    struct event_job *events = walk->events;
    if (event_job_takes(events, begin + walk->shift, end + walk->shift))
        walk->visit(walk->user, slot, begin + walk->shift, end + walk->shift);
    return ++events->spans % SPANS_BETWEEN_CHECKS != 0 || (export_ok(events->job) && export_goes_on(events->job));
}

void event_job_walk_spans(struct event_job *events, const struct event_unit *unit, exported_span_fn *visit, void *user)
{
    for (size_t i = 0; i < unit->stretches.count && export_ok(events->job); i++) {
        const struct event_stretch *stretch = &unit->stretches.items[i];
        struct span_walk walk = {events, stretch->shift, visit, user};
        int64_t from = MAX(stretch->begin + stretch->shift, events->from);
        int64_t to = MIN(stretch->end + stretch->shift, events->to);
        if (from < to)
            stretch_walk_spans_within(unit, stretch, UINT8_MAX, from - stretch->shift, to - stretch->shift, take_span,
                                      &walk);
    }
}
