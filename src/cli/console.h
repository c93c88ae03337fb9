/* Standard output, and warnings, errors and progress on standard error. */
#ifndef CLI_CONSOLE_H
#define CLI_CONSOLE_H

#include "cli/command.h"

struct out *console_out(void);
/* The same, for the library's functions that write. */
tks_write_fn console_write;
/* Flushes the output. A failed write changes the status, unless the reader has just left. */
enum exit_status console_finish(enum exit_status status);

/* Whether standard output is a terminal and NO_COLOR is not set. */
bool console_has_colour(void);
/* The terminal's width, or 0 if standard output is none. */
size_t console_width(void);

/* These two fit tks_options, and ignore `user`. */
void console_warning(void *user, const tks_warning *warning);
bool console_progress(void *user, uint64_t done, uint64_t total);
/* From now on a signal to end the program makes console_progress() cancel, and takes effect in console_finish(). */
void console_defer_interrupts(void);
size_t console_warning_count(void);
void console_uncounted_warning(const char *message);
void console_note(const char *message);
/* Prints the error, and gives the status that goes with it. */
enum exit_status console_error(const struct command *command, const tks_error *error);

#endif
