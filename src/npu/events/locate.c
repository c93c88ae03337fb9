#define _GNU_SOURCE /* FNM_CASEFOLD */
#include "npu/events/locate.h"

#include "base/text.h"
#include "npu/events/sniff.h"
#include "npu/events/symbols.h"
#include "os/folder.h"

#include <fnmatch.h>
#include <strings.h>

/* mlir-aie keeps a design's files in build/, and its lowered form one level further down. */
enum { BUILD_DEPTH = 2 };
static const char timestamps_name[] = "aie_event_timestamps.bin";

static bool matches(const char *pattern, const char *name)
{
    return fnmatch(pattern, name, FNM_CASEFOLD) == 0;
}

static bool is_stream_name(const char *name)
{
    return matches("aie_trace_*[0-9].txt", name);
}

/* Such a file is claimed whatever it holds, so that an empty one gets advice. */
static bool is_usual_name(const char *name)
{
    return strcasecmp(name, "trace.txt") == 0 || is_stream_name(name);
}

static bool is_likely_name(const char *name)
{
    return matches("*trace*.txt", name) || matches("*trace*.bin", name);
}

static bool is_trace_file(const char *path, tks_error *error)
{
    return event_input_is_trace(input_of_file(path), error);
}

bool event_path_is_trace(const char *path, tks_error *error)
{
    return !path_is_folder(path) && (is_usual_name(path_name(path)) || is_trace_file(path, error));
}

static bool is_any_name(const char *name)
{
    (void)name;
    return true;
}

/* Lists the traces among the files that `wanted` accepts. It looks into FOLDER_MAX_SNIFFED of them at most. */
static bool list_traces(const char *folder, unsigned depth, bool (*wanted)(const char *name), struct arena *arena,
                        folder_files *traces, tks_error *error)
{
    struct warnings ignored = {0};
    bool ok = folder_list(folder, depth, wanted, arena, traces, &ignored, error);
    warnings_free(&ignored);
    size_t kept = 0;
    for (size_t i = 0; ok && i < MIN(traces->count, (size_t)FOLDER_MAX_SNIFFED); i++) {
        tks_error problem = {0};
        if (is_trace_file(traces->items[i].path, &problem))
            traces->items[kept++] = traces->items[i];
        else if (problem.status == TKS_ERROR_MEMORY)
            ok = fail_memory(error);
    }
    traces->count = kept;
    return ok;
}

/* The nearest and likeliest come first. Last come the files that are named as traces and hold none. */
static bool find_traces(const char *folder, struct arena *arena, folder_files *traces, tks_error *error)
{
    static const struct {
        unsigned depth;
        bool (*wanted)(const char *name);
    } searches[] = {{0, is_likely_name}, {0, is_any_name}, {FOLDER_ANY_DEPTH, is_likely_name}};
    for (size_t i = 0; i < COUNT_OF(searches) && traces->count == 0; i++)
        if (!list_traces(folder, searches[i].depth, searches[i].wanted, arena, traces, error))
            return false;
    struct warnings ignored = {0};
    bool ok = traces->count > 0 || folder_list(folder, 0, is_usual_name, arena, traces, &ignored, error);
    warnings_free(&ignored);
    return ok;
}

bool event_folder_holds_trace(const char *folder, tks_error *error)
{
    struct arena arena = {0};
    folder_files traces = {0};
    bool holds_any = find_traces(folder, &arena, &traces, error) && traces.count > 0;
    free(traces.items);
    arena_free(&arena);
    return holds_any;
}

/* XDP's names end in the number of the stream, and all before that is the same for one device. */
static bool are_streams_of_one_device(const folder_files *traces)
{
    const struct folder_file *first = traces->items;
    if (!is_stream_name(first->name))
        return false;
    size_t common = (size_t)(strrchr(first->path, '_') - first->path) + 1;
    for (const struct folder_file *file = first; file < first + traces->count; file++)
        if (!is_stream_name(file->name) || strncmp(file->path, first->path, common) != 0)
            return false;
    return true;
}

static const struct folder_file *only_usual_trace(const folder_files *traces)
{
    const struct folder_file *usual = NULL;
    for (const struct folder_file *file = traces->items; file < traces->items + traces->count; file++) {
        if (!is_usual_name(file->name))
            continue;
        if (usual)
            return NULL;
        usual = file;
    }
    return usual;
}

static bool choose_traces(struct event_source *source, const folder_files *traces, tks_error *error)
{
    if (traces->count == 0)
        return fail(error, TKS_ERROR_INPUT, "%s holds no event trace", source->name);
    const struct folder_file *first = traces->items;
    size_t count = traces->count;
    if (count > 1 && !are_streams_of_one_device(traces)) {
        first = only_usual_trace(traces);
        if (!first)
            return fail(error, TKS_ERROR_INPUT, "%s holds %zu event traces, such as %s and %s. Name one of them",
                        source->name, count, traces->items[0].path, traces->items[1].path);
        warn(&source->warnings, "OTHER_TRACES", "%s holds %zu event traces, and %s is read. Name another to read that",
             source->name, count, first->path);
        count = 1;
    }
    for (size_t i = 0; i < count; i++)
        if (!ARRAY_PUSH(&source->traces, input_of_file(first[i].path)))
            return fail_memory(error);
    if (count == 1)
        source->name = first->path;
    return true;
}

