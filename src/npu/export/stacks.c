/* Nanoseconds by kernel and layer, over all runs. */
#include "family/stack_sink.h"
#include "npu/export/export.h"
#include "npu/export/job_walk.h"

#include <math.h>

struct stacks {
    struct aie_walk walk;
    struct stack_sink *sink;
};

static void add_run(void *user, const struct aie_reading *reading)
{
    struct stacks *stacks = user;
    for (size_t i = 0; i < stacks->walk.layers.count; i++) {
        const struct aie_walked_layer *layer = &stacks->walk.layers.items[i];
        if (!layer->is_taken || !isfinite(layer->measure.seconds))
            continue;
        stacks_begin(stacks->sink, reading->plan->script.synthetic);
        stacks_push(stacks->sink, "%s", reading->info.kernel[0] ? reading->info.kernel : "unknown kernel");
        stacks_push(stacks->sink, "%s", layer->layer->name);
        stacks_add(stacks->sink, llround(layer->measure.seconds * 1e9));
    }
}

void npu_walk_stacks(struct stack_sink *sink)
{
    struct export_job *job = sink->job;
    static const struct aie_writer writer = {add_run, NULL};
    struct stacks stacks = {.walk = {.job = job, .writer = &writer, .user = &stacks}, .sink = sink};
    aie_walk_run(&stacks.walk);
    stacks_end(sink, "no layer has a time");
}
