#include "cli/open_trace.h"

#include "api/families.h"
#include "cli/registry.h"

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
    for (size_t i = 0; i < family_count(); i++) {
        const struct family_cli *cli = cli_of(family_at(i));
        if (cli && !cli->set_options(arguments, arena, options, error))
            return false;
    }
    return true;
}

/* A flag of another family would be ignored, and the user would take the result for filtered. */
static bool check_flags_apply(const struct arguments *arguments, const tks_trace *trace, tks_error *error)
{
    for (size_t i = 0; i < arguments->flags.count; i++) {
        const struct given_flag *given = &arguments->flags.items[i];
        if (given->family && given->family != trace->family)
            return fail(error, TKS_ERROR_ARGUMENT, "%s is for %s, and this is not one", given->flag->name,
                        given->family->title);
    }
    const struct family_cli *cli = cli_of(trace->family);
    return !cli || !cli->check_flags || cli->check_flags(arguments, trace, error);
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

enum exit_status with_trace(const struct arguments *arguments, use_trace_fn *use)
{
    tks_error error;
    tks_trace *trace = open_operand(arguments, 0, &error);
    bool ok = trace && use(trace, arguments, &error);
    tks_close(trace);
    return ok ? EXIT_DONE : console_error(arguments->command, &error);
}
