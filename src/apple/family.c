/* The public face of the kdebug reader. */
#include "family/family.h"
#include "apple/events/pass.h"
#include "apple/events/render.h"
#include "apple/file/locate.h"
#include "apple/view/load.h"

/* A tks_trace only remembers how to start a pass. */
struct opened {
    struct arena arena;
    const char *path, *file; /* they differ for a folder */
    tks_kdebug_options options;
};

static void close_trace(void *state)
{
    struct opened *opened = state;
    if (opened)
        arena_free(&opened->arena);
    free(opened);
}

static void *open_trace(const char *path, const tks_options *options, tks_error *error)
{
    tks_kdebug *pass = kdebug_pass_open(path, NULL, NULL, &(tks_kdebug_options){.codes = options->codes}, error);
    if (!pass)
        return NULL;
    struct opened *opened = calloc(1, sizeof *opened);
    if (opened)
        opened->file = arena_string(&opened->arena, pass->source.name);
    tks_kdebug_close(pass);
    if (!opened || !opened->file || !(opened->path = arena_string(&opened->arena, path)) ||
        (options->codes && !(opened->options.codes = arena_string(&opened->arena, options->codes)))) {
        close_trace(opened);
        fail_memory(error);
        return NULL;
    }
    opened->options.user = options->user;
    opened->options.on_warning = options->on_warning;
    opened->options.on_progress = options->on_progress;
    return opened;
}

static void list_files(const void *state, void (*visit)(void *user, const char *path), void *user)
{
    const struct opened *opened = state;
    visit(user, opened->file);
    visit(user, opened->options.codes);
}

static bool load(void *state, size_t view, struct model *model, tks_error *error)
{
    (void)view;
    const struct opened *opened = state;
    tks_kdebug *pass = kdebug_pass_open(opened->path, NULL, NULL, &opened->options, error);
    return pass && kdebug_load(pass, model, error);
}

const struct trace_reader kdebug_trace_reader = {
    .kind = TKS_TRACE_KDEBUG,
    .expected = "an Apple kdebug trace (.ktrace, .atrc, .tailspin, a raw dump or an Instruments .trace folder)",
    .recognises = kdebug_recognises,
    .holds_renamed = kdebug_holds_renamed,
    .open = open_trace,
    .close = close_trace,
    .list_files = list_files,
    .load = load,
};

tks_kdebug *tks_kdebug_open(const char *path, const tks_kdebug_options *given, tks_error *error)
{
    tks_kdebug_options options;
    bool ok = copy_sized(&options, sizeof options, given, error) &&
              (path || fail(error, TKS_ERROR_ARGUMENT, "no path was given"));
    return ok ? kdebug_pass_open(path, NULL, NULL, &options, error) : NULL;
}

tks_kdebug *tks_kdebug_open_stream(tks_read_fn *read, void *user, const tks_kdebug_options *given, tks_error *error)
{
    tks_kdebug_options options;
    bool ok = copy_sized(&options, sizeof options, given, error) &&
              (read || fail(error, TKS_ERROR_ARGUMENT, "no read function was given"));
    return ok ? kdebug_pass_open("input", read, user, &options, error) : NULL;
}

tks_kdebug *tks_kdebug_open_trace(const tks_trace *trace, const tks_kdebug_options *given, tks_error *error)
{
    tks_kdebug_options options;
    if (!trace_require_kind(trace, TKS_TRACE_KDEBUG, error) || !copy_sized(&options, sizeof options, given, error))
        return NULL;
    const struct opened *opened = trace->state;
    options.codes = options.codes ? options.codes : opened->options.codes;
    if (!options.on_warning && !options.on_progress) {
        options.user = opened->options.user;
        options.on_warning = opened->options.on_warning;
        options.on_progress = opened->options.on_progress;
    }
    return kdebug_pass_open(opened->path, NULL, NULL, &options, error);
}

tks_status tks_kdebug_next_records(tks_kdebug *pass, const tks_kdebug_record **records, size_t *count, tks_error *error)
{
    while (kdebug_next_selected(pass) && pass->count == 0)
        continue;
    *records = pass->records;
    *count = pass->next = pass->count;
    return *count > 0 ? TKS_OK : report(&pass->source.error, error);
}

tks_status tks_kdebug_next_event(tks_kdebug *pass, const tks_kdebug_event **result, tks_error *error)
{
    pass->decoder.tracks_images = true;
    const struct kdebug_event *event = kdebug_next_event(pass);
    char *text = event ? put_begin(&pass->text, KDEBUG_MAX_TEXT) : NULL;
    *result = text ? &pass->event : NULL;
    if (event && !text)
        kdebug_fail_memory(&pass->source);
    if (!text)
        return report(&pass->source.error, error);
    *put_event(text, &pass->decoder, event) = '\0';
    bool has_stack = kdebug_resolve_stack(&pass->decoder, event);
    pass->event = (tks_kdebug_event){.first = &event->pair->first,
                                     .last = event->last,
                                     .text = text,
                                     .has_stack = has_stack,
                                     .frames = pass->decoder.frames.items,
                                     .frame_count = pass->decoder.frames.count};
    return TKS_OK;
}

tks_status tks_kdebug_next_log(tks_kdebug *pass, const tks_kdebug_log **log, tks_error *error)
{
    kdebug_logs_read(pass);
    *log = kdebug_logs_next(pass);
    return *log ? TKS_OK : report(&pass->source.error, error);
}

const char *tks_kdebug_event_name(const tks_kdebug *pass, uint32_t debugid)
{
    return kdebug_name_of(&pass->codes, debugid);
}

const char *tks_kdebug_process_of(const tks_kdebug *pass, uint64_t tid, int32_t *pid)
{
    const struct kdebug_process *process = kdebug_process_of(&pass->threads, tid);
    if (pid)
        *pid = kdebug_pid(process);
    return process ? process->name : NULL;
}

bool tks_kdebug_nanoseconds(const tks_kdebug *pass, uint64_t ticks, uint64_t *nanoseconds)
{
    *nanoseconds = pass->clock.has_timebase ? kdebug_nanoseconds(&pass->clock, ticks) : 0;
    return pass->clock.has_timebase;
}

bool tks_kdebug_wall_time(const tks_kdebug *pass, uint64_t timestamp, int64_t *microseconds)
{
    bool is_known = pass->clock.has_timebase && pass->clock.has_wall_time;
    *microseconds = is_known ? kdebug_wall_microseconds(&pass->clock, timestamp) : 0;
    return is_known;
}
