/* Apple traces as a family. */
#include "apple/events/pass.h"
#include "apple/events/trace.h"
#include "apple/export/export.h"
#include "apple/file/locate.h"
#include "apple/report/reports.h"
#include "apple/view/load.h"
#include "family/viewer.h"

static void close_trace(void *state)
{
    struct kdebug_trace *opened = state;
    if (opened)
        arena_free(&opened->arena);
    free(opened);
}

/* Keeps what a later pass needs. False when memory runs out. */
static bool remember(struct kdebug_trace *opened, const char *path, const char *file, const tks_options *options)
{
    opened->location.path = arena_string(&opened->arena, path);
    opened->file = arena_string(&opened->arena, file);
    opened->options = (tks_kdebug_options){.user = options->user,
                                           .on_warning = options->on_warning,
                                           .on_progress = options->on_progress,
                                           .timebase_numerator = options->timebase_numerator,
                                           .timebase_denominator = options->timebase_denominator};
    if (options->codes)
        opened->options.codes = arena_string(&opened->arena, options->codes);
    return opened->location.path && opened->file && (opened->options.codes || !options->codes);
}

static void *open_trace(const char *path, const tks_options *options, tks_error *error)
{
    tks_kdebug *pass =
        kdebug_pass_open((struct kdebug_location){.path = path}, &(tks_kdebug_options){.codes = options->codes}, error);
    if (!pass)
        return NULL;
    struct kdebug_trace *opened = calloc(1, sizeof *opened);
    bool ok = opened && remember(opened, path, pass->source.name, options);
    tks_kdebug_close(pass);
    if (ok)
        return opened;
    close_trace(opened);
    fail_memory(error);
    return NULL;
}

static void list_files(const void *state, void (*visit)(void *user, const char *path), void *user)
{
    const struct kdebug_trace *opened = state;
    visit(user, opened->file);
    visit(user, opened->options.codes);
}

static bool load(void *state, size_t view, struct model *model, tks_error *error)
{
    (void)view;
    const struct kdebug_trace *opened = state;
    tks_kdebug *pass = kdebug_pass_open(opened->location, &opened->options, error);
    return pass && kdebug_load(pass, model, error);
}

static const struct family_viewer viewer = {.load = load};

const struct trace_family apple_family = {
    .kind = TKS_TRACE_KDEBUG,
    .name = "kdebug",
    .title = "Apple traces",
    .inputs_help = "  PATH is a .ktrace, .atrc or tailspin file, a raw kdebug dump (also as .gz or .zst), or an\n"
                   "  Instruments .trace folder.\n",
    .tables_help = "  TABLE is one of:\n"
                   "    events       each record, in the file's order\n"
                   "    timeline     each time that a thread ran on a CPU\n"
                   "    chunks       each chunk of the file\n"
                   "    ranges       CPU Trace's instruction ranges (this and the next two rest on reverse\n"
                   "                 engineering, and have not been run on a real capture)\n"
                   "    unitmarks    CPU Trace's time marks\n"
                   "    calls        CPU Trace's calls in time, in the order in which they end\n",
    .expected = "an Apple kdebug trace (.ktrace, .atrc, .tailspin, a raw dump or an Instruments .trace folder)",
    .recognises = kdebug_recognises,
    .holds_renamed = kdebug_holds_renamed,
    .open = open_trace,
    .close = close_trace,
    .list_files = list_files,
    .dump = apple_dump,
    .walk_timeline = apple_walk_timeline,
    .walk_tables = apple_walk_tables,
    .walk_stacks = apple_walk_stacks,
    .has_choice_of_stacks = true,
    .reports = &apple_reports,
    .viewer = &viewer,
};
