/* `tickscope kdebug ...`. Those that pykdebugparser has take pykdebugparser's flags. */
#include "cli/apple/run.h"

#define FILE_HELP                                                                                                      \
    "FILE is a .ktrace, .atrc or tailspin file, a raw dump (also as .gz or .zst), or - for standard\n"                 \
    "input. Of an Instruments .trace bundle or its zip, the records that it has kept are read.\n"

static const struct flag line_flags[] = {
    {KDEBUG_COUNT_FLAG, FLAG_TEXT, "N", "stop after this many"},
    {"--show-tid", FLAG_SWITCH, NULL, "print the thread id"},
    {"--no-show-tid", FLAG_SWITCH, NULL, "do not (the default)"},
    {"--color", FLAG_SWITCH, NULL, "colour traces and logs, even in a pipe"},
    {"--no-color", FLAG_SWITCH, NULL, "do not, even on a terminal"},
    {"--format", FLAG_CHOICE, "text|json", "JSON is a line per event"},
    {"--time", FLAG_CHOICE, "ticks|relative|utc|local",
     "relative is from the first record; local is the traced machine's"},
    {KDEBUG_MATCH_FLAG, FLAG_TEXT, "TEXT", "only lines that hold this; if repeated, all of them"},
    {KDEBUG_MATCH_ANY_CASE_FLAG, FLAG_TEXT, "TEXT", "the same, in any letter case"},
    {KDEBUG_EXCLUDE_FLAG, FLAG_TEXT, "TEXT", "no lines that hold this; may be repeated"},
    {KDEBUG_EXCLUDE_ANY_CASE_FLAG, FLAG_TEXT, "TEXT", "the same, in any letter case"},
    {KDEBUG_REGEX_FLAG, FLAG_TEXT, "REGEX", "only lines that match this; if repeated, one of them"},
    {KDEBUG_REGEX_ANY_CASE_FLAG, FLAG_TEXT, "REGEX", "the same, in any letter case"},
    {0},
};

static const struct flag record_flags[] = {
    {KDEBUG_CLASS_FLAG, FLAG_TEXT, "N", "only this class, such as 4 (BSD); may be repeated"},
    {KDEBUG_SUBCLASS_FLAG, FLAG_TEXT, "N", "or this subclass, such as 0x0140 (scheduler); may be repeated"},
    {"--all", FLAG_SWITCH, NULL, "add more calls and names, unfinished calls, kernel stacks and disk I/O"},
    {"--show-cpu", FLAG_SWITCH, NULL, "print the CPU"},
    {"--codes", FLAG_PATH, "FILE", "more event names, from a trace.codes file"},
    {0},
};

/* Each switch but --bsc and --dyld is the name of a group in the library. */
const struct flag kdebug_choice_flags[] = {
    {KDEBUG_SYSCALL_FLAG, FLAG_TEXT, "NAME", "or this system call, such as open, with its variants; may be repeated"},
    {KDEBUG_EVENT_FLAG, FLAG_TEXT, "NAME", "or this event, such as MACH_SCHED; may be repeated"},
    {"--bsc", FLAG_SWITCH, NULL, "or BSD system calls, as -sf 0x040c"},
    {"--dyld", FLAG_SWITCH, NULL, "or dyld's events, as -cf 0x1f"},
    {"--fs", FLAG_SWITCH, NULL, "or calls that are given a path"},
    {"--io", FLAG_SWITCH, NULL, "or calls that are given a file descriptor"},
    {"--net", FLAG_SWITCH, NULL, "or calls for sockets"},
    {"--proc", FLAG_SWITCH, NULL, "or calls that start, stop and wait for processes"},
    {"--mem", FLAG_SWITCH, NULL, "or calls that map and protect memory"},
    {"--signal", FLAG_SWITCH, NULL, "or calls for signals"},
    {"--cred", FLAG_SWITCH, NULL, "or calls for identities, signatures and access to tasks"},
    {"--sync", FLAG_SWITCH, NULL, "or calls that wait and wake"},
    {"--mach", FLAG_SWITCH, NULL, "or Mach system calls"},
    {"--xpc", FLAG_SWITCH, NULL, "or XPC's events"},
    {"--dispatch", FLAG_SWITCH, NULL, "or libdispatch's events"},
    {"--runloop", FLAG_SWITCH, NULL, "or the events of run loops (which ids those have is partly a guess)"},
    {"--disk", FLAG_SWITCH, NULL, "or disk I/O"},
    {0},
};

