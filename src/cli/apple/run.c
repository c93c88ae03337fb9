#include "cli/apple/run.h"

#include "base/text.h"
#include "cli/console.h"

#include <ctype.h>
#include <errno.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

/* As Python's int(text, 0), which pykdebugparser uses, but 010 is ten. */
static bool parse_integer(const char *text, uint64_t *value)
{
    int letter = text[0] == '0' ? tolower((unsigned char)text[1]) : 0;
    if (letter != 'o' && letter != 'b')
        return text_to_u64(text, value);
    char *end;
    errno = 0;
    *value = strtoull(text + 2, &end, letter == 'o' ? 8 : 2);
    return isdigit((unsigned char)text[2]) && !*end && errno == 0;
}

static bool parse_list(const struct arguments *arguments, const char *name, struct arena *arena, const uint64_t **list,
                       size_t *count, tks_error *error)
{
    const char **texts = flag_texts(arguments, name, arena, count);
    uint64_t *numbers = texts ? arena_alloc(arena, *count * sizeof *numbers) : NULL;
    if (!numbers)
        return fail_memory(error);
    for (size_t i = 0; i < *count; i++)
        if (!parse_integer(texts[i], &numbers[i]))
            return fail(error, TKS_ERROR_ARGUMENT, "%s takes a whole number, not \"%s\"", name, texts[i]);
    *list = numbers;
    return true;
}

static bool parse_timebase(const char *text, struct arena *arena, tks_kdebug_options *options, tks_error *error)
{
    char *copy = arena_string(arena, text), *slash = copy ? strchr(copy, '/') : NULL;
    if (!copy)
        return fail_memory(error);
    if (slash)
        *slash = '\0';
    uint64_t numerator, denominator = 1;
    if (!text_to_u64(copy, &numerator) || (slash && !text_to_u64(slash + 1, &denominator)) ||
        numerator - 1 >= UINT32_MAX || denominator - 1 >= UINT32_MAX)
        return fail(error, TKS_ERROR_ARGUMENT, "--timebase takes nanoseconds per tick, such as 125/3, not \"%s\"",
                    text);
    options->timebase_numerator = (uint32_t)numerator;
    options->timebase_denominator = (uint32_t)denominator;
    return true;
}

static bool reading_options(const struct arguments *arguments, struct arena *arena, tks_kdebug_options *options,
                            tks_error *error)
{
    *options = (tks_kdebug_options){.size = sizeof *options,
                                    .on_warning = console_warning,
                                    .on_progress = console_progress,
                                    .codes = flag_text(arguments, "--codes"),
                                    .all = flag_text(arguments, "--all"),
                                    .has_tid = flag_text(arguments, "--tid"),
                                    .tid = flag_number(arguments, "--tid", 0),
                                    .process = flag_text(arguments, "--process"),
                                    .from = flag_text(arguments, "--from"),
                                    .to = flag_text(arguments, "--to"),
                                    .start_time = flag_text(arguments, "--start-time")};
    const char *timebase = flag_text(arguments, "--timebase");
    return parse_list(arguments, KDEBUG_CLASS_FLAG, arena, &options->classes, &options->class_count, error) &&
           parse_list(arguments, KDEBUG_SUBCLASS_FLAG, arena, &options->subclasses, &options->subclass_count, error) &&
           (!timebase || parse_timebase(timebase, arena, options, error));
}

bool kdebug_set_export_options(const struct arguments *arguments, tks_export_options *options, tks_error *error)
{
    struct arena arena = {0};
    tks_kdebug_options reading;
    bool ok = reading_options(arguments, &arena, &reading, error);
    options->timebase_numerator = reading.timebase_numerator;
    options->timebase_denominator = reading.timebase_denominator;
    arena_free(&arena);
    return ok;
}

/* Of a flag and its opposite, the later one counts. */
static bool switched_on(const struct arguments *arguments, const char *on, const char *off, bool otherwise)
{
    for (size_t i = 0; i < arguments->flags.count; i++) {
        const char *name = arguments->flags.items[i].flag->name;
        otherwise = text_equal(name, on) || (otherwise && !text_equal(name, off));
    }
    return otherwise;
}

