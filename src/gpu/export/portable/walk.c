/* Makes a portable copy (gpu/capture/portable.h) of the picked dispatches. */
#include "family/browser_limits.h"
#include "gpu/capture/portable.h"
#include "gpu/export/export.h"
#include "gpu/export/portable/sources.h"
#include "gpu/read/decoded.h"
#include "gpu/read/trace.h"
#include "text/layout.h"

#include <inttypes.h>
#include <stdio.h>

struct copying {
    struct portable_contents contents;
    const struct file_sink *sink;
    size_t explained_count; /* of the dispatches that are empty for a known reason */
    tks_error refusal;      /* the sink's, during a read */
    struct arena arena;
    tks_error *error;
};

/* `path` is NULL if memory ran out. */
static bool add_file(struct copying *copying, const char *path, struct input content)
{
    if (!path)
        return fail_memory(copying->error);
    return copying->sink->add_file(copying->sink->user, path, content, copying->error);
}

static bool add_numbered_file(struct copying *copying, const struct att_capture *capture, size_t number,
                              struct input content)
{
    const char *copy = copying->contents.reader->path;
    return add_file(copying, att_portable_file(&copying->arena, copy, capture->info.index, number), content);
}

/* Only a ui_output folder names the counters that its streams have sampled. */
static bool add_counter_names(struct copying *copying, const struct att_capture *capture)
{
    struct arena *arena = &copying->arena;
    const char *folder = att_portable_dispatch_folder(arena, copying->contents.reader->path, capture->info.index);
    const char *original = path_join(arena, capture->decoded_folder, "filenames.json");
    if (!folder || !original)
        return fail_memory(copying->error);
    if (!path_is_readable(original))
        return true;
    return add_file(copying, path_join(arena, folder, "filenames.json"), input_of_file(original));
}

static bool add_streams(struct copying *copying, const struct att_capture *capture)
{
    for (size_t i = 0; i < capture->engines.count; i++)
        if (!add_numbered_file(copying, capture, i, capture->engines.items[i].files->input))
            return false;
    return !capture->decoded_folder || add_counter_names(copying, capture);
}

static bool is_read(const struct att_capture *capture, const struct att_file *part)
{
    if (part->name.kind < ATT_WAVE_JSON)
        return part->name.kind != ATT_CODE_JSON; /* that is added as a listing */
    for (size_t i = 0; i < capture->engines.count; i++)
        if (capture->engines.items[i].number == part->name.engine)
            return true;
    return false;
}

static bool add_decoded_files(struct copying *copying, const struct att_capture *capture)
{
    const char *copy = copying->contents.reader->path;
    for (size_t i = 0; i < capture->file_count; i++)
        if (is_read(capture, &capture->files[i]) && !add_numbered_file(copying, capture, i, capture->files[i].input))
            return false;
    for (size_t kind = 0; kind < ATT_OWN_LISTINGS; kind++) {
        if (!capture->own_listings[kind].name)
            continue;
        const char *path = att_portable_own_listing(&copying->arena, copy, capture->info.index, kind);
        if (!add_file(copying, path, capture->own_listings[kind]))
            return false;
    }
    return true;
}

static size_t count_of_form(const struct att_reader *reader, tks_gpu_form form)
{
    size_t count = 0;
    for (size_t i = 0; i < reader->inventory.captures.count; i++)
        count += reader->inventory.captures.items[i].info.form == form;
    return count;
}

static bool add_trace_files(struct copying *copying)
{
    const struct att_reader *reader = copying->contents.reader;
    for (size_t i = 0; i < reader->inventory.captures.count; i++) {
        const struct att_capture *capture = &reader->inventory.captures.items[i];
        bool is_raw = capture->info.form == TKS_GPU_RAW;
        if (!(is_raw ? add_streams(copying, capture) : add_decoded_files(copying, capture)))
            return false;
    }
    const struct att_listing *given = att_stand_in_listing(&reader->library);
    if (!given || count_of_form(reader, TKS_GPU_DECODED) == 0)
        return true;
    copying->contents.given_listing = given;
    return add_file(copying, att_portable_given_listing(&copying->arena, reader->path), given->input);
}

