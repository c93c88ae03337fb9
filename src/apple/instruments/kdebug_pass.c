#include "apple/instruments/kdebug_pass.h"

#include "apple/instruments/kdebug_stream.h"
#include "apple/instruments/names.h"

/* What lies behind the pass. */
struct supply {
    struct kdebug_stream stream;
    tks_kdebug *pass; /* NULL while it is being opened */
    bool owns_recording;
    struct bundle own_bundle;
};

struct recording_options recording_options_of(const tks_kdebug_options *options)
{
    return (struct recording_options){options->run,  options->symbols,    options->symbol_count,
                                      options->user, options->on_warning, options->on_progress};
}

static void free_supply(void *user)
{
    struct supply *supply = user;
    kdebug_stream_free(&supply->stream);
    if (supply->owns_recording)
        recording_close(supply->stream.recording);
    bundle_free(&supply->own_bundle);
    free(supply);
}

/* A row may be the first to name its thread. */
static bool copy_threads(tks_kdebug *pass, const struct recording *recording)
{
    const struct id_map *all = &recording->threads.threads;
    for (size_t i = 0; i < all->capacity; i++) {
        const struct kdebug_thread *known = all->entries[i].value;
        if (!known || !known->process || kdebug_process_of(&pass->threads, known->tid))
            continue;
        if (!kdebug_thread_join(&pass->threads, known->tid, known->process->pid))
            return false;
        struct kdebug_thread *thread = kdebug_thread(&pass->threads, known->tid);
        if (!thread->process->name[0] && !kdebug_process_rename(&pass->threads, thread->process, known->process->name))
            return false;
        if (known->name && !kdebug_thread_rename(&pass->threads, thread, known->name))
            return false;
    }
    return true;
}

static ptrdiff_t read_supply(void *user, void *bytes, size_t capacity)
{
    struct supply *supply = user;
    const struct recording *recording = supply->stream.recording;
    size_t thread_count = recording->threads.threads.count;
    supply->stream.has_samples = supply->pass && supply->pass->wants_stacks;
    size_t size = kdebug_stream_read(&supply->stream, bytes, capacity);
    if (!supply->pass)
        return kdebug_ok(&recording->source) ? (ptrdiff_t)size : -1;
    struct kdebug_source *source = &supply->pass->source;
    if (!kdebug_ok(&recording->source) && kdebug_ok(source))
        source->error = recording->source.error;
    if (recording->threads.threads.count > thread_count && !copy_threads(supply->pass, recording))
        kdebug_fail_memory(source);
    return kdebug_ok(source) ? (ptrdiff_t)size : -1;
}

static bool copy_strings(tks_kdebug *pass, struct recording *recording)
{
    struct id_map texts = {0};
    recording_read_kdebug_strings(recording, &texts);
    bool ok = true;
    for (size_t i = 0; ok && i < texts.capacity; i++)
        if (texts.entries[i].value)
            ok = kdebug_strings_set(&pass->decoder.strings, texts.entries[i].key, texts.entries[i].value);
    id_map_free(&texts);
    return ok;
}

/* Takes over the supply. */
static tks_kdebug *open_pass(struct supply *supply, const tks_kdebug_options *given, tks_error *error)
{
    struct recording *recording = supply->stream.recording;
    /* The recording has the run and the symbols, and tells of its own progress. */
    tks_kdebug_options options = *given;
    options.on_progress = NULL;
    options.run = 0;
    options.symbol_count = 0;
    const struct kdebug_location location = {.read = read_supply, .read_user = supply, .name = recording->source.name};
    tks_kdebug *pass = supply->pass = kdebug_pass_open(location, &options, error);
    if (!pass) {
        error_hand_over(&recording->source.error, kdebug_ok(&recording->source) ? NULL : error);
        free_supply(supply);
        return NULL;
    }
    pass->tables = supply;
    pass->free_tables = free_supply;
    bool has_memory = copy_strings(pass, recording) && copy_threads(pass, recording);
    if (has_memory && kdebug_ok(&recording->source))
        return pass;
    kdebug_fail_memory(&recording->source);
    error_hand_over(&recording->source.error, error);
    tks_kdebug_close(pass);
    return NULL;
}

tks_kdebug *kdebug_pass_of_recording(struct recording *recording, const tks_kdebug_options *options, tks_error *error)
{
    struct supply *supply = calloc(1, sizeof *supply);
    if (!supply) {
        fail_memory(error);
        return NULL;
    }
    supply->stream.recording = recording;
    return open_pass(supply, options, error);
}

static bool open_recording(struct supply *supply, const char *path, const struct bundle *bundle,
                           const tks_kdebug_options *options, tks_error *error)
{
    if (options->timebase_numerator) {
        fail(error, TKS_ERROR_ARGUMENT, KDEBUG_NEEDS_NO_TIMEBASE);
        return false;
    }
    if (!bundle && !bundle_find(&supply->own_bundle, path, error))
        return false;
    const struct recording_options own = recording_options_of(options);
    struct recording *recording = recording_open(bundle ? bundle : &supply->own_bundle, &own, error);
    supply->stream.recording = recording;
    supply->owns_recording = true;
    if (!recording)
        return false;
    if (recording_table(recording, "kdebug") || recording_table(recording, "time-sample"))
        return true;
    return fail(error, TKS_ERROR_INPUT, "%s has no kdebug records in run %u. `tickscope info` lists its tables",
                recording->source.name, (unsigned)recording->run);
}

tks_kdebug *kdebug_pass_of_bundle(const char *path, const struct bundle *bundle, const tks_kdebug_options *options,
                                  tks_error *error)
{
    struct supply *supply = calloc(1, sizeof *supply);
    if (!supply) {
        fail_memory(error);
        return NULL;
    }
    if (open_recording(supply, path, bundle, options, error))
        return open_pass(supply, options, error);
    free_supply(supply);
    return NULL;
}
