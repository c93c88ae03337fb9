#include "gpu/view/tools_explanation.h"

#include "base/text.h"
#include "gpu/analysis/explain.h"

static bool keep_explanation(void *user, struct gpu_explanation *explanation)
{
    struct tool_trace *open = user;
    open->kept = explanation;
    return true;
}

const struct gpu_explanation *tool_explanation(struct tool_call *call)
{
    struct tool_trace *open = call->open;
    struct gpu_explain_request request = {tks_gpu_dispatch_at(open->trace, open->view), open, .take = keep_explanation};
    if (!open->kept && !gpu_explain(open->trace, &request, call->error))
        return NULL;
    const struct gpu_explanation *explanation = open->kept;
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
