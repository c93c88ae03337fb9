#include "cli/open_trace.h"

enum { MAX_THREADS = 1024 };

bool options_from_flags(const struct arguments *arguments, struct arena *arena, tks_options *options, tks_error *error)
{
    uint64_t threads = flag_number(arguments, "--threads", 0);
    if (threads == 0 && flag_text(arguments, "--threads"))
        return fail(error, TKS_ERROR_ARGUMENT, "--threads takes 1 or more");
    *options = (tks_options){.size = sizeof *options,
                             .threads = (unsigned)MIN(threads, MAX_THREADS),
                             .on_warning = console_warning,
                             .on_progress = console_progress};
    for (const struct cli_kind *const *kind = cli_kinds; *kind; kind++)
        if (!(*kind)->set_options(arguments, arena, options, error))
            return false;
    return true;
}

/* A flag of another kind of trace would be ignored, and the user would take the result for filtered. */
static bool check_flags_apply(const struct arguments *arguments, const tks_trace *trace, tks_error *error)
{
    for (size_t i = 0; i < arguments->flags.count; i++) {
        const struct given_flag *given = &arguments->flags.items[i];
        if (given->kind && given->kind != cli_kind_of(trace))
            return fail(error, TKS_ERROR_ARGUMENT, "%s is for %s, and this is not one", given->flag->name,
                        given->kind->title);
    }
    return true;
}

tks_trace *open_operand(const struct arguments *arguments, size_t index, tks_error *error)
{
    struct arena arena = {0};
    tks_options options;
    tks_trace *trace = options_from_flags(arguments, &arena, &options, error)
                           ? tks_open(operand(arguments, index), &options, error)
                           : NULL;
    arena_free(&arena);
    if (!trace || check_flags_apply(arguments, trace, error))
        return trace;
    tks_close(trace);
    return NULL;
}

enum exit_status with_trace(const struct arguments *arguments, print_fn *use)
{
    tks_error error;
    tks_trace *trace = open_operand(arguments, 0, &error);
    bool ok = trace && use(trace, arguments, &error) == TKS_OK;
    tks_close(trace);
    return ok ? EXIT_DONE : console_error(arguments->command, &error);
}
