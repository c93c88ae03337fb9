/* The calls of the C library for which Emscripten has only a fixed answer. These take their place in the link. */
#include "host.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each C library has names of its own */

int isatty(int descriptor)
{
    return host_terminal_columns(descriptor) > 0;
}

/* These two let an export clear away what one that was killed has left. */
pid_t getpid(void)
{
    return host_process_id();
}

pid_t getpgid(pid_t process)
{
    if (host_process_exists(process))
        return process;
    errno = ESRCH;
    return -1;
}

/* We poll only to wait for a full pipe, and then try again. */
int poll(struct pollfd *descriptors, nfds_t count, int milliseconds)
{
    (void)descriptors, (void)milliseconds;
    host_wait_briefly();
    return (int)count;
}

char *realpath(const char *restrict path, char *restrict buffer)
{
    char *resolved = host_resolve(path, &errno);
    if (!resolved || !buffer)
        return resolved;
    snprintf(buffer, PATH_MAX, "%s", resolved);
    free(resolved);
    return buffer;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* Emscripten has no ioctl() for a terminal, so the link wraps its one caller. */
size_t __wrap_console_width(void); /* NOLINT(bugprone-reserved-identifier) */
size_t __wrap_console_width(void)  /* NOLINT(bugprone-reserved-identifier) */
{
    return (size_t)host_terminal_columns(STDOUT_FILENO);
}
