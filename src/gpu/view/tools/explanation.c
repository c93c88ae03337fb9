#include "gpu/view/tools/explanation.h"

#include "base/text.h"
#include "gpu/analysis/explain.h"

void tool_free_memory(void *kept)
{
    struct gpu_tool_memory *memory = kept;
    gpu_explanation_free(memory->explanation);
    if (memory->overview)
        gpu_overview_free(memory->overview);
    free(memory->overview);
    free(memory);
}

void tool_change_view(struct tool_trace *open, size_t view)
{
    struct gpu_tool_memory *memory = open->kept;
    if (memory && view != open->view) {
        gpu_explanation_free(memory->explanation);
        memory->explanation = NULL;
    }
    open->view = view;
    open->is_view_chosen = true;
}

/* NULL on failure. */
static struct gpu_tool_memory *memory_of(struct tool_call *call)
{
    if (!call->open->kept)
        call->open->kept = calloc(1, sizeof(struct gpu_tool_memory));
    if (!call->open->kept)
        fail_memory(call->error);
    return call->open->kept;
}

struct gpu_overview *tool_overview(struct tool_call *call)
{
    struct gpu_tool_memory *memory = memory_of(call);
    if (!memory)
        return NULL;
    if (memory->overview)
        return memory->overview;
    struct gpu_overview *overview = malloc(sizeof *overview);
    if (!overview) {
        fail_memory(call->error);
        return NULL;
    }
    if (gpu_overview_read(overview, call->open->trace, call->error)) {
        memory->overview = overview;
        return overview;
    }
    gpu_overview_free(overview);
    free(overview);
    return NULL;
}

static bool keep_explanation(void *user, struct gpu_explanation *explanation)
{
    struct gpu_tool_memory *memory = user;
    memory->explanation = explanation;
    return true;
}

const struct gpu_explanation *tool_explanation(struct tool_call *call)
{
    struct tool_trace *open = call->open;
    struct gpu_tool_memory *memory = memory_of(call);
    if (!memory)
        return NULL;
    struct gpu_explain_request request = {tks_gpu_dispatch_at(open->trace, open->view), memory,
                                          .take = keep_explanation};
    if (!memory->explanation && !gpu_explain(open->trace, &request, call->error))
        return NULL;
    const struct gpu_explanation *explanation = memory->explanation;
    if (explanation && explanation->why_empty) {
        fail(call->error, TKS_ERROR_INPUT, "the dispatch cannot be analysed. %s", explanation->why_empty);
        return NULL;
    }
    return explanation;
}

bool tool_find_row(struct tool_call *call, const struct gpu_explanation *explanation, uint32_t *row)
{
    const char *text = tool_text(call, "address", ""), *colon = strchr(text, ':');
    uint64_t object = strtoull(text, NULL, 10), address;
    if (!text_to_u64(colon ? colon + 1 : text, &address))
        return fail(call->error, TKS_ERROR_ARGUMENT, "\"address\" must be as the other tools give it, such as 0x1f74");
    for (*row = 0; *row < explanation->rows.count; ++*row) {
        const tks_gpu_instruction *instruction = explanation->rows.items[*row].instruction;
        if (instruction && instruction->address >= address && (!colon || instruction->function->code_object == object))
            return true;
    }
    return fail(call->error, TKS_ERROR_ARGUMENT, "no instruction is known to have run at or after %.40s", text);
}
