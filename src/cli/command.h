/* Commands and their flags, as the tables that parsing, --help, the man page and the completions all use. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "base/arena.h"
#include "family/family.h"
#include "tickscope/tickscope.h"

enum exit_status { EXIT_DONE = 0, EXIT_FAILED = 1, EXIT_USAGE = 2 };

enum flag_type {
    FLAG_SWITCH,
    FLAG_TEXT,
    FLAG_PATH, /* text that a shell completes with file names */
    FLAG_NUMBER,
    FLAG_CHOICE, /* one of the words of `value`, which '|' separates; the first is the default */
};

struct flag {
    const char *name; /* with its dashes; "-o|--output" has two spellings, and is asked for by all of that */
    enum flag_type type;
    const char *value;
    const char *help;
};

enum { MAX_OPERANDS = 3, MAX_FLAG_GROUPS = 4 };

struct given_flag {
    const struct flag *flag;
    const struct trace_family *family; /* whose flag it is; NULL for the command's own */
    const char *text;
    uint64_t number; /* for a choice, its place in the list */
};

struct arguments {
    const struct command *command;
    ARRAY(const char *) operands;
    ARRAY(struct given_flag) flags; /* in the order given */
    bool wants_help;                /* nothing else was checked then */
    bool out_of_memory;
};

struct command {
    const char *name;                   /* one word or two */
    const char *operands[MAX_OPERANDS]; /* their names. The last may be "[OPTIONAL]", "REPEATED..." or "[BOTH...]" */
    const char *summary;
    const char *details;                       /* whole lines, or NULL */
    const struct flag *flags[MAX_FLAG_GROUPS]; /* each group ends with a flag without a name */
    /* Whether it reads the traces of a family, and so also takes that family's flags. NULL if it opens no trace. */
    bool (*reads)(const struct trace_family *family);
    const char *examples;
    /* Fills in the texts that depend on what was built in. May be NULL. */
    void (*prepare)(void);
    enum exit_status (*run)(const struct arguments *arguments);
};

extern const struct command view_command, info_command, stats_command, dump_command, export_command, explain_command,
    diff_command, serve_command, mcp_command;

bool reads_any_family(const struct trace_family *family);

/* Whether the first word of its name is `word`. */
bool command_starts_with(const struct command *command, const char *word);

/* Walks words that '|' separates: `for (struct word word = {.rest = list}; next_word(&word);)`. */
struct word {
    const char *rest, *text;
    int length;
};
bool next_word(struct word *word);

bool is_repeated(const char *operand_name);

/* The last value given for a flag; NULL, or `otherwise`, if there is none. */
const char *flag_text(const struct arguments *arguments, const char *name);
uint64_t flag_number(const struct arguments *arguments, const char *name, uint64_t otherwise);

/* All values of a flag that may be repeated. NULL when memory runs out. */
const char **flag_texts(const struct arguments *arguments, const char *name, struct arena *arena, size_t *count);
uint64_t *flag_numbers(const struct arguments *arguments, const char *name, struct arena *arena, size_t *count);

/* NULL if it was not given. */
static inline const char *operand(const struct arguments *arguments, size_t index)
{
    return index < arguments->operands.count ? arguments->operands.items[index] : NULL;
}

/* Prints the problem and where to find help. */
PRINTF_LIKE(2) enum exit_status usage_error(const struct command *command, const char *format, ...);

#endif
