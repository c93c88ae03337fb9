/* Latency by function, inlined call and instruction. */
#include "family/stack_sink.h"
#include "gpu/export/export.h"
#include "gpu/export/job_walk.h"
#include "os/folder.h"

#include <inttypes.h>

struct stacks {
    struct gpu_walk walk;
    struct stack_sink *sink;
};

/* Pushes the inlined calls, the outermost first. */
static void add_source(struct stack_sink *sink, const tks_source_frame *frame)
{
    if (!frame)
        return;
    add_source(sink, frame->caller);
    /* The outermost function is the frame above already. */
    const char *function = frame->caller ? frame->function : "";
    if (frame->line >= 0)
        stacks_push(sink, "%s %s:%" PRId64, function, path_name(frame->file), frame->line);
    else
        stacks_push(sink, "%s %s", function, path_name(frame->file));
}

static void add_function(struct stack_sink *sink, const struct executed_function *function, bool synthetic)
{
    const tks_gpu_function *info = &function->code->info;
    for (uint32_t i = 0; i < info->instruction_count; i++) {
        const struct code_row *row = &function->rows[i];
        if (row->totals.latency <= 0)
            continue;
        stacks_begin(sink, synthetic);
        stacks_push(sink, "%s", info->name);
        add_source(sink, row->instruction->source);
        stacks_push(sink, "%s @0x%" PRIx64, row->instruction->text, row->instruction->address);
        stacks_add(sink, row->totals.latency);
    }
}

static void add_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct stacks *stacks = user;
    struct stack_sink *sink = stacks->sink;
    const struct gpu_walk *walk = &stacks->walk;
    bool synthetic = summary->dispatch->synthetic;
    for (size_t i = 0; i < walk->code.functions.count; i++)
        add_function(sink, walk->code.functions.items[i], synthetic);
    for (unsigned category = 0; category < COUNT_OF(walk->unplaced); category++) {
        stacks_begin(sink, synthetic);
        stacks_push(sink, "unknown code");
        stacks_push(sink, "%s", tks_gpu_category_name(category));
        stacks_add(sink, walk->unplaced[category].latency);
    }
}

void gpu_walk_stacks(struct stack_sink *sink)
{
    static const struct gpu_writer writer = {.end_dispatch = add_dispatch};
    struct stacks stacks = {.walk = {.job = sink->job, .writer = &writer, .user = &stacks}, .sink = sink};
    gpu_walk_run(&stacks.walk);
    stacks_end(sink, "no instruction took any cycles");
}
