#include "cli/viewer_flags.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
#include <stdio.h>
#include <unistd.h>

extern char **environ;

/* NULL where there is no screen to open a browser on. */
static const char *browser_command(void)
{
    const char *chosen = getenv("BROWSER");
    if (chosen && chosen[0])
        return chosen;
#ifdef __APPLE__
    return "open";
#else
    return getenv("DISPLAY") || getenv("WAYLAND_DISPLAY") ? "xdg-open" : NULL;
#endif
}

static bool open_browser(const char *url)
{
    char *const words[] = {(char *)browser_command(), (char *)url, NULL};
    posix_spawn_file_actions_t actions;
    posix_spawnattr_t attributes;
    if (!words[0] || posix_spawn_file_actions_init(&actions) != 0)
        return false;
    bool ok = posix_spawnattr_init(&attributes) == 0;
    if (ok) {
        /* In a group of its own, so that Ctrl+C does not end it too. */
        pid_t child;
        posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETPGROUP);
        for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
            posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
        ok = posix_spawnp(&child, words[0], &actions, &attributes, words, environ) == 0;
        posix_spawnattr_destroy(&attributes);
    }
    posix_spawn_file_actions_destroy(&actions);
    return ok;
}

static void announce(const char *url, bool opens_browser)
{
    printf("%s\n", url); /* not console_out(), which the loader's warnings flush from their thread */
    fflush(stdout);
    console_note(
        opens_browser && open_browser(url)
            ? "the viewer is opening in your browser. Ctrl+C ends it"
            : "open this URL in a browser; from another machine, forward its port with ssh -L. Ctrl+C ends the viewer");
}

static int signal_pipe[2];

/* Any thread can get the signal, so it wakes the main one through a pipe. */
static void on_signal(int number)
{
    signal(number, SIG_DFL);
    if (write(signal_pipe[1], "", 1) < 0)
        _exit(EXIT_FAILED);
}

static void serve_until_signal(const char *url, bool opens_browser)
{
    bool can_wake = pipe(signal_pipe) == 0;
    if (can_wake) {
        signal(SIGINT, on_signal);
        signal(SIGTERM, on_signal);
    }
    announce(url, opens_browser);
    for (char byte; !can_wake || read(signal_pipe[0], &byte, 1) != 1;)
        if (!can_wake)
            pause();
}

static enum exit_status run(const struct arguments *arguments)
{
    uint64_t port = flag_number(arguments, "--port", 0);
    if (port > UINT16_MAX)
        return usage_error(arguments->command, "--port takes 0 to 65535");
    struct arena arena = {0};
    struct query_options options;
    tks_error error;
    struct http_server *server = viewer_options_from_flags(arguments, &arena, &options, &error)
                                     ? http_start(operand(arguments, 0), &options, (uint16_t)port, &error)
                                     : NULL;
    if (server) {
        serve_until_signal(http_url(server), !flag_text(arguments, "--no-open"));
        http_stop(server);
    }
    arena_free(&arena);
    return server ? EXIT_DONE : console_error(arguments->command, &error);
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
