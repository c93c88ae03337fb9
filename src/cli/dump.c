#include "cli/input.h"

static bool write_csv(void *user, const char *bytes, size_t length)
{
    out_bytes(user, bytes, length);
    return out_flush(user);
}

static tks_status print_table(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    return tks_dump(trace, operand(arguments, 1), write_csv, console_out(), error);
}

static enum exit_status run(const struct arguments *arguments)
{
    return with_trace(arguments, print_table);
}

const struct command dump_command = {
    .name = "dump",
    .operands = {"PATH", "TABLE"},
    .summary = "Print the records of a trace as sorted CSV",
    .reads_any_trace = true,
    .examples = "  tickscope dump capture waves\n"
                "  tickscope dump capture records --dispatch 6 > records.csv\n",
    .run = run,
};
