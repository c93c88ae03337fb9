#include "base/text.h"
#include "cli/open_trace.h"

#include <sys/stat.h>
#include <unistd.h>

#define OUTPUT_FLAG "-o|--output"

static tks_status write_export(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    const char *path = flag_text(arguments, OUTPUT_FLAG);
    tks_export_options options = {.size = sizeof options,
                                  .format = TKS_EXPORT_PERFETTO + (unsigned)flag_number(arguments, "--format", 0),
                                  .from = flag_text(arguments, "--from"),
                                  .to = flag_text(arguments, "--to"),
                                  .stacks =
                                      flag_text(arguments, "--stacks")
                                          ? TKS_EXPORT_STACKS_SAMPLES + (unsigned)flag_number(arguments, "--stacks", 0)
                                          : TKS_EXPORT_STACKS_DEFAULT,
                                  .write = console_write};
    const struct cli_kind *kind = cli_kind_of(trace);
    if (kind->set_export_options && !kind->set_export_options(arguments, &options, error))
        return error->status;
    if (text_equal(path, "-"))
        return tks_export(trace, NULL, &options, error);
    /* A pipe leaves nothing to clear away, and may keep us waiting. */
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
        console_defer_interrupts();
    return tks_export(trace, path, &options, error);
}

static enum exit_status run(const struct arguments *arguments)
{
    const char *path = flag_text(arguments, OUTPUT_FLAG), *format = flag_text(arguments, "--format");
    if (!format)
        return usage_error(arguments->command, "--format is missing: perfetto, sqlite, rcv or folded");
    if (!path || !path[0])
        return usage_error(arguments->command, "-o OUT is missing");
    if (text_equal(path, "-") && isatty(STDOUT_FILENO) && flag_number(arguments, "--format", 0) == 0)
        return usage_error(arguments->command, "the perfetto format is binary, and standard output is a terminal");

    return with_trace(arguments, write_export);
}

static const struct flag flags[] = {
    {"--format", FLAG_CHOICE, "perfetto|sqlite|rcv|folded", "what to write; there is no default"},
    {OUTPUT_FLAG, FLAG_PATH, "OUT", "the file, or for rcv the folder; - is standard output"},
    {"--from", FLAG_TEXT, "TIME", "only what starts at this time or later"},
    {"--to", FLAG_TEXT, "TIME", "only what starts before this time"},
    {"--stacks", FLAG_CHOICE, "samples|cpu-trace", "of an Apple trace, for folded (default: CPU Trace if it has one)"},
    {0},
};

const struct command export_command = {
    .name = "export",
    .operands = {"PATH"},
    .summary = "Write a trace for Perfetto, SQLite, Compute Viewer or a flame graph",
    .details = "Formats:\n"
               "  perfetto   a timeline for ui.perfetto.dev\n"
               "  sqlite     a database with a row for each instruction, event or layer\n"
               "  rcv        a ui_output folder for ROCprof Compute Viewer (thread traces only)\n"
               "  folded     stacks for speedscope and flamegraph.pl\n"
               "\n"
               "TIME is cycles in a thread trace (12000); ticks, a time after the first record (1.5s) or\n"
               "a date in an Apple trace; and a time after each run's begin in NPU results (250us).\n"
               "OUT is written whole or not at all.\n",
    .flags = {flags},
    .reads_any_trace = true,
    .examples = "  tickscope export capture --format perfetto --dispatch 6 -o kernel.pftrace\n"
                "  tickscope export boot.ktrace --format sqlite --from 1s --to 2s -o boot.db\n"
                "  tickscope export capture --format folded -o - | flamegraph.pl > latency.svg\n",
    .run = run,
};
