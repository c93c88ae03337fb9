/* From the words of a command line to a command's arguments. */
#ifndef CLI_PARSE_H
#define CLI_PARSE_H

#include "cli/command.h"

/* Fills `arguments`, which is zeroed but for `wants_help`, from the words after the command's name. Prints what is
 * wrong and returns false. */
bool parse_arguments(const struct command *command, char **words, struct arguments *arguments);
void arguments_free(struct arguments *arguments);

#endif