static const struct flag list_flags[] = {
    {KDEBUG_CLASS_FLAG, FLAG_TEXT, "N", "only this class; may be repeated"},
    {KDEBUG_SUBCLASS_FLAG, FLAG_TEXT, "N", "or this subclass; may be repeated"},
    {"--all", FLAG_SWITCH, NULL, "count in what `traces --all` adds"},
    {"--codes", FLAG_PATH, "FILE", "more event names, from a trace.codes file"},
    {0},
};

static const struct flag filter_flags[] = {
    {"--tid", FLAG_NUMBER, "N", "only this thread"},
    {"--process", FLAG_TEXT, "NAME|PID", "only this process"},
    {"--from", FLAG_TEXT, "TIME", "ticks, 1.5s or 20ms after the first record, or a date in UTC"},
    {"--to", FLAG_TEXT, "TIME", "the same; this time is not included"},
    {"--timebase", FLAG_TEXT, "N/D", "nanoseconds per tick, for a file that does not say"},
    KDEBUG_RUN_FLAG,
    {"--start-time", FLAG_TEXT, "DATE", "when the first record was, for a file that does not say"},
    {0},
};

static const struct flag stats_flags[] = {
    {"--format", FLAG_CHOICE, "text|csv|json", "the form of the output"},
    {"--top", FLAG_NUMBER, "N", "rows of each table (default 20 in text; 0 is all)"},
    {"--codes", FLAG_PATH, "FILE", "more event names, from a trace.codes file"},
    {0},
};

static const struct flag cpu_trace_flags[] = {
    {"--format", FLAG_CHOICE, "text|json", "the form of the output"},
    {"--top", FLAG_NUMBER, "N", "hottest addresses (default 20 in text; 0 is all)"},
    KDEBUG_SYMBOLS_FLAG,
    {"--report", FLAG_SWITCH, NULL, "print only a summary for a bug report, with no name, address or time"},
    {0},
};

static const struct flag extract_flags[] = {{KDEBUG_OUTPUT_FLAG, FLAG_PATH, "DIR", "where to save them"}, {0}};

/* The command is first, so that `run` finds the rest. */
struct report_command {
    struct command command;
    tks_kdebug_report_kind kind;
};

static enum exit_status run(const struct arguments *arguments)
{
    tks_kdebug_report_kind kind = ((const struct report_command *)arguments->command)->kind;
    return kdebug_run_report(arguments, flag_text(arguments, "--report") ? TKS_KDEBUG_CPU_TRACE_BUG_REPORT : kind);
}

static const struct report_command kevents = {{.name = "kdebug kevents",
                                               .operands = {"FILE"},
                                               .summary = "Print each record of an Apple trace",
                                               .details = FILE_HELP,
                                               .flags = {line_flags, record_flags, kdebug_choice_flags, filter_flags},
                                               .examples =
                                                   "  tickscope kdebug kevents trace.ktrace -c 100 --show-tid\n"
                                                   "  tickscope kdebug kevents trace.ktrace -sf 0x0140 --format json\n",
                                               .run = run},
                                              TKS_KDEBUG_KEVENTS};

static const struct report_command traces = {
    {.name = "kdebug traces",
     .operands = {"FILE"},
     .summary = "Print its system calls and other events, decoded",
     .details = FILE_HELP "An event is printed when it ends, with the time of its start.\n"
                          "-s, -e and the groups from --fs on turn --all on.\n",
     .flags = {line_flags, record_flags, kdebug_choice_flags, filter_flags},
     .examples = "  tickscope kdebug traces trace.ktrace --all --process Safari -cf 4\n"
                 "  tickscope kdebug traces trace.ktrace --fs --disk -m /Library -v errno\n"
                 "  tickscope kdebug traces trace.ktrace --time local --from 1.5s --to 2s\n",
     .run = run},
    TKS_KDEBUG_TRACES};

