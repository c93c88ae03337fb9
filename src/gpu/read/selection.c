#include "gpu/read/selection.h"

#include "base/out.h"
#include "base/text.h"
#include "gpu/read/decoded.h"
#include "os/regex_syntax.h"
#include "text/demangle.h"

#include <inttypes.h>
#include <regex.h>
#include <stdio.h>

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

static void add_number_choice(struct choices *choices, uint64_t number)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    add_choice(choices, text);
}

static bool fail_no_process(const att_ranks *ranks, const char *wanted, tks_error *error)
{
    struct choices choices = {0};
    for (size_t i = 0; i < ranks->count; i++)
        add_choice(&choices, ranks->items[i].full_process[0] ? ranks->items[i].full_process : "\"\" (no name)");
    fail(error, TKS_ERROR_INPUT, "there is no process \"%s\". The processes are: %s", wanted, choices_text(&choices));
    choices_free(&choices);
    return false;
}

/* Clears the marks of the captures of other processes. */
static bool mark_processes(const struct att_reader *reader, const tks_options *options, bool *keep, tks_error *error)
{
    if (options->process_count == 0)
        return true;
    bool *is_picked = calloc(reader->ranks.count, sizeof *is_picked);
    if (!is_picked)
        return fail_memory(error);
    bool ok = true;
    for (size_t i = 0; ok && i < options->process_count; i++)
        ok = att_pick_process(&reader->ranks, options->processes[i], is_picked) ||
             fail_no_process(&reader->ranks, options->processes[i], error);
    for (size_t i = 0; i < reader->inventory.captures.count; i++)
        keep[i] &= is_picked[reader->inventory.captures.items[i].info.rank];
    free(is_picked);
    return ok;
}

/* A pick by numbers, of which a capture has one, or with engines several. */
struct number_pick {
    const char *noun, *plural;
    const uint64_t *wanted;
    size_t wanted_count;
    /* False past the capture's last number. */
    bool (*number_at)(const struct att_capture *capture, size_t index, uint64_t *number);
};

static bool agent_at(const struct att_capture *capture, size_t index, uint64_t *number)
{
    *number = capture->info.agent;
    return index == 0;
}

static bool dispatch_at(const struct att_capture *capture, size_t index, uint64_t *number)
{
    *number = capture->info.number;
    return index == 0;
}

static bool engine_at(const struct att_capture *capture, size_t index, uint64_t *number)
{
    if (index >= capture->engines.count)
        return false;
    *number = capture->engines.items[index].number;
    return true;
}

static bool has_number(const struct att_capture *capture, const struct number_pick *pick, uint64_t wanted)
{
    uint64_t number;
    for (size_t i = 0; pick->number_at(capture, i, &number); i++)
        if (number == wanted)
            return true;
    return false;
}

static bool fail_no_number(const struct att_inventory *inventory, const struct number_pick *pick, uint64_t wanted,
                           const bool *keep, bool is_narrowed, tks_error *error)
{
    struct choices choices = {0};
    uint64_t number;
    for (size_t i = 0; i < inventory->captures.count; i++) {
        is_narrowed |= !keep[i];
        for (size_t k = 0; keep[i] && pick->number_at(&inventory->captures.items[i], k, &number); k++)
            add_number_choice(&choices, number);
    }
    fail(error, TKS_ERROR_INPUT, "there is no %s %" PRIu64 "%s. The %s are: %s", pick->noun, wanted,
         is_narrowed ? " among those picked" : "", pick->plural, choices_text(&choices));
    choices_free(&choices);
    return false;
}

