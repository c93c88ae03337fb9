/* Sampled stacks by their count, or CPU Trace's call paths by their cycles. */
#include "apple/export/walk.h"
#include "formats/folded.h"

struct stacks {
    struct folded folded;
    struct kdebug_walk *survey, *walk;
};

static void add_sample(void *user, const struct kdebug_event *event, uint64_t end)
{
    (void)end;
    struct stacks *stacks = user;
    tks_kdebug *pass = stacks->walk->pass;
    if (kdebug_category_of(event) != CATEGORY_SAMPLE || !kdebug_resolve_stack(&pass->decoder, event))
        return;
    folded_begin(&stacks->folded, kdebug_is_synthetic(stacks->survey->machine));
    folded_frame(&stacks->folded, "%s", kdebug_sampled_process(pass, event));
    for (size_t i = pass->decoder.frames.count; i-- > 0;)
        folded_frame(&stacks->folded, "%s", kdebug_sampled_place(pass, event, i).text);
    folded_end(&stacks->folded, 1);
}

/* The stack holds the callers of `node`. */
static void add_calls(struct stacks *stacks, const struct cpu_node *node)
{
    struct folded *folded = &stacks->folded;
    for (size_t callers = folded->stack.text.count; node && export_ok(folded->job); node = node->next) {
        folded->stack.text.count = callers;
        folded_frame(folded, "%s",
                     cpu_profile_place(&stacks->survey->profile, stacks->survey->pass, node->address).text);
        folded_end(folded, (int64_t)MIN(node->cycles, INT64_MAX));
        add_calls(stacks, node->first_child);
    }
}

static void add_cpu_trace(struct stacks *stacks)
{
    struct export_job *job = stacks->folded.job;
    if (export_has_range(job)) {
        fail(&job->failure, TKS_ERROR_ARGUMENT,
             "CPU Trace's stacks cannot be cut to a range. Export all of them, or choose the samples with --stacks");
        return;
    }
    folded_begin(&stacks->folded, kdebug_is_synthetic(stacks->survey->machine));
    folded_frame(&stacks->folded, "CPU Trace (guessed calls)");
    add_calls(stacks, stacks->survey->profile.root.first_child);
}

bool kdebug_folded(struct export_job *job)
{
    static const struct kdebug_writer writer = {.event = add_sample};
    struct stacks stacks = {.folded.job = job, .survey = kdebug_survey(job)};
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
    return folded_finish(&stacks.folded, wanted == TKS_EXPORT_STACKS_CPU_TRACE
                                             ? "the trace has no usable CPU Trace"
                                             : "the trace has no sample with a stack");
}
