/* What each kind of trace adds to the command line. */
#ifndef CLI_KINDS_H
#define CLI_KINDS_H

#include "cli/command.h"

typedef tks_status print_fn(tks_trace *trace, const struct arguments *arguments, tks_error *error);

struct cli_kind {
    tks_trace_kind kind;
    const char *title;        /* of its flags in --help */
    const char *inputs;       /* for --help: what PATH can be, as whole lines */
    const char *tables;       /* for --help: those of `dump`, as whole lines */
    const struct flag *flags; /* of every command that reads it */
    /* Sets its fields of `options` from those flags. Lists go in `arena`. */
    bool (*set_options)(const struct arguments *arguments, struct arena *arena, tks_options *options, tks_error *error);
    /* The same for what only an export needs; may be NULL. */
    bool (*set_export_options)(const struct arguments *arguments, tks_export_options *options, tks_error *error);
    print_fn *info, *stats;
    const struct command *const *commands; /* its own, such as "kdebug kevents", up to a NULL; may be NULL */
};

extern const struct cli_kind gpu_cli, kdebug_cli, aie_cli;

/* Those of this build, up to a NULL. */
extern const struct cli_kind *const cli_kinds[];

const struct cli_kind *cli_kind_of(const tks_trace *trace);

#endif