/* Clears the marks of the captures that have none of the numbers. `is_narrowed` says that others are gone already. */
static bool mark_numbers(const struct att_inventory *inventory, struct number_pick pick, bool is_narrowed, bool *keep,
                         tks_error *error)
{
    for (size_t k = 0; k < pick.wanted_count; k++) {
        bool is_found = false;
        for (size_t i = 0; !is_found && i < inventory->captures.count; i++)
            is_found = keep[i] && has_number(&inventory->captures.items[i], &pick, pick.wanted[k]);
        if (!is_found)
            return fail_no_number(inventory, &pick, pick.wanted[k], keep, is_narrowed, error);
    }
    for (size_t i = 0; i < inventory->captures.count; i++) {
        bool is_wanted = pick.wanted_count == 0;
        for (size_t k = 0; !is_wanted && k < pick.wanted_count; k++)
            is_wanted = has_number(&inventory->captures.items[i], &pick, pick.wanted[k]);
        keep[i] &= is_wanted;
    }
    return true;
}

static void mark_all(const struct att_inventory *inventory, bool *keep)
{
    for (size_t i = 0; i < inventory->captures.count; i++)
        keep[i] = true;
}

bool att_mark_by_names(const struct att_reader *reader, const tks_options *options, bool *keep, tks_error *error)
{
    const struct att_inventory *inventory = &reader->inventory;
    const struct number_pick agents = {"agent", "agents", options->agents, options->agent_count, agent_at};
    const struct number_pick dispatches = {"dispatch", "dispatches", options->dispatches, options->dispatch_count,
                                           dispatch_at};
    mark_all(inventory, keep);
    if (!mark_processes(reader, options, keep, error))
        return false;
    if (!mark_numbers(inventory, agents, false, keep, error))
        return false;
    return mark_numbers(inventory, dispatches, false, keep, error);
}

static bool wants_engine(const tks_options *options, unsigned number)
{
    for (size_t i = 0; i < options->engine_count; i++)
        if (options->engines[i] == number)
            return true;
    return options->engine_count == 0;
}

static void drop_other_engines(struct att_capture *capture, const tks_options *options)
{
    size_t kept = 0;
    for (size_t i = 0; i < capture->engines.count; i++) {
        const struct att_engine *engine = &capture->engines.items[i];
        if (wants_engine(options, engine->number)) {
            capture->engines.items[kept++] = *engine;
            continue;
        }
        capture->has_unpicked_engines = true;
        for (size_t k = 0; k < engine->file_count; k++)
            capture->info.bytes -= engine->files[k].size;
    }
    capture->info.engine_count = capture->engines.count = kept;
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
    int problem = regcomp(&filter.pattern, pattern, REGEX_SYNTAX | REG_NOSUB);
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
        bool needs_index = capture->info.form == TKS_GPU_DECODED && !capture->decoded;
        if (needs_index && !att_decoded_index(capture, &inventory->arena))
            return fail_memory(error);
        capture->info.engine_count = capture->engines.count;
    }
    return true;
}

/* The picks that need only the names of files come first, so that nothing else is read. */
static bool select_in_order(struct att_reader *reader, const tks_options *options, bool *keep, tks_error *error)
{
    struct att_inventory *inventory = &reader->inventory;
    const size_t all = inventory->captures.count;
    const struct number_pick engines = {"engine", "engines", options->engines, options->engine_count, engine_at};
    if (!att_mark_by_names(reader, options, keep, error))
        return false;
    keep_captures(inventory, keep);
    if (!index_captures(inventory, error))
        return false;
    mark_all(inventory, keep);
    if (!mark_numbers(inventory, engines, inventory->captures.count < all, keep, error))
        return false;
    keep_captures(inventory, keep);
    for (size_t i = 0; i < inventory->captures.count; i++)
        drop_other_engines(&inventory->captures.items[i], options);
    return !options->kernel || select_by_kernel(reader, options->kernel, keep, error);
}

bool att_select_captures(struct att_reader *reader, const tks_options *options, tks_error *error)
{
    size_t pick_count = options->process_count + options->agent_count + options->dispatch_count + options->engine_count;
    reader->is_picked_from = pick_count > 0 || options->kernel;
    bool *keep = calloc(reader->inventory.captures.count, sizeof *keep);
    if (!keep)
        return fail_memory(error);
    bool ok = select_in_order(reader, options, keep, error);
    free(keep);
    return ok;
}
