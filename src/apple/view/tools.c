#include "family/tools.h"
#include "tickscope/kdebug_report.h"

static bool answer_with(struct tool_call *call, tks_kdebug_report_kind kind)
{
    tks_kdebug_report_options options = {sizeof options, .kind = kind};
    tks_kdebug *pass = tks_kdebug_open_trace(call->open->trace, NULL, call->error);
    bool ok = pass && tool_has_written(tks_kdebug_report(pass, &options, tool_write, call->answer, call->error));
    tks_kdebug_close(pass);
    return ok;
}

static bool describe(struct tool_call *call)
{
    return answer_with(call, TKS_KDEBUG_INFO);
}

static bool summarise(struct tool_call *call)
{
    return describe(call) && answer_with(call, TKS_KDEBUG_STATS);
}

const struct family_tools apple_tools = {.open = describe, .summary = summarise};
