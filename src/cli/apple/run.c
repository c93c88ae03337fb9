#include "cli/apple/run.h"

#include "apple/report/reports.h"
#include "base/text.h"
#include "cli/report.h"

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

/* The numbers of a flag that may be repeated, and `implied` if the switch `shorthand` was given. */
static bool parse_list(const struct arguments *arguments, const char *name, const char *shorthand, uint64_t implied,
                       struct arena *arena, const uint64_t **list, size_t *count, tks_error *error)
{
    const char **texts = flag_texts(arguments, name, arena, count);
    uint64_t *numbers = texts ? arena_alloc(arena, (*count + 1) * sizeof *numbers) : NULL;
    if (!numbers)
        return fail_memory(error);
    for (size_t i = 0; i < *count; i++)
        if (!parse_integer(texts[i], &numbers[i]))
            return fail(error, TKS_ERROR_ARGUMENT, "%s takes a whole number, not \"%s\"", name, texts[i]);
    if (flag_text(arguments, shorthand))
        numbers[(*count)++] = implied;
    *list = numbers;
    return true;
}

static bool names_group(const struct flag *flag)
{
    if (flag->type != FLAG_SWITCH || text_equal(flag->name, "--bsc") || text_equal(flag->name, "--dyld"))
        return false;
    for (const struct flag *choice = kdebug_choice_flags; choice->name; choice++)
        if (choice == flag)
            return true;
    return false;
}

static bool set_events(const struct arguments *arguments, struct arena *arena, tks_kdebug_options *options,
                       tks_error *error)
{
    enum { CLASS_DYLD = 0x1f, SUBCLASS_BSD_CALLS = 0x040c };
    if (!parse_list(arguments, KDEBUG_CLASS_FLAG, "--dyld", CLASS_DYLD, arena, &options->classes, &options->class_count,
                    error))
        return false;
    if (!parse_list(arguments, KDEBUG_SUBCLASS_FLAG, "--bsc", SUBCLASS_BSD_CALLS, arena, &options->subclasses,
                    &options->subclass_count, error))
        return false;
    options->syscalls = flag_texts(arguments, KDEBUG_SYSCALL_FLAG, arena, &options->syscall_count);
    options->events = flag_texts(arguments, KDEBUG_EVENT_FLAG, arena, &options->event_count);
    const char **groups = arena_alloc(arena, arguments->flags.count * sizeof *groups);
    if (!options->syscalls || !options->events || !groups)
        return fail_memory(error);
    for (size_t i = 0; i < arguments->flags.count; i++)
        if (names_group(arguments->flags.items[i].flag))
            groups[options->group_count++] = arguments->flags.items[i].flag->name + strlen("--");
    options->groups = groups;
    return true;
}

static bool parse_positive(const char *text, uint32_t *value)
{
    uint64_t number;
    if (!text_to_u64(text, &number) || number == 0 || number > UINT32_MAX)
        return false;
    *value = (uint32_t)number;
    return true;
}

bool kdebug_timebase_from_flags(const struct arguments *arguments, struct arena *arena, uint32_t *numerator,
                                uint32_t *denominator, tks_error *error)
{
    const char *text = flag_text(arguments, "--timebase");
    if (!text)
        return true;
    char *above = arena_string(arena, text);
    if (!above)
        return fail_memory(error);
    char *slash = strchr(above, '/');
    const char *below = slash ? slash + 1 : "1";
    if (slash)
        *slash = '\0';
    if (parse_positive(above, numerator) && parse_positive(below, denominator))
        return true;
    return fail(error, TKS_ERROR_ARGUMENT, "--timebase takes nanoseconds per tick, such as 125/3, not \"%s\"", text);
}

