/* Runs the viewer's server until a signal ends it. */
#include "cli/view.h"
#include "cli/viewer_flags.h"

#include <fcntl.h>
#include <signal.h>
#include <spawn.h>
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
    view_announce(url, opens_browser && open_browser(url));
    for (char byte; !can_wake || read(signal_pipe[0], &byte, 1) != 1;)
        if (!can_wake)
            pause();
}

enum { SECONDS_TO_END = 1 };

static volatile sig_atomic_t status_at_end;

static void end_now(int number)
{
    (void)number;
    _exit(status_at_end);
}

/* A loader that is cancelled still arranges what it has read, which can take seconds, and nobody will see it. Leaving
 * loses nothing: stored files are written whole or not at all. */
static void stop_promptly(struct http_server *server, const struct arguments *arguments)
{
    bool fails_strictly = flag_text(arguments, "--strict") && console_warning_count() > 0;
    status_at_end = fails_strictly ? EXIT_FAILED : EXIT_DONE;
    signal(SIGALRM, end_now);
    alarm(SECONDS_TO_END);
    http_stop(server);
    alarm(0);
}

enum exit_status view_serve(const struct arguments *arguments, uint16_t port, bool opens_browser)
{
    struct arena arena = {0};
    struct query_options options;
    tks_error error;
    struct http_server *server = viewer_options_from_flags(arguments, &arena, &options, &error)
                                     ? http_start(operand(arguments, 0), &options, port, &error)
                                     : NULL;
    if (server) {
        serve_until_signal(http_url(server), opens_browser);
        stop_promptly(server, arguments);
    }
    arena_free(&arena);
    return server ? EXIT_DONE : console_error(arguments->command, &error);
}
