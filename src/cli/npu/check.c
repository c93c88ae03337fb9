#include "cli/npu/commands.h"

enum format { TEXT, JSON };

struct printer {
    enum format format;
    const char *path;
    struct json_writer json;
    size_t errors, warnings;
};

static void open_json(struct printer *printer)
{
    if (printer->errors + printer->warnings > 0)
        return;
    jw_object(&printer->json, NULL);
    jw_string(&printer->json, "file", printer->path);
    jw_array(&printer->json, "findings");
}

static void print_finding(void *user, const tks_aie_finding *finding)
{
    static const char *const severities[] = {NULL, "doubtful", "wrong", "fatal"};
    struct printer *printer = user;
    struct json_writer *json = &printer->json;
    bool is_error = finding->severity > TKS_AIE_DOUBTFUL;
    if (printer->format == JSON) {
        open_json(printer);
        jw_object(json, NULL);
        jw_u64(json, "line", finding->line);
        jw_string(json, "severity", severities[finding->severity]);
        jw_string(json, "code", finding->code);
        jw_string(json, "message", finding->message);
        jw_string(json, "remedy", finding->remedy);
        jw_end_object(json);
    } else {
        out_printable(json->out, printer->path);
        out_format(json->out, ":%u: %s: %s [%s]\n    remedy: %s\n", finding->line, is_error ? "error" : "warning",
                   finding->message, finding->code, finding->remedy);
    }
    ++*(is_error ? &printer->errors : &printer->warnings);
}

static enum exit_status run(const struct arguments *arguments)
{
    struct printer printer = {.format = (enum format)flag_number(arguments, "--format", TEXT),
                              .path = operand(arguments, 0),
                              .json = {.out = console_out(), .indented_levels = 2}};
    tks_aie_source source = aie_source_from_flags(arguments, &printer);
    tks_error error;
    if (!source.elf == !source.map)
        return usage_error(arguments->command, "give either --elf or --map");
    if (tks_aie_check(printer.path, &source, print_finding, &error) != TKS_OK)
        return console_error(arguments->command, &error);
    if (printer.format == JSON) {
        open_json(&printer);
        jw_end_array(&printer.json);
        jw_end_object(&printer.json);
        out_char(console_out(), '\n');
    } else if (printer.errors + printer.warnings == 0) {
        out_printable(console_out(), printer.path);
        out_text(console_out(), ": no faults found\n");
    }
    return printer.errors || (printer.warnings && flag_text(arguments, "--strict")) ? EXIT_FAILED : EXIT_DONE;
}

static const struct flag flags[] = {{"--format", FLAG_CHOICE, "text|json", "the form of the output"}, {0}};

const struct command aie_check_command = {
    .name = "aie check",
    .operands = {"SCRIPT.ct"},
    .summary = "Find the faults in a CT script, which XRT would not tell of",
    .details = "The exit status is 1 if XRT would reject the script, hang on it, or do other than it says.\n",
    .flags = {aie_code_flags, flags},
    .examples = "  tickscope aie check probes.ct --elf control.elf\n",
    .run = run,
};