static bool add_traces(struct event_source *source, tks_error *error)
{
    if (!path_is_folder(source->name))
        return ARRAY_PUSH(&source->traces, input_of_file(source->name)) || fail_memory(error);
    folder_files traces = {0};
    bool ok = find_traces(source->name, &source->arena, &traces, error) && choose_traces(source, &traces, error);
    free(traces.items);
    return ok;
}

static bool is_mlir_name(const char *name)
{
    return matches("*.mlir", name);
}

static bool is_other_design_name(const char *name)
{
    return matches("*insts*.txt", name) || matches("*insts*.bin", name) ||
           matches("aie_event_runtime_config*.json", name);
}

static bool is_program_name(const char *name)
{
    unsigned column, row;
    return program_name_has_place(name, &column, &row);
}

/* A folder that cannot be listed only leaves the slots without names, which has a warning of its own. */
static bool add_files(struct event_source *source, const char *folder, unsigned depth, bool (*wanted)(const char *name),
                      input_list *inputs)
{
    if (!folder)
        return false;
    folder_files files = {0};
    struct warnings ignored = {0};
    tks_error problem = {0};
    folder_list(folder, depth, wanted, &source->arena, &files, &ignored, &problem);
    bool ok = problem.status != TKS_ERROR_MEMORY;
    for (size_t i = 0; ok && i < files.count; i++)
        ok = ARRAY_PUSH(inputs, input_of_file(files.items[i].path));
    warnings_free(&ignored);
    free(files.items);
    return ok;
}

/* Looks beside the trace, and then in its build/ folder. */
static bool add_files_nearby(struct event_source *source, const char *folder, bool (*wanted)(const char *name),
                             input_list *inputs)
{
    return add_files(source, folder, 0, wanted, inputs) &&
           add_files(source, path_join(&source->arena, folder, "build"), BUILD_DEPTH, wanted, inputs);
}

/* A folder is searched. Sets `*is_file` otherwise. */
static bool add_given(struct event_source *source, const char *path, bool (*wanted)(const char *name), const char *what,
                      input_list *inputs, bool *is_file, tks_error *error)
{
    if (!path_is_readable(path))
        return fail_errno(error, "open", path);
    *is_file = !path_is_folder(path);
    bool ok = *is_file ? ARRAY_PUSH(inputs, input_of_file(path)) : add_files(source, path, BUILD_DEPTH, wanted, inputs);
    if (!ok)
        return fail_memory(error);
    return inputs->count > 0 || fail(error, TKS_ERROR_INPUT, "%s holds no %s", path, what);
}

static bool is_design_name(const char *name)
{
    return is_mlir_name(name) || is_other_design_name(name);
}

static bool add_designs(struct event_source *source, const char *folder, const char *given, tks_error *error)
{
    if (given)
        return add_given(source, given, is_design_name, "design: no .mlir, instruction file or XDP JSON",
                         &source->designs, &source->design_is_given, error);
    /* A .mlir comes first, since it alone says how large the buffer is. */
    bool ok = add_files_nearby(source, folder, is_mlir_name, &source->designs) &&
              add_files_nearby(source, folder, is_other_design_name, &source->designs);
    return ok || fail_memory(error);
}

static bool add_programs(struct event_source *source, const char *folder, const char *given, tks_error *error)
{
    if (given)
        return add_given(source, given, is_program_name, "ELF with a name such as core_0_2.elf", &source->programs,
                         &source->program_is_given, error);
    return add_files_nearby(source, folder, is_program_name, &source->programs) || fail_memory(error);
}

static bool find_files(struct event_source *source, const tks_options *options, tks_error *error)
{
    if (!add_traces(source, error))
        return false;
    const char *folder = path_parent(&source->arena, source->traces.items[0].path);
    const char *timestamps = folder ? path_join(&source->arena, folder, timestamps_name) : NULL;
    if (!timestamps)
        return fail_memory(error);
    if (path_is_readable(timestamps))
        source->timestamps = input_of_file(timestamps);
    source->design_path = options->design ? arena_string(&source->arena, options->design) : NULL;
    source->program_path = options->elf ? arena_string(&source->arena, options->elf) : NULL;
    if (source->arena.failed)
        return fail_memory(error);
    return add_designs(source, folder, source->design_path, error) &&
           add_programs(source, folder, source->program_path, error);
}

struct event_source *event_source_open(const char *path, const tks_options *options, tks_error *error)
{
    struct event_source *source = calloc(1, sizeof *source);
    if (!source) {
        fail_memory(error);
        return NULL;
    }
    source->name = arena_string(&source->arena, path);
    source->clock_mhz = options->clock_mhz;
    source->options =
        (tks_options){.user = options->user, .on_warning = options->on_warning, .on_progress = options->on_progress};
    bool ok = source->name ? find_files(source, options, error) : fail_memory(error);
    if (ok)
        return source;
    event_source_close(source);
    return NULL;
}

void event_source_close(struct event_source *source)
{
    if (!source)
        return;
    free(source->traces.items);
    free(source->designs.items);
    free(source->programs.items);
    warnings_free(&source->warnings);
    arena_free(&source->arena);
    free(source);
}

void event_source_list_files(const struct event_source *source, void (*visit)(void *user, const char *path), void *user)
{
    const input_list *lists[] = {&source->traces, &source->designs, &source->programs};
    for (size_t k = 0; k < COUNT_OF(lists); k++)
        for (size_t i = 0; i < lists[k]->count; i++)
            visit(user, input_holding_file(&lists[k]->items[i]));
    visit(user, source->timestamps.path);
}
