#include "cli/export_html.h"

#include "base/text.h"
#include "cli/viewer_flags.h"

const struct flag html_flags[] = {
    {"--baseline", FLAG_PATH, "PATH", "for html: an earlier trace to compare with; for several, the oldest first"},
    {"--with-source", FLAG_SWITCH, NULL, "for html: also carry the text of the source files that the trace names"},
    {"--source-root", FLAG_PATH, "DIR", "for --with-source: also read source files here; may be repeated"},
    {0},
};

bool check_html_flags(const struct arguments *arguments, bool is_html, tks_error *error)
{
    for (const struct flag *flag = html_flags; flag->name && !is_html; flag++)
        if (flag_text(arguments, flag->name))
            return fail(error, TKS_ERROR_ARGUMENT, "%s is only for --format html", flag->name);
    if (!is_html)
        return true;
    if (flag_text(arguments, "--from") || flag_text(arguments, "--to"))
        return fail(error, TKS_ERROR_ARGUMENT,
                    "--from and --to are not for html, whose page analyses the whole trace. Choose a part with "
                    "--dispatch or --run, or use --format perfetto");
    if (flag_text(arguments, "--stacks"))
        return fail(error, TKS_ERROR_ARGUMENT, "--stacks is only for --format folded; the page shows all stacks");
    if (flag_text(arguments, "--source-root") && !flag_text(arguments, "--with-source"))
        return fail(error, TKS_ERROR_ARGUMENT,
                    "--source-root needs --with-source, without which the page carries no source text");
    return true;
}

/* A family's flags say how to read the trace. The family itself carries those that name a path. */
static bool sort_reading_flags(const struct arguments *arguments, struct arena *arena, struct html_request *request)
{
    size_t count = arguments->flags.count;
    const char **words = (const char **)arena_alloc(arena, 2 * count * sizeof *words);
    const char **paths = (const char **)arena_alloc(arena, count * sizeof *paths);
    if (!words || !paths)
        return false;
    for (size_t i = 0; i < count; i++) {
        const struct given_flag *given = &arguments->flags.items[i];
        if (!given->family)
            continue;
        if (given->flag->type == FLAG_PATH) {
            paths[request->given_path_count++] = given->text;
            continue;
        }
        words[request->flag_word_count++] = given->flag->name;
        if (given->flag->type != FLAG_SWITCH)
            words[request->flag_word_count++] = given->text;
    }
    request->flag_words = words;
    request->given_paths = paths;
    return true;
}

bool export_html(tks_trace *trace, const struct arguments *arguments, const char *path, tks_error *error)
{
    struct arena arena = {0};
    struct html_request request = {.trace = trace,
                                   .path = operand(arguments, 0),
                                   .wants_sources = flag_text(arguments, "--with-source") != NULL,
                                   .output = path,
                                   .write = console_write,
                                   .on_note = console_note};
    bool ok = viewer_options_from_flags(arguments, &arena, &request.options, error);
    if (ok)
        ok = sort_reading_flags(arguments, &arena, &request) || fail_memory(error);
    if (ok)
        ok = html_export(&request, error);
    arena_free(&arena);
    return ok;
}
