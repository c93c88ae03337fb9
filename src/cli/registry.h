/* The commands and the families' flags of this build. main() registers the commands before anything else runs. */
#ifndef CLI_REGISTRY_H
#define CLI_REGISTRY_H

#include "cli/command.h"

/* What a family adds to the command line. One that needs no flags or commands of its own has none of these. */
struct family_cli {
    tks_trace_kind kind;
    const struct flag *flags; /* of every command that reads its traces */
    /* Sets its fields of `options` from those flags. Lists go in `arena`. */
    bool (*set_options)(const struct arguments *arguments, struct arena *arena, tks_options *options, tks_error *error);
    /* Refuses a flag that only another kind of its traces takes. May be NULL. */
    bool (*check_flags)(const struct arguments *arguments, const tks_trace *trace, tks_error *error);
    const struct command *const *commands; /* its own, such as "kdebug kevents", up to a NULL; may be NULL */
};

extern const struct family_cli gpu_cli, apple_cli, npu_cli;

/* --help lists commands in the order in which they were registered. The list ends with a NULL. A command that can
 * read no family of this build is left out. */
void register_commands(const struct command *const *list);
/* Registers the commands of every family. */
void register_families(void);

/* NULL past the last. */
const struct command *command_at(size_t index);
/* Whether commands start with this word, as with "kdebug". */
bool is_command_group(const char *word);

/* NULL if it has none. */
const struct family_cli *cli_of(const struct trace_family *family);

/* Every command takes these. */
extern const struct flag common_flags[];

struct flag_group {
    const struct flag *flags;          /* may be NULL */
    const struct trace_family *family; /* whose flags they are; NULL for the command's own */
};

/* All flags of a command: its own, those of every command, then those of each family that it reads. Counting up, stop
 * at false. */
bool flag_group_at(const struct command *command, size_t index, struct flag_group *group);

#endif
