/* Nanoseconds by kernel and layer, over all runs. */
#include "family/stack_sink.h"
#include "npu/export/export.h"
#include "npu/export/job_walk.h"

#include <math.h>

static bool add_run(void *user, const struct aie_walked_run *run)
{
    struct stack_sink *sink = user;
    const struct aie_reading *reading = run->reading;
    for (size_t i = 0; i < run->layers.count; i++) {
        const struct aie_walked_layer *layer = &run->layers.items[i];
        if (!layer->is_taken || !isfinite(layer->measure.seconds))
            continue;
        stacks_begin(sink, reading->plan->script.synthetic);
        stacks_push(sink, "%s", reading->info.kernel[0] ? reading->info.kernel : "unknown kernel");
        stacks_push(sink, "%s", layer->layer->name);
        stacks_add(sink, llround(layer->measure.seconds * 1e9));
    }
    return true;
}

void npu_walk_stacks(struct stack_sink *sink)
{
    static const struct aie_visitor visitor = {.run = add_run};
    struct aie_walk walk;
    aie_job_walk(sink->job, &walk, &visitor, sink);
    stacks_end(sink, "no layer has a time");
}
