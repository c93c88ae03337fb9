#include "cli/viewer_flags.h"

#include "os/folder.h"

#include <stdio.h>

const struct flag viewer_flags[] = {
    {"--source-root", FLAG_PATH, "DIR", "let the source pane read files here; may be repeated"},
    {"--max-events", FLAG_NUMBER, "N",
     "load at most N instructions or events (default: a whole thread trace; 50 million of others)"},
    {0},
};

/* The trace itself has lost nothing, so --strict does not count this. */
static void warn_of_ignored_baseline(const char *reason)
{
    char message[sizeof(tks_error) + 32];
    snprintf(message, sizeof message, "--baseline is ignored: %s", reason);
    console_uncounted_warning(message);
}

bool viewer_options_from_flags(const struct arguments *arguments, struct arena *arena, struct query_options *options,
                               tks_error *error)
{
    *options = (struct query_options){.item_limit = flag_number(arguments, "--max-events", 0),
                                      .on_ignored_baseline = warn_of_ignored_baseline};
    options->source_roots = flag_texts(arguments, "--source-root", arena, &options->source_root_count);
    options->baselines = flag_texts(arguments, "--baseline", arena, &options->baseline_count);
    if (!options->source_roots || !options->baselines)
        return fail_memory(error);
    for (size_t i = 0; i < options->source_root_count; i++)
        if (!path_is_folder(options->source_roots[i]))
            return fail(error, TKS_ERROR_IO, "the source root %s is not a folder", options->source_roots[i]);
    return options_from_flags(arguments, arena, &options->trace, error);
}
