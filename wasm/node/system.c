/* The calls of the C library for which Emscripten has only a fixed answer. These take their place in the link. */
#include "host.h"

#include <errno.h>
#include <limits.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): each C library has names of its own */

int isatty(int descriptor)
{
    return host_terminal_columns(descriptor) > 0;
}

int ioctl(int descriptor, int request, ...)
{
    int columns = request == TIOCGWINSZ ? host_terminal_columns(descriptor) : 0;
    if (columns == 0) {
        errno = ENOTTY;
        return -1;
    }
    va_list rest;
    va_start(rest, request);
    *va_arg(rest, struct winsize *) = (struct winsize){.ws_col = (unsigned short)columns};
    va_end(rest);
    return 0;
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
