#include "family/stack_sink.h"

#include <stdarg.h>

void stacks_write(struct export_job *job, stack_writer_fn *writer, void *user)
{
    struct stack_sink sink = {.job = job, .writer = writer, .user = user};
    job->trace->family->walk_stacks(&sink);
    out_free(&sink.frames);
    free(sink.frame_starts.items);
}

void stacks_begin(struct stack_sink *sink, bool synthetic)
{
    sink->frames.text.count = 0;
    sink->frame_starts.count = 0;
    if (synthetic)
        stacks_push(sink, "synthetic");
}

void stacks_push(struct stack_sink *sink, const char *format, ...)
{
    if (!export_has_memory(sink->job, ARRAY_PUSH(&sink->frame_starts, sink->frames.text.count)))
        return;
    va_list arguments;
    va_start(arguments, format);
    out_format_list(&sink->frames, format, arguments);
    va_end(arguments);
    out_char(&sink->frames, '\0');
    export_has_memory(sink->job, !sink->frames.failed);
}

void stacks_pop(struct stack_sink *sink)
{
    /* After a failure the frame may never have been pushed. */
    if (!export_ok(sink->job))
        return;
    sink->frame_starts.count--;
    sink->frames.text.count = sink->frame_starts.items[sink->frame_starts.count];
}

void stacks_add(struct stack_sink *sink, int64_t weight)
{
    if (weight <= 0 || !export_ok(sink->job))
        return;
    sink->has_stacks = true;
    sink->writer(sink->user, sink->frames.text.items, sink->frame_starts.count, (uint64_t)weight);
}

void stacks_end(struct stack_sink *sink, const char *why_empty)
{
    struct export_job *job = sink->job;
    if (sink->has_stacks || !export_ok(job))
        return;
    const char *reason = export_has_range(job) ? "none lies in this range" : why_empty;
    fail(&job->failure, TKS_ERROR_INPUT, "there are no stacks to write: %s", reason);
}
