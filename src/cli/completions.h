/* What the completion scripts of all shells share. */
#ifndef CLI_COMPLETIONS_H
#define CLI_COMPLETIONS_H

#include "cli/registry.h"

void write_bash_completions(struct out *out);
void write_zsh_completions(struct out *out);
void write_fish_completions(struct out *out);

/* Walks a command's flags, from a zeroed cursor. */
struct flag_cursor {
    size_t next_group;
    const struct flag *flag;
};
bool next_flag(const struct command *command, struct flag_cursor *cursor);

/* Walks what may follow `group`, or the program's name if that is "". Zero all but `group`. */
struct name_cursor {
    const char *group;
    size_t next_command;
    char name[64], summary[160];
};
bool next_name(struct name_cursor *cursor);
/* Calls `write` with "", then with each word that starts several commands. */
void for_each_group(struct out *out, void (*write)(struct out *out, const char *group));

/* What a flag or an operand takes. With neither files nor choices it is free text. */
struct values {
    bool files;
    char choices[512]; /* spaces separate them */
};
struct values flag_values(const struct flag *flag);
struct values operand_values(const char *name);

/* Writes `text` with a backslash before each letter of `special`, and `apostrophe` in place of each of those. */
void write_escaped(struct out *out, const char *text, const char *special, const char *apostrophe);

#endif
