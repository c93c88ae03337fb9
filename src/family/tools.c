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
const struct tool_parameter tool_process_parameter = {
    .name = "process", .type = TOOL_TEXT, .description = "Picks a GPU rank by its process, as the answers name it."};
const struct tool_parameter tool_agent_parameter = {
    .name = "agent", .type = TOOL_NUMBER, .description = "Picks a GPU rank by its agent."};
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
    return tool_number(call, "top", 0);
}

bool tool_picks_view(const struct tool_call *call)
{
    return tool_number(call, "dispatch", SIZE_MAX) != SIZE_MAX || tool_number(call, "agent", SIZE_MAX) != SIZE_MAX ||
           tool_text(call, "process", NULL);
}

void tool_apply_picks(const struct tool_call *call, struct tool_picks *picks, tks_options *options)
{
    *picks = (struct tool_picks){tool_number(call, "dispatch", SIZE_MAX), tool_number(call, "agent", SIZE_MAX),
                                 tool_text(call, "process", NULL)};
    if (picks->dispatch != SIZE_MAX) {
        options->dispatches = &picks->dispatch;
        options->dispatch_count = 1;
    }
    if (picks->agent != SIZE_MAX) {
        options->agents = &picks->agent;
        options->agent_count = 1;
    }
    if (picks->process) {
        options->processes = &picks->process;
        options->process_count = 1;
    }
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
    out_bytes(answer, bytes, length);
    return out_flush(answer);
}

bool tool_has_written(tks_status status)
{
    return status == TKS_OK || status == TKS_ERROR_STOPPED;
}
