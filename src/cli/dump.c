#include "cli/open_trace.h"

static bool print_table(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    return tks_dump(trace, operand(arguments, 1), console_write, NULL, error) == TKS_OK;
}

static enum exit_status run(const struct arguments *arguments)
{
    return with_trace(arguments, print_table);
}

const struct command dump_command = {
    .name = "dump",
    .operands = {"PATH", "TABLE"},
    .summary = "Print the records of a trace as sorted CSV",
    .reads = reads_any_family,
    .examples = "  tickscope dump capture waves\n"
                "  tickscope dump capture records --dispatch 6 > records.csv\n",
    .run = run,
};
