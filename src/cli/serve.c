#include "cli/viewer_flags.h"

static enum exit_status run(const struct arguments *arguments)
{
    if (!flag_text(arguments, "--stdio"))
        return usage_error(arguments->command, "--stdio is missing. For a browser, use `tickscope view`");
    struct arena arena = {0};
    struct query_options options;
    tks_error error;
    bool ok = viewer_options_from_flags(arguments, &arena, &options, &error);
    options.trace.on_warning = NULL; /* the viewer shows them, and printing one would disturb the replies */
    options.on_ignored_baseline = NULL;
    ok = ok && serve_stdio(&options, console_out(), &error);
    arena_free(&arena);
    return ok ? EXIT_DONE : console_error(arguments->command, &error);
}

static const struct flag flags[] = {{"--stdio", FLAG_SWITCH, NULL, "talk over standard input and output"}, {0}};

const struct command serve_command = {
    .name = "serve",
    .summary = "Answer the viewer inside an editor",
    .details = "The VS Code extension runs this. Its protocol is private, and changes between releases.\n",
    .flags = {flags, viewer_flags},
    .reads = reads_any_family,
    .examples = "  tickscope serve --stdio\n",
    .run = run,
};
