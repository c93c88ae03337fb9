#include "base/text.h"
#include "cli/allocator.h"
#include "cli/console.h"
#include "cli/help.h"
#include "cli/parse.h"
#include "cli/registry.h"

#include <signal.h>

static void register_all(void)
{
    register_commands((const struct command *const[]){&view_command, &info_command, &stats_command, &dump_command,
                                                      &export_command, &explain_command, &diff_command, NULL});
    register_families();
    register_commands(
        (const struct command *const[]){&mcp_command, &serve_command, &completions_command, &manual_command, NULL});
}

/* Sets `*rest` to the words after the command's name. */
static const struct command *find_command(char **words, char ***rest)
{
    for (size_t i = 0; words[0] && command_at(i); i++) {
        const struct command *command = command_at(i);
        if (!command_starts_with(command, words[0]))
            continue;
        const char *space = strchr(command->name, ' ');
        *rest = words + (space ? 2 : 1);
        if (!space || (words[1] && text_equal(space + 1, words[1])))
            return command;
    }
    return NULL;
}

static enum exit_status run_command(const struct command *command, char **words, bool wants_help)
{
    struct arguments arguments = {.wants_help = wants_help};
    enum exit_status status = EXIT_DONE;
    if (!parse_arguments(command, words, &arguments))
        status = arguments.out_of_memory ? EXIT_FAILED : EXIT_USAGE;
    else if (arguments.wants_help)
        write_command_help(console_out(), command);
    else
        status = command->run(&arguments);
    if (status == EXIT_DONE && flag_text(&arguments, "--strict") && console_warning_count() > 0)
        status = EXIT_FAILED;
    arguments_free(&arguments);
    return status;
}

static bool is_help(const char *word)
{
    return text_equal(word, "--help") || text_equal(word, "-h") || text_equal(word, "help");
}

/* For words that name no command, and do not start with a wish for help. */
static enum exit_status run_without_command(const char *first, const char *second)
{
    if (text_equal(first, "--version")) {
        out_format(console_out(), "tickscope %s\n", tks_version());
        return EXIT_DONE;
    }
    if (!is_command_group(first))
        return usage_error(NULL, "there is no command \"%s\"", first);
    if (!second)
        return usage_error(NULL, "a command must follow \"%s\": `tickscope %s --help` lists them", first, first);
    if (!is_help(second))
        return usage_error(NULL, "there is no command \"%s %s\"", first, second);
    write_overview(console_out(), first);
    return EXIT_DONE;
}

static enum exit_status run(char **words)
{
    if (!words[0])
        return usage_error(NULL, "a command is missing, as in `tickscope stats FOLDER`");
    bool wants_help = is_help(words[0]);
    char **name = wants_help ? words + 1 : words;
    char **rest;
    const struct command *command = find_command(name, &rest);
    if (command)
        return run_command(command, rest, wants_help);
    if (!wants_help)
        return run_without_command(words[0], words[1]);
    bool is_group = name[0] && is_command_group(name[0]);
    write_overview(console_out(), is_group ? name[0] : NULL);
    return EXIT_DONE;
}

int main(int count, char **words)
{
    keep_buffers_between_files();
    signal(SIGXFSZ, SIG_IGN); /* a limit on file sizes shows as a failed write */
    signal(SIGPIPE, SIG_IGN); /* a closed pipe shows as a failed write, and ends the program quietly */
    register_all();
    return (int)console_finish(run(words + (count > 0)));
}
