#include "cli/view.h"

#include "cli/viewer_flags.h"

#include <stdio.h>

void view_announce(const char *url, bool is_opening)
{
    printf("%s\n", url); /* not console_out(), which the loader's warnings flush from their thread */
    fflush(stdout);
    console_note(
        is_opening
            ? "the viewer is opening in your browser. Ctrl+C ends it"
            : "open this URL in a browser; from another machine, forward its port with ssh -L. Ctrl+C ends the viewer");
}

static enum exit_status run(const struct arguments *arguments)
{
    uint64_t port = flag_number(arguments, "--port", 0);
    if (port > UINT16_MAX)
        return usage_error(arguments->command, "--port takes 0 to 65535");
    return view_serve(arguments, (uint16_t)port, !flag_text(arguments, "--no-open"));
}

static const struct flag flags[] = {
    {"--port", FLAG_NUMBER, "N", "listen on this port of 127.0.0.1 (default 0: any free one)"},
    {"--baseline", FLAG_PATH, "PATH",
     "an earlier trace of the same kind to compare with, as `diff` would; for several, the oldest first"},
    {"--no-open", FLAG_SWITCH, NULL, "only print the URL"},
    {0},
};

const struct command view_command = {
    .name = "view",
    .operands = {"PATH"},
    .summary = "Show a trace in the browser",
    .details = "Prints the viewer's URL, and serves it until Ctrl+C. Press ? in the viewer for its keys.\n"
               "A baseline that cannot be compared is ignored, with a warning.\n",
    .flags = {flags, viewer_flags},
    .reads = reads_any_family,
    .examples = "  tickscope view capture\n"
                "  tickscope view capture --source-root ~/kernels\n"
                "  tickscope view after --baseline before\n"
                "  tickscope view capture --port 8080 --no-open      then: ssh -L 8080:127.0.0.1:8080 host\n",
    .run = run,
};
