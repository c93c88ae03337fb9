/* Latency by function, inlined call and instruction. */
#include "formats/folded.h"
#include "gpu/export/walk.h"
#include "os/folder.h"

#include <inttypes.h>

struct stacks {
    struct gpu_walk walk;
    struct folded folded;
};

static void add_source(struct folded *folded, const tks_source_frame *frame)
{
    if (!frame)
        return;
    add_source(folded, frame->caller);
    /* The outermost function is the frame above already. */
    const char *function = frame->caller ? frame->function : "";
    if (frame->line >= 0)
        folded_frame(folded, "%s %s:%" PRId64, function, path_name(frame->file), frame->line);
    else
        folded_frame(folded, "%s %s", function, path_name(frame->file));
}

static void add_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct stacks *stacks = user;
    struct folded *folded = &stacks->folded;
    for (size_t i = 0; i < stacks->walk.functions.count; i++) {
        const struct walk_function *function = stacks->walk.functions.items[i];
        const tks_gpu_function *info = &function->code->info;
        for (const struct walk_row *row = function->rows; row < function->rows + info->instruction_count; row++) {
            if (row->totals.latency <= 0)
                continue;
            folded_begin(folded, summary->dispatch->synthetic);
            folded_frame(folded, "%s", info->name);
            add_source(folded, row->instruction->source);
            folded_frame(folded, "%s @0x%" PRIx64, row->instruction->text, row->instruction->address);
            folded_end(folded, row->totals.latency);
        }
    }
    for (unsigned category = 0; category < COUNT_OF(stacks->walk.unplaced); category++) {
        folded_begin(folded, summary->dispatch->synthetic);
        folded_frame(folded, "unknown code");
        folded_frame(folded, "%s", tks_gpu_category_name(category));
        folded_end(folded, stacks->walk.unplaced[category].latency);
    }
}

bool gpu_folded(struct export_job *job)
{
    static const struct gpu_writer writer = {.end_dispatch = add_dispatch};
    struct stacks stacks = {.walk = {.job = job, .writer = &writer, .user = &stacks}, .folded.job = job};
    gpu_walk_run(&stacks.walk);
    return folded_finish(&stacks.folded, "no instruction took any cycles");
}
