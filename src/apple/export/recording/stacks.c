/* The sampled stacks of a run, by their weight. */
#include "apple/analysis/profile/profile.h"
#include "apple/export/export.h"
#include "apple/export/recording/export.h"
#include "base/text.h"
#include "family/stack_sink.h"

static void add_stacks(struct stack_sink *sink, const struct recording_job *opened)
{
    struct recording *recording = opened->recording;
    struct apple_profile profile = {.namer = &recording->namer};
    struct weighed_stacks weighed = {0};
    profile_add_recording(&profile, recording);
    profile_finish(&profile);
    if (kdebug_ok(&recording->source))
        export_has_memory(
            sink->job,
            profile_weigh(&profile, (struct profile_scope){opened->from, opened->to, .threads = NULL}, &weighed));
    for (size_t i = 0; i < weighed.stacks.count && export_ok(sink->job); i++) {
        const struct weighed_stack *each = &weighed.stacks.items[i];
        stacks_begin(sink, recording->facts.is_synthetic);
        stacks_push(sink, "%s", each->process ? each->process->label : "unknown process");
        apple_push_frames(sink, each->stack);
        stacks_add(sink, (int64_t)each->weight);
    }
    weighed_stacks_free(&weighed);
    profile_free(&profile);
}

void recording_walk_stacks(struct stack_sink *sink)
{
    struct recording_job opened;
    const char *why_empty = "the run has no samples";
    if (recording_job_open(&opened, sink->job)) {
        const struct recorded_table *table = table_of_samples(opened.recording);
        bool is_cpu_trace = table && text_equal(table->name, PROCESSOR_TRACE_TABLE);
        if (sink->job->options.stacks == TKS_EXPORT_STACKS_CPU_TRACE && !is_cpu_trace)
            why_empty = "the run's profile is not that of CPU Trace";
        else
            add_stacks(sink, &opened);
    }
    recording_job_close(&opened);
    stacks_end(sink, why_empty);
}