static bool printing_options(const struct arguments *arguments, tks_kdebug_report_kind kind,
                             tks_kdebug_report_options *options, tks_error *error)
{
    const char *format = flag_text(arguments, "--format"), *count = flag_text(arguments, KDEBUG_COUNT_FLAG);
    int initial = format ? tolower((unsigned char)format[0]) : 't';
    uint64_t top = flag_number(arguments, "--top", 0);
    *options = (tks_kdebug_report_options){
        .size = sizeof *options,
        .kind = kind,
        .format = initial == 'j'   ? TKS_KDEBUG_JSON
                  : initial == 'c' ? TKS_KDEBUG_CSV
                                   : TKS_KDEBUG_TEXT,
        .time =
            flag_text(arguments, "--time") ? TKS_KDEBUG_TIME_TICKS + (unsigned)flag_number(arguments, "--time", 0) : 0,
        .show_tid = switched_on(arguments, "--show-tid", "--no-show-tid", false),
        .show_cpu = flag_text(arguments, "--show-cpu"),
        .colour = switched_on(arguments, "--color", "--no-color", console_has_colour()),
        .has_limit = count ? count[0] != '-' : flag_text(arguments, "--top") != NULL,
        .limit = top ? top : UINT64_MAX};
    if (flag_text(arguments, "--by"))
        return fail(error, TKS_ERROR_ARGUMENT, "--by is for AMD GPU thread traces, and this is not one");
    return !count || text_to_u64(count + (count[0] == '-'), &options->limit) ||
           fail(error, TKS_ERROR_ARGUMENT, "%s takes a whole number, not \"%s\"", KDEBUG_COUNT_FLAG, count);
}

static ptrdiff_t read_standard_input(void *user, void *bytes, size_t capacity)
{
    (void)user;
    for (;;) {
        ssize_t got = read(STDIN_FILENO, bytes, capacity);
        if (got >= 0 || (errno != EINTR && errno != EAGAIN))
            return got;
        poll(&(struct pollfd){.fd = STDIN_FILENO, .events = POLLIN}, 1, -1);
    }
}

static tks_kdebug *open_input(const tks_trace *trace, const struct arguments *arguments, tks_error *error)
{
    struct arena arena = {0};
    tks_kdebug_options options;
    tks_kdebug *pass = NULL;
    const char *path = operand(arguments, 0);
    /* A file on standard input can be looked ahead in, like any other. */
    struct stat status;
    if (text_equal(path, "-") && fstat(STDIN_FILENO, &status) == 0 && S_ISREG(status.st_mode) &&
        lseek(STDIN_FILENO, 0, SEEK_CUR) == 0 && access("/dev/stdin", R_OK) == 0)
        path = "/dev/stdin";
    if (reading_options(arguments, &arena, &options, error))
        pass = trace                   ? tks_kdebug_open_trace(trace, &options, error)
               : text_equal(path, "-") ? tks_kdebug_open_stream(read_standard_input, NULL, &options, error)
                                       : tks_kdebug_open(path, &options, error);
    arena_free(&arena);
    return pass;
}

tks_status kdebug_report_on(tks_trace *trace, const struct arguments *arguments, tks_kdebug_report_kind kind,
                            tks_error *error)
{
    tks_kdebug_report_options options;
    tks_kdebug *pass = printing_options(arguments, kind, &options, error) ? open_input(trace, arguments, error) : NULL;
    tks_status status = pass ? tks_kdebug_report(pass, &options, console_write, NULL, error) : error->status;
    tks_kdebug_close(pass);

    return status;
}

enum exit_status kdebug_run_report(const struct arguments *arguments, tks_kdebug_report_kind kind)
{
    tks_error error = {0};
    return kdebug_report_on(NULL, arguments, kind, &error) == TKS_OK ? EXIT_DONE
                                                                     : console_error(arguments->command, &error);
}

enum exit_status kdebug_run_extract(const struct arguments *arguments)
{
    const char *folder = flag_text(arguments, KDEBUG_OUTPUT_FLAG);
    if (!folder || !folder[0])
        return usage_error(arguments->command, "-o DIR is missing");
    tks_error error = {0};
    tks_kdebug *pass = open_input(NULL, arguments, &error);
    bool ok = pass && tks_kdebug_extract(pass, folder, console_write, NULL, &error) == TKS_OK;
    tks_kdebug_close(pass);

    return ok ? EXIT_DONE : console_error(arguments->command, &error);
}
