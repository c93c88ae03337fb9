#include "att/inventory.h"

#include "att/exported.h"
#include "att/header.h"
#include "base/bytes.h"
#include "base/text.h"
#include "base/window.h"

#include <inttypes.h>
#include <unistd.h>

enum { MAX_ENGINE = 4095 };

static bool is_known_name(const char *name)
{
    return att_parse_name(name).kind != ATT_OTHER_FILE;
}

static bool is_object_name(const char *name)
{
    return att_parse_name(name).kind == ATT_OBJECT_FILE;
}

static bool add_file(struct att_inventory *inventory, struct folder_file found, struct att_name name,
                     bool named_by_user)
{
    att_files *const lists[] = {[ATT_STREAM_FILE] = &inventory->streams,
                                [ATT_OBJECT_FILE] = &inventory->objects,
                                [ATT_RESULTS_DB] = &inventory->results,
                                [ATT_RESULTS_JSON] = &inventory->results,
                                [ATT_STATS_CSV] = &inventory->stats};
    att_files *list = name.kind < COUNT_OF(lists) ? lists[name.kind] : &inventory->decoded_parts;
    name.engine = MIN(name.engine, MAX_ENGINE);
    const char *prefix = arena_text(&inventory->arena, found.name, name.prefix_length);
    return prefix && ARRAY_PUSH(list, (struct att_file){found.path, found.folder, prefix, found.size, name,
                                                        named_by_user, false});
}

static bool add_folder(struct att_inventory *inventory, const char *folder, unsigned depth, bool named_by_user,
                       tks_error *error)
{
    folder_files found = {0};
    bool ok = folder_list(folder, depth, named_by_user ? is_object_name : is_known_name, &inventory->arena, &found,
                          &inventory->warnings, error);
    for (size_t i = 0; ok && i < found.count; i++)
        ok = add_file(inventory, found.items[i], att_parse_name(found.items[i].name), named_by_user) ||
             fail_memory(error);
    free(found.items);
    return ok;
}

static int compare_dispatches(const struct att_file *a, const struct att_file *b)
{
    int order = strcmp(a->folder, b->folder);
    order = order ? order : strcmp(a->prefix, b->prefix);
    order = order ? order : strcmp(a->name.tag, b->name.tag);
    order = order ? order : COMPARE(a->name.agent, b->name.agent);
    return order ? order : COMPARE(a->name.dispatch, b->name.dispatch);
}

static int by_dispatch_then_engine(const void *left, const void *right)
{
    const struct att_file *a = left, *b = right;
    int order = compare_dispatches(a, b);
    order = order ? order : COMPARE(a->name.engine, b->name.engine);
    order = order ? order : COMPARE(a->name.kind, b->name.kind);
    order = order ? order : COMPARE(a->name.sequence, b->name.sequence);
    return order ? order : strcmp(a->path, b->path);
}

static struct att_capture new_capture(tks_gpu_form form, const char *path, const struct att_name *name,
                                      const char *process)
{
    bool synthetic = strstr(process, "synthetic") != NULL;
    return (struct att_capture){.info = {.number = name->dispatch,
                                         .agent = name->agent,
                                         .process = process,
                                         .path = path,
                                         .form = form,
                                         .synthetic = synthetic},
                                .prefix_names_process = name->prefix_names_process};
}

static bool group_streams(struct att_inventory *inventory)
{
    ARRAY_SORT(&inventory->streams, by_dispatch_then_engine);
    for (size_t i = 0; i < inventory->streams.count; i++) {
        const struct att_file *file = &inventory->streams.items[i];
        if ((i == 0 || compare_dispatches(file - 1, file) != 0) &&
            !ARRAY_PUSH(&inventory->captures, new_capture(TKS_GPU_RAW, file->folder, &file->name, file->prefix)))
            return false;
        struct att_capture *capture = ARRAY_LAST(&inventory->captures);
        if (!ARRAY_PUSH(&capture->engines, (struct att_engine){(unsigned)file->name.engine, file, 1, 0, 0}))
            return false;
        capture->info.bytes += file->size;
    }
    return true;
}

bool att_folders_are_nested(const char *a, const char *b)
{
    size_t a_length = strlen(a), b_length = strlen(b), shorter = MIN(a_length, b_length);
    return strncmp(a, b, shorter) == 0 && (a_length == b_length || (a_length > b_length ? a : b)[shorter] == '/');
}

