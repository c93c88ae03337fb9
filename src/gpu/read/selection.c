#include "gpu/read/selection.h"

#include "base/out.h"
#include "base/text.h"
#include "gpu/read/decoded.h"
#include "text/demangle.h"

#include <inttypes.h>
#include <regex.h>

enum { MAX_NAMED_CHOICES = 12 };

/* Keeps the captures that are marked, in their order. */
static void keep_captures(struct att_inventory *inventory, const bool *keep)
{
    size_t kept = 0;
    for (size_t i = 0; i < inventory->captures.count; i++) {
        struct att_capture *capture = &inventory->captures.items[i];
        if (!keep[i]) {
            att_capture_free(capture);
            continue;
        }
        capture->info.index = kept;
        inventory->captures.items[kept++] = *capture;
    }
    inventory->captures.count = kept;
}

/* A list of what there is, for the message that nothing matched. */
struct choices {
    struct out text;
    struct map seen;
};

static void add_choice(struct choices *choices, const char *choice)
{
    struct map_entry *entry = map_put(&choices->seen, choice, strlen(choice));
    if (!entry || entry->value)
        return;
    entry->value = choices;
    if (choices->seen.count <= MAX_NAMED_CHOICES)
        out_format(&choices->text, "%s%.70s", choices->seen.count > 1 ? ", " : "", choice);
    else if (choices->seen.count == MAX_NAMED_CHOICES + 1)
        out_text(&choices->text, " and more");
}

static const char *choices_text(struct choices *choices)
{
    const char *text = out_string(&choices->text);
    return text && text[0] ? text : "none";
}

static void choices_free(struct choices *choices)
{
    out_free(&choices->text);
    map_free(&choices->seen);
}

static bool select_by_number(struct att_inventory *inventory, const tks_options *options, bool *keep, tks_error *error)
{
    struct choices choices = {0};
    for (size_t i = 0; i < inventory->captures.count; i++) {
        const char *number = arena_format(&choices.seen.keys, "%" PRIu64, inventory->captures.items[i].info.number);
        add_choice(&choices, number ? number : "");
        keep[i] = options->dispatch_count == 0;
    }
    bool ok = true;
    for (size_t wanted = 0; ok && wanted < options->dispatch_count; wanted++) {
        ok = false;
        for (size_t i = 0; i < inventory->captures.count; i++)
            if (inventory->captures.items[i].info.number == options->dispatches[wanted])
                ok = keep[i] = true;
        if (!ok)
            fail(error, TKS_ERROR_INPUT, "there is no dispatch %" PRIu64 ". The dispatches are: %s",
                 options->dispatches[wanted], choices_text(&choices));
    }
    choices_free(&choices);
    if (ok)
        keep_captures(inventory, keep);
    return ok;
}

struct kernel_filter {
    const char *text;
    char *demangled; /* NULL unless the text is a mangled name */
    regex_t pattern;
    bool has_pattern;
    bool *keep;
    struct choices choices;
    struct warnings *warnings;
};

/* People also paste names, whose brackets and stars are not meant as a pattern. */
static bool matches_kernel(const struct kernel_filter *filter, const char *name)
{
    if (filter->has_pattern && regexec(&filter->pattern, name, 0, NULL, 0) == 0)
        return true;
    return strstr(name, filter->text) || (filter->demangled && text_equal(name, filter->demangled));
}

static bool match_kernels(void *user, const tks_gpu_summary *summary)
{
    struct kernel_filter *filter = user;
    bool matches = false, has_nameless = false;
    for (size_t i = 0; i < summary->kernel_count; i++) {
        matches |= matches_kernel(filter, summary->kernels[i]);
        has_nameless |= text_starts(summary->kernels[i], "0x");
        add_choice(&filter->choices, summary->kernels[i]);
    }
    filter->keep[summary->dispatch->index] = matches;
    /* These may have run the kernel, so they do not go without a word. */
    for (size_t i = 0; !summary->usable && i < summary->warning_count; i++)
        warn(filter->warnings, summary->warnings[i]->code, "%s", summary->warnings[i]->message);
    if (!matches && has_nameless)
        warn(filter->warnings, "NO_CODE",
             "dispatch %" PRIu64 " in %s is left out: without its code object, its kernel has no name to match",
             summary->dispatch->number, summary->dispatch->path);
    return true;
}

/* Only a stream itself says which kernels ran, so this reads them all. */
static bool select_by_kernel(struct att_reader *reader, const char *pattern, bool *keep, tks_error *error)
{
    struct kernel_filter filter = {
        .text = pattern, .demangled = demangle(pattern), .keep = keep, .warnings = &reader->inventory.warnings};
    char reason[200];
    int problem = regcomp(&filter.pattern, pattern, REG_EXTENDED | REG_NOSUB);
    regerror(problem, &filter.pattern, reason, sizeof reason);
    filter.has_pattern = problem == 0;
    tks_gpu_visitor visitor = {.user = &filter, .end_dispatch = match_kernels};
    bool ok = att_reader_read(reader, &visitor, true, error);
    if (ok)
        keep_captures(&reader->inventory, keep);
    if (ok && reader->inventory.captures.count == 0)
        ok = filter.has_pattern ? fail(error, TKS_ERROR_INPUT, "no kernel matches \"%s\". The kernels are: %s", pattern,
                                       choices_text(&filter.choices))
                                : fail(error, TKS_ERROR_ARGUMENT,
                                       "the kernel pattern \"%s\" is no regular expression: %s", pattern, reason);
    if (filter.has_pattern)
        regfree(&filter.pattern);
    free(filter.demangled);
    choices_free(&filter.choices);
    return ok;
}

static bool index_captures(struct att_inventory *inventory, tks_error *error)
{
    for (size_t i = 0; i < inventory->captures.count; i++) {
        struct att_capture *capture = &inventory->captures.items[i];
        if (capture->info.form == TKS_GPU_DECODED && !att_decoded_index(capture, &inventory->arena))
            return fail_memory(error);
        capture->info.engine_count = capture->engines.count;
    }
    return true;
}

bool att_select_captures(struct att_reader *reader, const tks_options *options, tks_error *error)
{
    bool *keep = calloc(reader->inventory.captures.count, sizeof *keep);
    if (!keep)
        return fail_memory(error);
    bool ok = select_by_number(&reader->inventory, options, keep, error) && index_captures(&reader->inventory, error);
    if (ok && options->kernel)
        ok = select_by_kernel(reader, options->kernel, keep, error);
    free(keep);
    return ok;
}
