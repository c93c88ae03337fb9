#include "cli/report.h"

static bool has_explanations(const struct trace_family *family)
{
    return reports_of(family)->explain != NULL;
}

static bool print_explanation(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    struct arena arena = {0};
    struct report_request request = request_from_flags(arguments);
    request.shown = flag_texts(arguments, "--show", &arena, &request.shown_count);
    if (!request.shown)
        return fail_memory(error);
    bool ok = report_explanation(trace, &request, console_sink(), error);
    arena_free(&arena);
    return ok;
}

static enum exit_status run(const struct arguments *arguments)
{
    return with_trace(arguments, print_explanation);
}

static const struct flag flags[] = {
    {"--format", FLAG_CHOICE, "text|json", "the JSON holds every table in full"},
    {"--show", FLAG_CHOICE, "none|all|loops|iteration|matrix|waits|stalls|barriers|occupancy|bounds|counters|markers",
     "add this table to the text; may be repeated"},
    {"--top", FLAG_NUMBER, "N", "findings and rows of a table (default 5 and 10; 0 is all)"},
    {"--each", FLAG_SWITCH, NULL, "give every GPU dispatch its own page, however many there are"},
    {0},
};

const struct command explain_command = {
    .name = "explain",
    .operands = {"PATH"},
    .summary = "Say what slows a kernel or a program down, and what to try",
    .details =
        "Says what bounds the main loop, gives every cycle of every traced wave one cause, and lists findings.\n"
        "They rank by their ceiling: the most that a fix can gain, by a replay of the recorded waves.\n"
        "A cycle is exposed if its SIMD did no other useful work meanwhile.\n"
        "Over more than 4 dispatches it gives an overview, each kernel once, and the ranks and dispatches that are "
        "slow.\n"
        "A stats CSV is not enough for this, since it has no waves.\n"
        "For an Apple trace it says where the CPU time goes, what ran in each phase of the launch, what kept the\n"
        "main thread busy or blocked, who woke whom, and what system calls, disk I/O and signposts took.\n"
        "For an NPU event trace it gives each core's calls, stalls and ports, and says what bounds the core.\n"
        "For NPU results it says which layers take the time, and what bounds them.\n",
    .flags = {flags},
    .reads = has_explanations,
    .examples = "  tickscope explain capture\n"
                "  tickscope explain capture --kernel gemm --show waits --show iteration\n"
                "  tickscope explain App.trace\n"
                "  tickscope explain trace.txt --design build/aie.mlir\n",
    .run = run,
};
