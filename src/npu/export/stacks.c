/* Nanoseconds by kernel and layer, over all runs. */
#include "formats/folded.h"
#include "npu/export/walk.h"

#include <math.h>

struct stacks {
    struct aie_walk walk;
    struct folded folded;
};

static void add_run(void *user, const struct aie_reading *reading)
{
    struct stacks *stacks = user;
    for (size_t i = 0; i < stacks->walk.layers.count; i++) {
        const struct aie_walked_layer *layer = &stacks->walk.layers.items[i];
        if (!layer->is_taken || !isfinite(layer->measure.seconds))
            continue;
        folded_begin(&stacks->folded, reading->plan->script.synthetic);
        folded_frame(&stacks->folded, "%s", reading->info.kernel[0] ? reading->info.kernel : "unknown kernel");
        folded_frame(&stacks->folded, "%s", layer->layer->name);
        folded_end(&stacks->folded, llround(layer->measure.seconds * 1e9));
    }
}

bool aie_folded(struct export_job *job)
{
    static const struct aie_writer writer = {add_run, NULL};
    struct stacks stacks = {.walk = {.job = job, .writer = &writer, .user = &stacks}, .folded.job = job};
    aie_walk_run(&stacks.walk);
    return folded_finish(&stacks.folded, "no layer has a time");
}