static const struct report_command callstacks = {
    {.name = "kdebug callstacks",
     .operands = {"FILE"},
     .summary = "Print its sampled call stacks",
     .details = FILE_HELP,
     .flags = {line_flags, record_flags, filter_flags},
     .examples = "  tickscope kdebug callstacks trace.ktrace --all --process 301\n",
     .run = run},
    TKS_KDEBUG_CALLSTACKS};

static const struct report_command logs = {
    {.name = "kdebug logs",
     .operands = {"FILE"},
     .summary = "Print its os_log messages",
     .details = FILE_HELP "Times are UTC unless --time is given. As in pykdebugparser, --show-tid has no effect.\n",
     .flags = {line_flags, filter_flags},
     .examples = "  tickscope kdebug logs trace.ktrace --time local\n",
     .run = run},
    TKS_KDEBUG_LOGS};

static const struct command events = {
    .name = "kdebug events",
    .operands = {"[TEXT]"},
    .summary = "List the names of events",
    .details = "With flags, those that `kdebug traces` prints with the same flags; without, all that -e takes.\n"
               "With TEXT, only the names that hold it, in any letter case.\n",
    .flags = {list_flags, kdebug_choice_flags},
    .examples = "  tickscope kdebug events dlsym\n"
                "  tickscope kdebug events --fs\n",
    .run = kdebug_run_events,
};

static const struct report_command processes = {{.name = "kdebug processes",
                                                 .operands = {"FILE"},
                                                 .summary = "Print its list of processes as JSON",
                                                 .details = FILE_HELP,
                                                 .examples = "  tickscope kdebug processes trace.ktrace\n",
                                                 .run = run},
                                                TKS_KDEBUG_PROCESSES};

static const struct report_command images = {{.name = "kdebug images",
                                              .operands = {"FILE"},
                                              .summary = "Print its list of images as JSON",
                                              .details = FILE_HELP,
                                              .examples = "  tickscope kdebug images trace.ktrace\n",
                                              .run = run},
                                             TKS_KDEBUG_IMAGES};

static const struct report_command kexts = {{.name = "kdebug kexts",
                                             .operands = {"FILE"},
                                             .summary = "Print its list of kernel extensions as JSON",
                                             .details = FILE_HELP,
                                             .examples = "  tickscope kdebug kexts trace.ktrace\n",
                                             .run = run},
                                            TKS_KDEBUG_KEXTS};

static const struct report_command chunks = {
    {.name = "kdebug chunks",
     .operands = {"FILE"},
     .summary = "Print all its chunks as JSON, with their property lists decoded",
     .details = FILE_HELP,
     .examples = "  tickscope kdebug chunks trace.atrc | jq '.[] | select(.name == \"machine\").content'\n",
     .run = run},
    TKS_KDEBUG_CHUNKS};

static const struct report_command stats = {
    {.name = "kdebug stats",
     .operands = {"FILE"},
     .summary = "Add up its system calls and CPU time",
     .details = FILE_HELP,
     .flags = {stats_flags, filter_flags},
     .examples = "  tickscope kdebug stats trace.ktrace --process Safari --from 1s\n",
     .run = run},
    TKS_KDEBUG_STATS};

static const struct report_command cpu_trace = {
    {.name = "kdebug cpu-trace",
     .operands = {"FILE"},
     .summary = "Check and profile its CPU Trace (Processor Trace)",
     .details = FILE_HELP "The layouts come from reverse engineering and have not been run on a real capture.\n",
     .flags = {cpu_trace_flags},
     .examples = "  tickscope kdebug cpu-trace recording.trace\n"
                 "  tickscope kdebug cpu-trace trace-data.atrc --report\n",
     .run = run},
    TKS_KDEBUG_CPU_TRACE};

static const struct command extract = {
    .name = "kdebug extract",
    .operands = {"FILE"},
    .summary = "Save the files of its CPU Trace",
    .details = FILE_HELP "Nothing is written outside DIR: a file whose name would lead there gets another.\n",
    .flags = {extract_flags},
    .examples = "  tickscope kdebug extract trace-data.atrc -o cpu-trace\n",
    .run = kdebug_run_extract,
};

const struct command *const kdebug_commands[] = {
    &kevents.command,
    &traces.command,
    &callstacks.command,
    &logs.command,
    &events,
    &processes.command,
    &images.command,
    &kexts.command,
    &chunks.command,
    &stats.command,
    &cpu_trace.command,
    &extract,
    NULL,
};
