/* The command tables, printed for people. */
#ifndef CLI_HELP_H
#define CLI_HELP_H

#include "cli/command.h"

extern const struct command completions_command, manual_command;

extern const char program_summary[], program_examples[];

/* Lists all commands, or those that start with `group`. */
void write_overview(struct out *out, const char *group);
void write_command_help(struct out *out, const struct command *command);

#endif
