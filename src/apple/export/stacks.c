/* Sampled stacks by their count, or CPU Trace's call paths by their cycles. */
#include "apple/analysis/appearance.h"
#include "apple/export/export.h"
#include "apple/export/job_walk.h"
#include "family/stack_sink.h"

struct samples {
    struct stack_sink *sink;
    tks_kdebug *pass;
    bool is_synthetic;
};

void apple_push_frames(struct stack_sink *sink, const struct apple_stack *stack)
{
    for (size_t i = stack->depth; i-- > 0;)
        stacks_push(sink, "%s%s", stack->frames[i]->function->name, stack->frames[i]->inlined_in ? "_[i]" : "");
}

static bool add_sample(void *user, const struct kdebug_event *event, uint64_t end)
{
    (void)end;
    const struct samples *samples = user;
    tks_kdebug *pass = samples->pass;
    if (kdebug_category_of(event) != CATEGORY_SAMPLE || !kdebug_resolve_frames(&pass->decoder, event))
        return true;
    const struct apple_stack *stack = kdebug_lend_sampled_stack(pass, event);
    if (!stack)
        return false;
    stacks_begin(samples->sink, samples->is_synthetic);
    stacks_push(samples->sink, "%s", kdebug_sampled_process(pass, event));
    apple_push_frames(samples->sink, stack);
    stacks_add(samples->sink, 1);
    return true;
}

static void add_samples(struct stack_sink *sink, const struct kdebug_walk *survey)
{
    static const struct kdebug_visitor visitor = {.event = add_sample};
    struct samples samples = {.sink = sink, .is_synthetic = kdebug_is_synthetic(survey->machine)};
    struct kdebug_walk *walk = job_walk_open_again(sink->job, &visitor, &samples);
    if (!walk)
        return;
    samples.pass = walk->pass;
    job_walk_run(sink->job, walk, NULL);
    kdebug_walk_free(walk);
}

/* Adds `node`, its later siblings and all that they call. The sink's stack holds their callers. */
static void add_call_paths(struct stack_sink *sink, const struct kdebug_walk *survey, const struct cpu_node *node)
{
    for (; node && export_ok(sink->job); node = node->next) {
        stacks_push(sink, "%s", cpu_profile_place(&survey->profile, survey->pass, node->address).text);
        stacks_add(sink, (int64_t)MIN(node->cycles, INT64_MAX));
        add_call_paths(sink, survey, node->first_child);
        stacks_pop(sink);
    }
}

static void add_cpu_trace(struct stack_sink *sink, const struct kdebug_walk *survey)
{
    if (export_has_range(sink->job)) {
        fail(&sink->job->failure, TKS_ERROR_ARGUMENT,
             "CPU Trace's stacks cannot be cut to a range. Export all of them, or choose the samples with --stacks");
        return;
    }
    stacks_begin(sink, kdebug_is_synthetic(survey->machine));
    stacks_push(sink, "CPU Trace (guessed calls)");
    add_call_paths(sink, survey, survey->profile.root.first_child);
}

void apple_walk_stacks(struct stack_sink *sink)
{
    struct kdebug_walk *survey = job_walk_survey(sink->job);
    tks_export_stacks wanted = sink->job->options.stacks;
    if (survey && !wanted && survey->cpu_trace.sound_sets > 0)
        wanted = TKS_EXPORT_STACKS_CPU_TRACE;
    bool is_cpu_trace = wanted == TKS_EXPORT_STACKS_CPU_TRACE;
    if (survey && is_cpu_trace)
        add_cpu_trace(sink, survey);
    else if (survey)
        add_samples(sink, survey);
    kdebug_walk_free(survey);
    stacks_end(sink, is_cpu_trace ? "the trace has no usable CPU Trace" : "the trace has no sample with a stack");
}
