#include "apple/view/tools.h"

#include "apple/report/profile/reports.h"
#include "tickscope/dump.h"

static bool tool_profile(struct tool_call *call)
{
    const struct report_request request = {.top = tool_top(call), .by = tool_text(call, "by", "function")};
    return profile_stats(call->open->trace, &request, call->sink, call->error);
}

static bool tool_rows(struct tool_call *call)
{
    return tool_has_written(
        tks_dump(call->open->trace, tool_text(call, "name", ""), tool_write, call->answer, call->error));
}

static const struct tool tools[] = {
    {"profile",
     "An Apple trace's sampled time: each function's own and its total with what it calls, or the same by source line, "
     "image or thread.",
     tool_profile,
     {&(const struct tool_parameter){"by", TOOL_CHOICE, "function|line|image|thread", false}, &tool_path_parameter,
      &tool_top_parameter}},
    {"rows",
     "The rows of a table of an Apple trace, as CSV. For an Instruments bundle, the tool open lists the tables.",
     tool_rows,
     {&(const struct tool_parameter){"name", TOOL_TEXT, "The table, such as os-log or life-cycle-period.", true},
      &tool_path_parameter}},
    {0},
};

const struct family_tools apple_tools = {.own = tools};
