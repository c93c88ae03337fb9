#include "cli/console.h"

#include "os/file.h"

#include <errno.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <time.h>
#include <unistd.h>

static const double PROGRESS_DELAY_SECONDS = 0.5, PROGRESS_STEP_SECONDS = 0.1;

static int write_errno;
static atomic_size_t warning_count;
static atomic_int interruption;

/* Progress comes from any thread. */
static pthread_mutex_t progress_lock = PTHREAD_MUTEX_INITIALIZER;
static double progress_due;
static bool progress_shown;

static void erase_progress(void)
{
    if (progress_shown)
        fputs("\r\033[K", stderr);
    progress_shown = false;
}

static bool write_out(void *user, const char *bytes, size_t length)
{
    (void)user;
    pthread_mutex_lock(&progress_lock);
    erase_progress();
    pthread_mutex_unlock(&progress_lock);
    if (!write_errno && !file_write(STDOUT_FILENO, bytes, length))
        write_errno = errno;
    return !write_errno;
}

struct out *console_out(void)
{
    static struct out out = {.write = write_out};
    return &out;
}

bool console_write(void *user, const char *bytes, size_t length)
{
    /* The library has a buffer of its own, so this one is passed by. */
    struct out *out = console_out();
    out->failed = !out_flush(out) || !write_out(user, bytes, length);
    return !out->failed;
}

enum exit_status console_finish(enum exit_status status)
{
    bool ok = out_flush(console_out());
    out_free(console_out());
    erase_progress();
    if (interruption)
        raise(interruption);
    if (ok || write_errno == EPIPE)
        return status;
    fprintf(stderr, "error: cannot write the output: %s\n", strerror(write_errno ? write_errno : ENOMEM));
    return EXIT_FAILED;
}

static bool is_capable_terminal(int descriptor)
{
    const char *terminal = getenv("TERM");
    return isatty(descriptor) && !(terminal && strcmp(terminal, "dumb") == 0);
}

static bool has_colour(int descriptor)
{
    const char *refusal = getenv("NO_COLOR");
    return !(refusal && refusal[0]) && is_capable_terminal(descriptor);
}

bool console_has_colour(void)
{
    return has_colour(STDOUT_FILENO);
}

size_t console_width(void)
{
    struct winsize size;
    return ioctl(STDOUT_FILENO, TIOCGWINSZ, &size) == 0 ? size.ws_col : 0;
}

static void write_message(const char *label, const char *colour, const char *message, const char *code)
{
    bool coloured = has_colour(STDERR_FILENO);
    out_flush(console_out()); /* so that the two streams keep their order on a terminal */
    pthread_mutex_lock(&progress_lock);
    erase_progress();
    fprintf(stderr, "%s%s:%s %s%s%s%s\n", coloured ? colour : "", label, coloured ? "\033[0m" : "", message,
            code ? " [" : "", code ? code : "", code ? "]" : "");
    pthread_mutex_unlock(&progress_lock);
}

void console_warning(void *user, const tks_warning *warning)
{
    (void)user;
    warning_count++;
    write_message("warning", "\033[1;33m", warning->message, warning->code);
}

void console_uncounted_warning(const char *message)
{
    write_message("warning", "\033[1;33m", message, NULL);
}

void console_note(const char *message)
{
    write_message("note", "\033[1m", message, NULL);
}

size_t console_warning_count(void)
{
    return warning_count;
}

enum exit_status console_error(const struct command *command, const tks_error *error)
{
    if (error->status == TKS_ERROR_ARGUMENT)
        return usage_error(command, "%s", error->message);
    /* Only a failed write stops a read. console_finish() reports that, unless the reader has just seen enough. */
    if (error->status == TKS_ERROR_STOPPED)
        return write_errno == EPIPE ? EXIT_DONE : EXIT_FAILED;
    write_message("error", "\033[1;31m", error->message, NULL);
    return EXIT_FAILED;
}

bool console_progress(void *user, uint64_t done, uint64_t total)
{
    (void)user;
    struct timespec clock;
    clock_gettime(CLOCK_MONOTONIC, &clock);
    double now = (double)clock.tv_sec + (double)clock.tv_nsec * 1e-9;
    pthread_mutex_lock(&progress_lock);
    if (progress_due == 0) {
        progress_due = now + PROGRESS_DELAY_SECONDS;
    } else if (now >= progress_due) {
        progress_due = now + PROGRESS_STEP_SECONDS;
        if (total > 0 && is_capable_terminal(STDERR_FILENO)) {
            fprintf(stderr, "\rreading %.0f MB: %.0f%%\033[K", (double)total / 1e6, 100 * (double)done / (double)total);
            progress_shown = true;
        }
    }
    pthread_mutex_unlock(&progress_lock);
    return !interruption;
}

static void note_interruption(int number)
{
    interruption = number;
}

/* A second signal ends the program at once. One that is ignored, as under nohup, stays so. */
void console_defer_interrupts(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    const struct sigaction defer = {.sa_handler = note_interruption, .sa_flags = (int)(SA_RESETHAND | SA_RESTART)};
    struct sigaction old;
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (sigaction(numbers[i], NULL, &old) == 0 && old.sa_handler != SIG_IGN)
            sigaction(numbers[i], &defer, NULL);
}