static bool check_dispatch(void *user, const tks_gpu_summary *summary)
{
    struct copying *copying = user;
    copying->explained_count += summary->why_empty != NULL;
    char what[128];
    snprintf(what, sizeof what, "dispatch %" PRIu64 " has %s instructions", summary->dispatch->number,
             grouped((int64_t)summary->records).text);
    return copying->sink->need_memory(copying->sink->user, summary->records * BROWSER_BYTES_FOR_AN_INSTRUCTION, what,
                                      &copying->refusal);
}

/* A read for names alone follows no jump, so it can ask for a load address that a whole read knows already. */
static bool ask_all_questions(struct copying *copying)
{
    struct att_reader *reader = copying->contents.reader;
    tks_error failure = {0};
    if (!att_reader_read(reader, &(tks_gpu_visitor){0}, true, &failure) && failure.status != TKS_ERROR_INPUT)
        return error_hand_over(&failure, copying->error) == TKS_OK;
    tks_gpu_visitor visitor = {.user = copying, .end_dispatch = check_dispatch};
    if (att_reader_read(reader, &visitor, false, &failure))
        return true;
    if (copying->refusal.status != TKS_OK)
        return error_hand_over(&copying->refusal, copying->error) == TKS_OK;
    /* The viewer shows why a capture failed, which is worth passing on. */
    if (failure.status == TKS_ERROR_INPUT && copying->explained_count == reader->inventory.captures.count)
        return true;
    return error_hand_over(&failure, copying->error) == TKS_OK;
}

static bool add_index(struct copying *copying)
{
    struct out index = {0};
    portable_write_index(&copying->contents, &index);
    const char *path = path_join(&copying->arena, copying->contents.reader->path, ATT_PORTABLE_INDEX);
    struct input content = input_of_memory(ATT_PORTABLE_INDEX, index.text.items, index.text.count);
    bool ok = add_file(copying, index.failed ? NULL : path, content);
    out_free(&index);
    return ok;
}

/* `sentence` is NULL if memory ran out. */
static bool add_note(struct copying *copying, const char *sentence)
{
    if (!sentence || copying->arena.failed)
        return fail_memory(copying->error);
    return copying->sink->add_note(copying->sink->user, sentence, copying->error);
}

static bool add_count_note(struct copying *copying, const char *what, tks_gpu_form form)
{
    size_t count = count_of_form(copying->contents.reader, form);
    const char *plural = count == 1 ? "" : "es";
    return count == 0 ||
           add_note(copying, arena_format(&copying->arena, "It holds %s of %zu dispatch%s.", what, count, plural));
}

static bool add_notes(struct copying *copying)
{
    if (!add_count_note(copying, "the thread trace", TKS_GPU_RAW) ||
        !add_count_note(copying, "the decoded waves and the listing", TKS_GPU_DECODED) ||
        !add_count_note(copying, "the listing with the totals", TKS_GPU_TOTALS))
        return false;
    size_t count = copying->contents.function_count;
    const char *code = arena_format(&copying->arena,
                                    "It holds the whole disassembly of the %zu function%s that ran, with the paths of "
                                    "any source files, and of any code object or listing outside the trace's folder.",
                                    count, count == 1 ? "" : "s");
    if (count > 0 && !add_note(copying, code))
        return false;
    return add_note(copying, "Code objects and rocprofv3's results files are left out, with their other code, command "
                             "line and environment.");
}

static bool make_copy(struct copying *copying)
{
    /* The files come first, so that a trace that is too large is refused before it is read. */
    if (!add_trace_files(copying) || !ask_all_questions(copying) || !add_index(copying) || !add_notes(copying))
        return false;
    return !copying->sink->wants_sources || portable_add_sources(&copying->contents, copying->sink, copying->error);
}

bool gpu_walk_files(tks_trace *trace, const struct file_sink *sink, tks_error *error)
{
    struct att_reader *reader = gpu_reader(trace);
    size_t count = reader->inventory.captures.count;
    reader->records = calloc(count, sizeof *reader->records);
    if (!reader->records)
        return fail_memory(error);
    struct copying copying = {.contents = {.reader = reader, .answers = reader->records}, .sink = sink, .error = error};
    bool ok = make_copy(&copying);
    for (size_t i = 0; i < count; i++)
        att_answers_free(&reader->records[i]);
    free(reader->records);
    reader->records = NULL;
    arena_free(&copying.arena);
    return ok;
}