bool kdebug_run_from_flags(const struct arguments *arguments, uint32_t *run, tks_error *error)
{
    const char *text = flag_text(arguments, "--run");
    *run = 0;
    if (text && !parse_positive(text, run))
        return fail(error, TKS_ERROR_ARGUMENT, "--run takes the number of a run, from 1, not \"%s\"", text);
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
    options->symbols = flag_texts(arguments, "--symbols", arena, &options->symbol_count);
    if (!options->symbols)
        return fail_memory(error);
    return set_events(arguments, arena, options, error) && kdebug_run_from_flags(arguments, &options->run, error) &&
           kdebug_timebase_from_flags(arguments, arena, &options->timebase_numerator, &options->timebase_denominator,
                                      error);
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

/* As in pykdebugparser, a negative count is no limit. */
static bool set_count(const char *count, tks_kdebug_report_options *options, tks_error *error)
{
    options->has_limit = count[0] != '-';
    if (text_to_u64(options->has_limit ? count : count + 1, &options->limit))
        return true;
    return fail(error, TKS_ERROR_ARGUMENT, "%s takes a whole number, not \"%s\"", KDEBUG_COUNT_FLAG, count);
}

static bool set_matches(const struct arguments *arguments, struct arena *arena, tks_kdebug_report_options *options,
                        tks_error *error)
{
    static const struct {
        const char *flag;
        tks_kdebug_match_kind kind;
        bool ignores_case;
    } forms[] = {
        {KDEBUG_MATCH_FLAG, TKS_KDEBUG_HOLDS, false},   {KDEBUG_MATCH_ANY_CASE_FLAG, TKS_KDEBUG_HOLDS, true},
        {KDEBUG_EXCLUDE_FLAG, TKS_KDEBUG_LACKS, false}, {KDEBUG_EXCLUDE_ANY_CASE_FLAG, TKS_KDEBUG_LACKS, true},
        {KDEBUG_REGEX_FLAG, TKS_KDEBUG_REGEX, false},   {KDEBUG_REGEX_ANY_CASE_FLAG, TKS_KDEBUG_REGEX, true},
    };
    tks_kdebug_match *matches = arena_alloc(arena, arguments->flags.count * sizeof *matches);
    if (!matches)
        return fail_memory(error);
    for (size_t i = 0; i < arguments->flags.count; i++) {
        const struct given_flag *given = &arguments->flags.items[i];
        for (size_t k = 0; k < COUNT_OF(forms); k++)
            if (text_equal(given->flag->name, forms[k].flag))
                matches[options->match_count++] = (tks_kdebug_match){forms[k].kind, forms[k].ignores_case, given->text};
    }
    options->matches = matches;
    return true;
}

static bool printing_options(const struct arguments *arguments, tks_kdebug_report_kind kind, struct arena *arena,
                             tks_kdebug_report_options *options, tks_error *error)
{
    const struct report_request request = request_from_flags(arguments);
    *options = apple_report_options(kind, &request);
    options->show_tid = switched_on(arguments, "--show-tid", "--no-show-tid", false);
    options->show_cpu = flag_text(arguments, "--show-cpu");
    options->colour = switched_on(arguments, "--color", "--no-color", console_has_colour());
    if (flag_text(arguments, "--time"))
        options->time = TKS_KDEBUG_TIME_TICKS + (unsigned)flag_number(arguments, "--time", 0);
    const char *count = flag_text(arguments, KDEBUG_COUNT_FLAG);
    if (count && !set_count(count, options, error))
        return false;
    return set_matches(arguments, arena, options, error);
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

/* A file on standard input can be looked ahead in, like any other. */
static bool input_is_whole_file(void)
{
    struct stat status;
    if (fstat(STDIN_FILENO, &status) != 0 || !S_ISREG(status.st_mode))
        return false;
    return lseek(STDIN_FILENO, 0, SEEK_CUR) == 0 && access("/dev/stdin", R_OK) == 0;
}

static tks_kdebug *open_path(const char *path, const tks_kdebug_options *options, tks_error *error)
{
    if (!text_equal(path, "-"))
        return tks_kdebug_open(path, options, error);
    if (input_is_whole_file())
        return tks_kdebug_open("/dev/stdin", options, error);
    return tks_kdebug_open_stream(read_standard_input, NULL, options, error);
}

static tks_kdebug *open_input(const struct arguments *arguments, tks_error *error)
{
    struct arena arena = {0};
    tks_kdebug_options options;
    tks_kdebug *pass = NULL;
    if (reading_options(arguments, &arena, &options, error))
        pass = open_path(operand(arguments, 0), &options, error);
    arena_free(&arena);
    return pass;
}

enum exit_status kdebug_run_report(const struct arguments *arguments, tks_kdebug_report_kind kind)
{
    tks_error error = {0};
    struct arena arena = {0};
    tks_kdebug_report_options options;
    tks_kdebug *pass = NULL;
    if (printing_options(arguments, kind, &arena, &options, &error))
        pass = open_input(arguments, &error);
    bool ok = pass && tks_kdebug_report(pass, &options, console_write, NULL, &error) == TKS_OK;
    tks_kdebug_close(pass);
    arena_free(&arena);
    return ok ? EXIT_DONE : console_error(arguments->command, &error);
}

struct name_list {
    struct out out;
    const char *part; /* that a name must hold */
    const char *last; /* several ids may share a name */
};

static bool write_name(void *user, uint32_t event_id, const char *name)
{
    (void)event_id;
    struct name_list *list = user;
    if (text_holds_any_case(name, list->part) && !text_equal(name, list->last))
        out_format(&list->out, "%s\n", name);
    list->last = name;
    return true;
}

enum exit_status kdebug_run_events(const struct arguments *arguments)
{
    tks_error error = {0};
    struct arena arena = {0};
    tks_kdebug_options options;
    const char *part = operand(arguments, 0);
    struct name_list list = {.out = {.write = console_write}, .part = part ? part : "", .last = ""};
    if (reading_options(arguments, &arena, &options, &error))
        tks_kdebug_list_events(&options, write_name, &list, &error);
    out_close(&list.out, &error);
    arena_free(&arena);
    return error.status == TKS_OK ? EXIT_DONE : console_error(arguments->command, &error);
}

enum exit_status kdebug_run_extract(const struct arguments *arguments)
{
    const char *folder = flag_text(arguments, KDEBUG_OUTPUT_FLAG);
    if (!folder || !folder[0])
        return usage_error(arguments->command, "-o DIR is missing");
    tks_error error = {0};
    tks_kdebug *pass = open_input(arguments, &error);
    bool ok = pass && tks_kdebug_extract(pass, folder, console_write, NULL, &error) == TKS_OK;
    tks_kdebug_close(pass);

    return ok ? EXIT_DONE : console_error(arguments->command, &error);
}
