#include "gpu/export/portable/sources.h"

#include "base/id_map.h"
#include "gpu/capture/portable.h"
#include "gpu/capture/snapshots.h"

/* The search for the sources of one dispatch. */
struct search {
    const struct file_sink *sink;
    const char *saved_in;    /* its ui_output folder, or NULL */
    const char *copy_folder; /* where the copy has that */
    struct id_map seen;      /* functions, frames and names of files, of which the program has one copy each */
    struct arena arena;
    tks_error *error;
};

static bool add_saved_file(struct search *search, const char *name)
{
    const char *from = path_join(&search->arena, search->saved_in, name);
    const char *to = path_join(&search->arena, search->copy_folder, name);
    if (!from || !to)
        return fail_memory(search->error);
    return search->sink->add_file(search->sink->user, to, input_of_file(from), search->error);
}

static bool add_source(struct search *search, const char *name)
{
    const struct file_sink *sink = search->sink;
    const char *snapshot = att_find_snapshot(&search->arena, search->saved_in, name);
    if (search->arena.failed)
        return fail_memory(search->error);
    if (!snapshot)
        return sink->add_source(sink->user, name, search->error);
    if (!add_saved_file(search, ATT_SNAPSHOT_INDEX) || !add_saved_file(search, path_name(snapshot)))
        return false;
    return sink->add_note(
        sink->user, "It holds the whole text of the source files that rocprofv3 saved with the trace.", search->error);
}

/* A lack of memory shows in the arena. */
static bool is_new(struct search *search, const void *item)
{
    if (id_map_get(&search->seen, (uintptr_t)item))
        return false;
    search->arena.failed |= !id_map_set(&search->seen, (uintptr_t)item, search);
    return true;
}

static bool search_function(struct search *search, const struct amdgpu_function *function)
{
    if (!function || !is_new(search, function))
        return true;
    for (uint32_t i = 0; i < function->info.instruction_count; i++) {
        const tks_source_frame *frame = function->instructions[i].source;
        for (; frame && is_new(search, frame); frame = frame->caller)
            if (is_new(search, frame->file) && !add_source(search, frame->file))
                return false;
    }
    return true;
}

static bool search_dispatch(struct search *search, const struct att_answers *answers, const struct att_listing *given)
{
    for (size_t i = 0; i < answers->list.count; i++)
        if (!search_function(search, answers->list.items[i].function))
            return false;
    for (size_t i = 0; i < answers->listed.count; i++)
        if (!search_function(search, answers->listed.items[i]))
            return false;
    for (size_t i = 0; given && i < given->functions.count; i++)
        if (!search_function(search, given->functions.items[i]))
            return false;
    return !search->arena.failed || fail_memory(search->error);
}

bool portable_add_sources(const struct portable_contents *contents, const struct file_sink *sink, tks_error *error)
{
    const struct att_reader *reader = contents->reader;
    bool ok = true;
    for (size_t i = 0; ok && i < reader->inventory.captures.count; i++) {
        const struct att_capture *capture = &reader->inventory.captures.items[i];
        const struct att_listing *given = capture->info.form == TKS_GPU_DECODED ? contents->given_listing : NULL;
        struct search search = {.sink = sink, .saved_in = capture->decoded_folder, .error = error};
        search.copy_folder = att_portable_dispatch_folder(&search.arena, reader->path, i);
        ok = search.copy_folder ? search_dispatch(&search, &contents->answers[i], given) : fail_memory(error);
        id_map_free(&search.seen);
        arena_free(&search.arena);
    }
    return ok;
}