/* The capture that a ui_output folder or stats CSV in `folder` is another form of: the nearest one with its agent and
 * dispatch that has no such listing yet. */
static struct att_capture *find_twin(struct att_inventory *inventory, const struct att_name *name, const char *folder,
                                     size_t listing)
{
    struct att_capture *twin = NULL;
    for (size_t i = 0; i < inventory->captures.count && name->dispatch; i++) {
        struct att_capture *capture = &inventory->captures.items[i];
        if (capture->info.agent != name->agent || capture->info.number != name->dispatch ||
            (listing == 0 ? capture->decoded_folder : capture->own_listings[listing]))
            continue;
        if (att_folders_are_nested(capture->info.path, folder))
            return capture;
        twin = twin ? twin : capture;
    }
    return twin;
}

const struct att_file *att_capture_part(const struct att_capture *capture, enum att_file_kind kind)
{
    for (size_t i = 0; i < capture->file_count; i++)
        if (capture->files[i].name.kind == kind)
            return &capture->files[i];
    return NULL;
}

/* Beside what it was made from, an export would count twice. */
static bool has_origin(const struct att_inventory *inventory, const tks_gpu_dispatch *exported)
{
    for (size_t i = 0; i < inventory->captures.count; i++) {
        const tks_gpu_dispatch *other = &inventory->captures.items[i].info;
        if (other->number == exported->number && other->agent == exported->agent && other->bytes == exported->bytes)
            return true;
    }
    return false;
}

/* Takes the folder only if it is an export, or with `exports` false only if it is none. */
static bool add_decoded_folder(struct att_inventory *inventory, const struct att_file *files, size_t count,
                               bool exports)
{
    const char *folder = files->folder, *resolved = path_resolve(&inventory->arena, folder);
    const char *folder_name = path_name(resolved ? resolved : folder), *parent = path_parent(&inventory->arena, folder);
    struct att_name name = {0};
    att_parse_decoded_name(folder_name, &name);
    struct att_capture capture = new_capture(TKS_GPU_DECODED, folder, &name, "");
    capture.files = files;
    capture.file_count = count;
    const struct att_file *code = att_capture_part(&capture, ATT_CODE_JSON);
    /* Other programs write a code.json or a filenames.json too. */
    if (!att_capture_part(&capture, ATT_WAVE_JSON) && !(code && att_capture_part(&capture, ATT_FILENAMES_JSON)) &&
        !text_starts(folder_name, "ui_output"))
        return true;
    if (att_exported_read(folder, &inventory->arena, &capture.info) != exports ||
        (exports && has_origin(inventory, &capture.info)))
        return true;
    capture.info.bytes = 0;
    for (size_t i = 0; i < count; i++)
        capture.info.bytes += files[i].size;
    struct att_capture *twin = parent && !exports ? find_twin(inventory, &name, parent, 0) : NULL;
    struct att_capture *owner = twin ? twin : &capture;
    owner->decoded_folder = folder;
    owner->own_listings[0] = code ? code->path : NULL;
    return parent && (twin || ARRAY_PUSH(&inventory->captures, capture));
}

static bool group_decoded(struct att_inventory *inventory, bool exports)
{
    att_files *parts = &inventory->decoded_parts;
    ARRAY_SORT(parts, by_dispatch_then_engine);
    for (size_t first = 0, end = 0; first < parts->count; first = end) {
        while (end < parts->count && parts->items[end].folder == parts->items[first].folder)
            end++;
        if (!add_decoded_folder(inventory, parts->items + first, end - first, exports))
            return false;
    }
    return true;
}

static bool add_totals(struct att_inventory *inventory, const char *path, const struct att_name *name, uint64_t size)
{
    struct att_capture capture = new_capture(TKS_GPU_TOTALS, path, name, "");
    capture.info.bytes = size;
    capture.own_listings[1] = path;
    return ARRAY_PUSH(&inventory->captures, capture);
}

/* "stats_X.csv" lies beside the folder "X". */
static struct att_capture *find_folder_of_stats(struct att_inventory *inventory, const struct att_file *stats)
{
    const char *name = path_name(stats->path) + strlen("stats_");
    size_t length = strlen(name) - strlen(".csv");
    for (size_t i = 0; i < inventory->captures.count; i++) {
        const char *folder = inventory->captures.items[i].decoded_folder;
        if (folder && att_folders_are_nested(folder, stats->folder) && strlen(path_name(folder)) == length &&
            strncmp(path_name(folder), name, length) == 0 && !inventory->captures.items[i].own_listings[1])
            return &inventory->captures.items[i];
    }
    return NULL;
}

