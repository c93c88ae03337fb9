/* Sampled stacks by their count, or CPU Trace's call paths by their cycles. */
#include "apple/export/export.h"
#include "apple/export/job_walk.h"
#include "family/stack_sink.h"

struct stacks {
    struct stack_sink *sink;
    struct kdebug_walk *survey, *walk;
};

static void add_sample(void *user, const struct kdebug_event *event, uint64_t end)
{
    (void)end;
    struct stacks *stacks = user;
    tks_kdebug *pass = stacks->walk->pass;
    if (kdebug_category_of(event) != CATEGORY_SAMPLE || !kdebug_resolve_stack(&pass->decoder, event))
        return;
    stacks_begin(stacks->sink, kdebug_is_synthetic(stacks->survey->machine));
    stacks_push(stacks->sink, "%s", kdebug_sampled_process(pass, event));
    for (size_t i = pass->decoder.frames.count; i-- > 0;)
        stacks_push(stacks->sink, "%s", kdebug_sampled_place(pass, event, i).text);
    stacks_add(stacks->sink, 1);
}

/* The stack holds the callers of `node`. */
static void add_calls(struct stacks *stacks, const struct cpu_node *node)
{
    struct stack_sink *sink = stacks->sink;
    for (; node && export_ok(sink->job); node = node->next) {
        stacks_push(sink, "%s", cpu_profile_place(&stacks->survey->profile, stacks->survey->pass, node->address).text);
        stacks_add(sink, (int64_t)MIN(node->cycles, INT64_MAX));
        add_calls(stacks, node->first_child);
        stacks_pop(sink);
    }
}

static void add_cpu_trace(struct stacks *stacks)
{
    struct export_job *job = stacks->sink->job;
    if (export_has_range(job)) {
        fail(&job->failure, TKS_ERROR_ARGUMENT,
             "CPU Trace's stacks cannot be cut to a range. Export all of them, or choose the samples with --stacks");
        return;
    }
    stacks_begin(stacks->sink, kdebug_is_synthetic(stacks->survey->machine));
    stacks_push(stacks->sink, "CPU Trace (guessed calls)");
    add_calls(stacks, stacks->survey->profile.root.first_child);
}

void apple_walk_stacks(struct stack_sink *sink)
{
    struct export_job *job = sink->job;
    static const struct kdebug_writer writer = {.event = add_sample};
    struct stacks stacks = {.sink = sink, .survey = kdebug_survey(job)};
    tks_export_stacks wanted = job->options.stacks;
    if (export_ok(job) && !wanted && stacks.survey->cpu_trace.sound_sets > 0)
        wanted = TKS_EXPORT_STACKS_CPU_TRACE;
    if (export_ok(job) && wanted == TKS_EXPORT_STACKS_CPU_TRACE) {
        add_cpu_trace(&stacks);
    } else if ((stacks.walk = kdebug_walk_new(job, &writer, &stacks))) {
        stacks.walk->is_repeat = true;
        kdebug_walk_run(stacks.walk);
    }
    kdebug_walk_free(stacks.walk);
    kdebug_walk_free(stacks.survey);
    stacks_end(sink, wanted == TKS_EXPORT_STACKS_CPU_TRACE ? "the trace has no usable CPU Trace"
                                                           : "the trace has no sample with a stack");
}
