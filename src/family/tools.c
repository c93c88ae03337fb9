#include "family/tools.h"

#include <math.h>

const struct tool_parameter tool_path_parameter = {
    .name = "path",
    .type = TOOL_TEXT,
    .description = "A trace file or folder, which is read anew. Default: the last one, else the editor's."};
const struct tool_parameter tool_dispatch_parameter = {
    .name = "dispatch",
    .type = TOOL_NUMBER,
    .description = "The number of a GPU dispatch. Default: the last one, else the largest."};
const struct tool_parameter tool_top_parameter = {
    .name = "top", .type = TOOL_NUMBER, .description = "How many to list."};

const char *tool_text(const struct tool_call *call, const char *name, const char *otherwise)
{
    const char *text = call->arguments.reader->text(call->arguments.object, name);
    return text ? text : otherwise;
}

size_t tool_number(const struct tool_call *call, const char *name, size_t otherwise)
{
    double number = call->arguments.reader->number(call->arguments.object, name);
    return isnan(number) ? otherwise : (size_t)number;
}

size_t tool_top(const struct tool_call *call)
{
    return MIN(tool_number(call, "top", 0), TOOL_MAX_TOP);
}

bool tool_answer_with(struct tool_call *call, struct page *page)
{
    bool ok = page_finish(page) || fail_memory(call->error);
    if (ok)
        call->sink->take_page(call->sink->user, page);
    page_free(page);
    return ok;
}

bool tool_write(void *user, const char *bytes, size_t length)
{
    struct out *answer = user;
    out_bytes(answer, bytes, MIN(length, TOOL_MAX_ANSWER_BYTES + 1));
    return answer->text.count <= TOOL_MAX_ANSWER_BYTES;
}

bool tool_has_written(tks_status status)
{
    return status == TKS_OK || status == TKS_ERROR_STOPPED;
}