static bool group_stats(struct att_inventory *inventory)
{
    for (size_t i = 0; i < inventory->stats.count; i++) {
        const struct att_file *file = &inventory->stats.items[i];
        struct att_capture *twin = find_twin(inventory, &file->name, file->folder, 1);
        twin = twin ? twin : find_folder_of_stats(inventory, file);
        if (twin)
            twin->own_listings[1] = file->path;
        else if (!add_totals(inventory, file->path, &file->name, file->size))
            return false;
    }
    return true;
}

/* rocprofv3 puts its decoded output above the raw files, which can be outside the path that the user gave. */
static bool find_listings_above(struct arena *arena, struct att_capture *capture)
{
    const char *folder = capture->info.path;
    for (int level = 0; level < 3 && capture->info.number; level++) {
        const char *name = arena_format(arena, "ui_output_agent_%" PRIu64 "_dispatch_%" PRIu64, capture->info.agent,
                                        capture->info.number);
        const char *decoded = name ? path_join(arena, folder, name) : NULL;
        const char *code = decoded ? path_join(arena, decoded, "code.json") : NULL;
        const char *stats = code ? arena_format(arena, "%s/stats_%s.csv", folder, name) : NULL;
        if (!stats || !(folder = path_join(arena, folder, "..")))
            return false;
        if (!capture->decoded_folder && access(code, F_OK) == 0) {
            capture->decoded_folder = decoded;
            capture->own_listings[0] = code;
        }
        if (!capture->own_listings[1] && access(stats, F_OK) == 0)
            capture->own_listings[1] = stats;
    }
    return true;
}

static int by_number_then_path(const void *left, const void *right)
{
    const tks_gpu_dispatch *a = left, *b = right;
    int order = COMPARE(a->number, b->number);
    order = order ? order : strcmp(a->path, b->path);
    order = order ? order : strcmp(a->process, b->process);
    return order ? order : COMPARE(a->agent, b->agent);
}

static bool group(struct att_inventory *inventory, tks_error *error)
{
    bool ok = group_streams(inventory) && group_decoded(inventory, false) && group_decoded(inventory, true) &&
              group_stats(inventory);
    for (size_t i = 0; ok && i < inventory->captures.count; i++)
        if (inventory->captures.items[i].info.form == TKS_GPU_RAW)
            ok = find_listings_above(&inventory->arena, &inventory->captures.items[i]);
    ARRAY_SORT(&inventory->captures, by_number_then_path);
    return ok || fail_memory(error);
}

/* A stream stands for its whole dispatch, and for nothing else in its folder. */
static bool scan_beside_stream(struct att_inventory *inventory, struct folder_file given, tks_error *error)
{
    struct att_name name = att_parse_name(given.name);
    if (name.kind != ATT_STREAM_FILE)
        name = (struct att_name){ATT_STREAM_FILE, .prefix_length = strlen(given.name), .tag = ""};
    if (!add_file(inventory, given, name, false))
        return fail_memory(error);
    if (!add_folder(inventory, given.folder, 0, false, error))
        return false;
    att_files *streams = &inventory->streams;
    size_t kept = 1;
    for (size_t i = 1; i < streams->count; i++)
        if (compare_dispatches(streams->items, &streams->items[i]) == 0 &&
            streams->items[i].name.engine != streams->items->name.engine)
            streams->items[kept++] = streams->items[i];
    streams->count = kept;
    inventory->decoded_parts.count = inventory->stats.count = 0;
    return group(inventory, error);
}

enum content { STREAM, LISTING, CODE_OBJECT, DATABASE, FOREIGN };

static bool sniff(const char *path, uint64_t *size, enum content *content, tks_error *error)
{
    struct window window;
    struct att_header header;
    if (!window_open(&window, path, error))
        return false;
    *size = window.file_size;
    *content = att_header_parse(load64(window.at), &header)    ? STREAM
               : memcmp(window.at, "\177ELF", 4) == 0          ? CODE_OBJECT
               : memcmp(window.at, "SQLite format 3", 15) == 0 ? DATABASE
                                                               : FOREIGN;
    window_close(&window);
    if (*content != FOREIGN || !window_open_text(&window, path, NULL))
        return true;
    char start[4096];
    size_t length = MIN((size_t)(window.end - window.at), sizeof start - 1);
    for (size_t i = 0; i < length; i++)
        start[i] = (char)(window.at[i] >= 'A' && window.at[i] <= 'Z' ? window.at[i] + 'a' - 'A' : window.at[i]);
    start[length] = '\0';
    if (strstr(start, "vaddr") || strstr(start, "\"code\""))
        *content = LISTING;
    window_close(&window);
    return true;
}

