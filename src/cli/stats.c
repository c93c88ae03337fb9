#include "cli/report.h"

static bool print_stats(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    const struct report_request request = request_from_flags(arguments);
    return report_stats(trace, &request, console_sink(), error);
}

static enum exit_status run(const struct arguments *arguments)
{
    return with_trace(arguments, print_stats);
}

static const struct flag flags[] = {
    {"--by", FLAG_CHOICE, "instruction|line|function|loop|kernel|image|thread",
     "what a row stands for; image and thread are for Apple traces, and loop and kernel for GPUs"},
    {"--format", FLAG_CHOICE, "text|csv|json", "a thread trace's CSV has AMD's columns, and adds up all dispatches"},
    {"--top", FLAG_NUMBER, "N", "rows of the text form (default 20; 0 is all)"},
    {0},
};

const struct command stats_command = {
    .name = "stats",
    .operands = {"PATH"},
    .summary = "Say where the cycles went",
    .details = "For a thread trace the columns are sums over the traced waves, in cycles:\n"
               "  Latency   from first trying an instruction to its end; rows rank by this\n"
               "  Stall     the part of that before it could issue\n"
               "  Idle      the gap before it\n"
               "--by kernel sums up a whole run, and names the ranks and dispatches that are slow.\n"
               "For an Apple profile they are sampled time:\n"
               "  Own       while the row's code itself was running\n"
               "  Total     that, and the time of all that it called\n"
               "For an NPU event trace, a row is a slot with the cycles in which it holds. --by function and\n"
               "--by instruction count the addresses that event-PC mode recorded.\n",
    .flags = {flags},
    .reads = reads_any_family,
    .examples = "  tickscope stats capture\n"
                "  tickscope stats run --by kernel\n"
                "  tickscope stats capture --kernel gemm --by line\n"
                "  tickscope stats capture --dispatch 6 --format csv > stats.csv\n"
                "  tickscope stats App.trace --by image\n",
    .run = run,
};
