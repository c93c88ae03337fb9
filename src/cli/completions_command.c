#include "base/text.h"
#include "cli/completions.h"
#include "cli/console.h"
#include "cli/help.h"

static enum exit_status run(const struct arguments *arguments)
{
    const char *shell = operand(arguments, 0);
    if (text_equal(shell, "bash"))
        write_bash_completions(console_out());
    else if (text_equal(shell, "zsh"))
        write_zsh_completions(console_out());
    else if (text_equal(shell, "fish"))
        write_fish_completions(console_out());
    else
        return usage_error(arguments->command, "there are completions for bash, zsh and fish, not \"%s\"", shell);
    return EXIT_DONE;
}

const struct command completions_command = {
    .name = "completions",
    .operands = {"bash|zsh|fish"},
    .summary = "Print a shell's completion script",
    .details = "The Debian package and `cmake --install` put these where the shells look for them.\n",
    .examples = "  source <(tickscope completions bash)\n"
                "  source <(tickscope completions zsh)      after compinit\n"
                "  tickscope completions fish | source\n",
    .run = run,
};