static bool look_at(struct att_inventory *inventory, const char *path, struct folder_file *file, enum content *content,
                    tks_error *error)
{
    *file = (struct folder_file){.path = arena_string(&inventory->arena, path),
                                 .folder = path_parent(&inventory->arena, path)};
    if (!file->path || !file->folder)
        return fail_memory(error);
    file->name = path_name(file->path);
    return sniff(path, &file->size, content, error);
}

static bool scan_file(struct att_inventory *inventory, const char *path, tks_error *error)
{
    struct folder_file given;
    enum content content;
    if (!look_at(inventory, path, &given, &content, error))
        return false;
    struct att_name name = att_parse_name(given.name);
    if (content == STREAM || name.kind == ATT_STREAM_FILE)
        return scan_beside_stream(inventory, given, error);
    if (content == LISTING)
        return add_totals(inventory, given.path, &name, given.size) || fail_memory(error);
    if (name.kind > ATT_CODE_JSON)
        return add_folder(inventory, given.folder, 0, false, error) && group(inventory, error);
    if (content != FOREIGN || name.kind == ATT_RESULTS_JSON)
        return fail(error, TKS_ERROR_INPUT, "%s is %s, not a trace. Give the folder that holds the .att files", path,
                    content == CODE_OBJECT ? "an ELF file" : "a results file");
    return true;
}

bool att_inventory_add_objects(struct att_inventory *inventory, const char *path, tks_error *error)
{
    if (path_is_folder(path))
        return add_folder(inventory, path, FOLDER_ANY_DEPTH, true, error);
    struct folder_file file;
    enum content content;
    if (!look_at(inventory, path, &file, &content, error))
        return false;
    if (content != CODE_OBJECT)
        return fail(error, TKS_ERROR_INPUT, "%s is neither a folder nor a code object (an ELF file)", path);
    struct att_name name = att_parse_name(file.name);
    name = name.kind == ATT_OBJECT_FILE ? name : (struct att_name){ATT_OBJECT_FILE, .tag = ""};
    if (!add_file(inventory, file, name, true))
        return fail_memory(error);
    return ARRAY_LAST(&inventory->objects)->named_itself = true;
}

static bool is_trace_name(const char *name)
{
    enum att_file_kind kind = att_parse_name(name).kind;
    return kind == ATT_STREAM_FILE || kind >= ATT_STATS_CSV;
}

bool att_recognises(const char *path, tks_error *error)
{
    uint64_t size;
    enum content content;
    if (!path_is_folder(path))
        return is_known_name(path_name(path)) || (sniff(path, &size, &content, error) && content <= LISTING);
    return folder_holds(path, is_trace_name, error);
}

bool att_inventory_scan(struct att_inventory *inventory, const char *path, tks_error *error)
{
    bool is_folder = path_is_folder(path);
    if (is_folder ? !add_folder(inventory, path, FOLDER_ANY_DEPTH, false, error) || !group(inventory, error)
                  : !scan_file(inventory, path, error))
        return false;
    return inventory->captures.count > 0 ||
           fail(error, TKS_ERROR_INPUT,
                "%s %s. Expected what `rocprofv3 --att` writes: .att files, a ui_output folder or a stats CSV", path,
                is_folder ? "holds no trace" : "is not a trace");
}

void att_capture_free(struct att_capture *capture)
{
    free(capture->engines.items);
    warnings_free(&capture->warnings);
}

void att_inventory_free(struct att_inventory *inventory)
{
    for (size_t i = 0; i < inventory->captures.count; i++)
        att_capture_free(&inventory->captures.items[i]);
    free(inventory->captures.items);
    free(inventory->streams.items);
    free(inventory->decoded_parts.items);
    free(inventory->stats.items);
    free(inventory->objects.items);
    free(inventory->results.items);
    warnings_free(&inventory->warnings);
    arena_free(&inventory->arena);
}
