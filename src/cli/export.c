#include "api/formats.h"
#include "base/text.h"
#include "cli/export_html.h"
#include "cli/open_trace.h"

#include <stdio.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#define OUTPUT_FLAG "-o|--output"

static const char TIME_HELP[] =
    "TIME is cycles in a thread trace (12000); ticks, a time after the first record (1.5s) or\n"
    "a date in an Apple trace; and a time after each run's begin in NPU results (250us).\n"
    "OUT is written whole or not at all.\n";

/* These list the formats of this build. */
static char format_choices[256], details[4096];

static void append(char *text, size_t size, const char *more)
{
    size_t used = strlen(text);
    snprintf(text + used, size - used, "%s", more);
}

static void list_format(const struct export_format *format)
{
    append(format_choices, sizeof format_choices, format_choices[0] ? "|" : "");
    append(format_choices, sizeof format_choices, format->name);
    char line[256];
    snprintf(line, sizeof line, "  %-10s %s\n", format->name, format->summary);
    append(details, sizeof details, line);
}

static void list_formats(void)
{
    append(details, sizeof details, "Formats:\n");
    for (const struct export_format *format = format_after(NULL); format; format = format_after(format))
        list_format(format);
    list_format(&html_format);
    append(details, sizeof details, "\n");
    append(details, sizeof details, TIME_HELP);
}

/* Parsing has checked the name. */
static const struct export_format *chosen_format(const struct arguments *arguments)
{
    const char *name = flag_text(arguments, "--format");
    if (strcasecmp(name, html_format.name) == 0)
        return &html_format;
    return format_numbered(tks_export_format_named(name, NULL));
}

/* The path to write to; NULL for standard output. */
static const char *prepare_output(const struct arguments *arguments)
{
    const char *path = flag_text(arguments, OUTPUT_FLAG);
    if (text_equal(path, "-"))
        return NULL;
    /* A pipe leaves nothing to clear away, and may keep us waiting. */
    struct stat status;
    if (stat(path, &status) != 0 || S_ISREG(status.st_mode) || S_ISDIR(status.st_mode))
        console_defer_interrupts();
    return path;
}

static bool write_html(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    return export_html(trace, arguments, prepare_output(arguments), error);
}

static bool write_export(tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    tks_export_options options = {.size = sizeof options,
                                  .format = chosen_format(arguments)->number,
                                  .from = flag_text(arguments, "--from"),
                                  .to = flag_text(arguments, "--to"),
                                  .write = console_write};
    if (flag_text(arguments, "--stacks"))
        options.stacks = TKS_EXPORT_STACKS_SAMPLES + (unsigned)flag_number(arguments, "--stacks", 0);
    return tks_export(trace, prepare_output(arguments), &options, error) == TKS_OK;
}

static enum exit_status ask_for_format(const struct command *command)
{
    struct out names = {0};
    out_format(&names, "%s, ", html_format.name);
    out_format_names(&names, NULL);
    const char *text = out_string(&names);
    enum exit_status status = usage_error(command, "--format is missing: %s", text ? text : format_choices);
    out_free(&names);
    return status;
}

static enum exit_status run(const struct arguments *arguments)
{
    if (!flag_text(arguments, "--format"))
        return ask_for_format(arguments->command);
    const char *path = flag_text(arguments, OUTPUT_FLAG);
    if (!path || !path[0])
        return usage_error(arguments->command, "-o OUT is missing");
    const struct export_format *format = chosen_format(arguments);
    if (format->is_binary && text_equal(path, "-") && isatty(STDOUT_FILENO))
        return usage_error(arguments->command, "the %s format is binary, and standard output is a terminal",
                           format->name);
    tks_error error;
    if (!check_html_flags(arguments, format == &html_format, &error))
        return console_error(arguments->command, &error);
    return with_trace(arguments, format == &html_format ? write_html : write_export);
}

static const struct flag flags[] = {
    {"--format", FLAG_CHOICE, format_choices, "what to write; there is no default"},
    {OUTPUT_FLAG, FLAG_PATH, "OUT", "the file, or for rcv the folder; - is standard output"},
    {"--from", FLAG_TEXT, "TIME", "only what starts at this time or later"},
    {"--to", FLAG_TEXT, "TIME", "only what starts before this time"},
    {"--stacks", FLAG_CHOICE, "samples|cpu-trace", "of an Apple trace, for folded (default: CPU Trace if it has one)"},
    {0},
};

const struct command export_command = {
    .name = "export",
    .operands = {"PATH"},
    .summary = "Write a trace as a web page, or for Perfetto, SQLite, Compute Viewer or a flame graph",
    .details = details,
    .flags = {flags, html_flags},
    .reads = reads_any_family,
    .examples = "  tickscope export after --format html --baseline before -o change.html\n"
                "  tickscope export capture --format perfetto --dispatch 6 -o kernel.pftrace\n"
                "  tickscope export boot.ktrace --format sqlite --from 1s --to 2s -o boot.db\n"
                "  tickscope export capture --format folded -o - | flamegraph.pl > latency.svg\n",
    .prepare = list_formats,
    .run = run,
};
