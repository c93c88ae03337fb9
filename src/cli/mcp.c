#include "serve/mcp.h"

#include "cli/viewer_flags.h"

static enum exit_status run(const struct arguments *arguments)
{
    struct arena arena = {0};
    struct query_options options;
    struct mcp_server server = {.toolbox = {&options, .selection_file = flag_text(arguments, "--selection")},
                                .warn = console_uncounted_warning};
    tks_error error;
    bool ok =
        viewer_options_from_flags(arguments, &arena, &options, &error) && mcp_serve(&server, console_out(), &error);
    arena_free(&arena);
    return ok ? EXIT_DONE : console_error(arguments->command, &error);
}

static const struct flag flags[] = {
    {"--source-root", FLAG_PATH, "DIR", "let the source tool read files here; may be repeated"},
    {"--selection", FLAG_PATH, "FILE", "where an editor keeps what its user is looking at"},
    {0},
};

const struct command mcp_command = {
    .name = "mcp",
    .summary = "Answer an AI assistant's questions about traces",
    .details = "A Model Context Protocol server on standard input and output. Its client starts it.\n",
    .flags = {flags},
    .reads = reads_any_family,
    .examples = "  tickscope mcp\n"
                "  tickscope mcp --source-root ~/kernels\n",
    .run = run,
};
