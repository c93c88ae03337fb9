/* The rest of Tickscope splits paths at forward slashes only, and Windows takes those too. So on Windows the paths that
 * come in get them. The link wraps the two functions through which they come. */
#include "cli/parse.h"
#include "host.h"

/* NOLINTBEGIN(bugprone-reserved-identifier): the linker's --wrap gives these names */
__typeof__(tks_open) __real_tks_open, __wrap_tks_open;
__typeof__(parse_arguments) __real_parse_arguments, __wrap_parse_arguments;

static void use_forward_slashes(char *path)
{
    if (!host_is_windows())
        return;
    for (char *at = strchr(path, '\\'); at; at = strchr(at, '\\'))
        *at = '/';
}

tks_trace *__wrap_tks_open(const char *path, const tks_options *options, tks_error *error)
{
    char *copy = strdup(path);
    if (!copy) {
        fail_memory(error);
        return NULL;
    }
    use_forward_slashes(copy);
    tks_trace *trace = __real_tks_open(copy, options, error);
    free(copy);
    return trace;
}

/* The texts that it finds lie in `words`, which may be changed. */
bool __wrap_parse_arguments(const struct command *command, char **words, struct arguments *arguments)
{
    if (!__real_parse_arguments(command, words, arguments))
        return false;
    for (size_t i = 0; i < arguments->operands.count; i++)
        use_forward_slashes((char *)arguments->operands.items[i]);
    for (size_t i = 0; i < arguments->flags.count; i++)
        if (arguments->flags.items[i].flag->type == FLAG_PATH)
            use_forward_slashes((char *)arguments->flags.items[i].text);
    return true;
}
/* NOLINTEND(bugprone-reserved-identifier) */
