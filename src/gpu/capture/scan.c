#include "gpu/capture/scan.h"

#include "base/map.h"
#include "base/text.h"
#include "gpu/capture/container/add.h"
#include "gpu/capture/container/find.h"
#include "gpu/capture/grouping.h"
#include "gpu/capture/no_trace.h"
#include "gpu/capture/portable.h"
#include "gpu/capture/sniff.h"
#include "os/folder.h"
#include "os/unpack.h"

static bool is_known_name(const char *name)
{
    return att_parse_name(name).kind != ATT_OTHER_FILE;
}

static bool is_object_name(const char *name)
{
    return att_parse_name(name).kind == ATT_OBJECT_FILE;
}

static bool is_surely_stream(const char *path, tks_error *error)
{
    return att_is_surely_stream(input_of_file(path), error);
}

static bool add_file(struct att_inventory *inventory, struct folder_file found, struct att_name name,
                     bool named_by_user)
{
    struct att_file file = {.input = input_of_file(found.path),
                            .folder = found.folder,
                            .size = found.size,
                            .name = name,
                            .named_by_user = named_by_user};
    return att_inventory_add(inventory, file);
}

/* The path that a stream had, if only its ending was changed; else its own. NULL when memory runs out. */
static const char *restored_path(struct arena *arena, struct folder_file file)
{
    size_t stem = att_stem_length(file.name);
    return stem ? arena_format(arena, "%.*s.att", (int)((size_t)(file.name - file.path) + stem), file.path) : file.path;
}

static struct att_name name_of_stream(const char *path)
{
    struct att_name name = att_parse_name(path_name(path));
    return name.kind == ATT_STREAM_FILE
               ? name
               : (struct att_name){ATT_STREAM_FILE, .prefix_length = strlen(path_name(path)), .tag = ""};
}

enum origin { BY_NAME, NAMED_BY_USER, RENAMED_STREAMS };

static bool add_files(struct att_inventory *inventory, folder_files found, enum origin origin, tks_error *error)
{
    struct map unpacked_paths = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < found.count; i++) {
        struct folder_file file = found.items[i];
        const char *path = origin == RENAMED_STREAMS ? restored_path(&inventory->arena, file) : file.path;
        /* `gzip -k` leaves a file twice. The original sorts first. */
        struct map_entry *entry = path ? map_put(&unpacked_paths, path, unpacked_name_length(path)) : NULL;
        ok = entry != NULL;
        if (!ok || entry->value)
            continue;
        entry->value = inventory;
        ok = add_file(inventory, file, origin == RENAMED_STREAMS ? name_of_stream(path) : att_parse_name(file.name),
                      origin == NAMED_BY_USER);
    }
    map_free(&unpacked_paths);
    return ok || fail_memory(error);
}

static bool add_folder(struct att_inventory *inventory, const char *folder, unsigned depth, enum origin origin,
                       tks_error *error)
{
    folder_files found = {0};
    bool ok = folder_list(folder, depth, origin == NAMED_BY_USER ? is_object_name : is_known_name, &inventory->arena,
                          &found, &inventory->warnings, error) &&
              add_files(inventory, found, origin, error);
    free(found.items);
    return ok;
}

static bool scan_folder(struct att_inventory *inventory, const char *folder, tks_error *error)
{
    if (!att_add_named_containers(inventory, folder, error))
        return false;
    if (!add_folder(inventory, folder, FOLDER_ANY_DEPTH, BY_NAME, error) || !att_group_files(inventory, error))
        return false;
    /* Beside a trace, a file of another name is more likely its backup. */
    if (inventory->captures.count > 0)
        return true;
    if (!att_add_renamed_containers(inventory, folder, error))
        return false;
    folder_files found = {0};
    bool ok = folder_list_sniffed(folder, is_surely_stream, &inventory->arena, &found, &inventory->warnings, error) &&
              add_files(inventory, found, RENAMED_STREAMS, error) && att_group_files(inventory, error);
    free(found.items);
    return ok;
}

/* A stream stands for its whole dispatch, and for nothing else in its folder. */
static bool scan_beside_stream(struct att_inventory *inventory, struct folder_file given, tks_error *error)
{
    if (!add_file(inventory, given, name_of_stream(given.path), false))
        return fail_memory(error);
    if (!add_folder(inventory, given.folder, 0, BY_NAME, error))
        return false;
    att_files *streams = &inventory->streams;
    size_t kept = 1;
    for (size_t i = 1; i < streams->count; i++)
        if (att_compare_dispatches(streams->items, &streams->items[i]) == 0 &&
            streams->items[i].name.engine != streams->items->name.engine)
            streams->items[kept++] = streams->items[i];
    streams->count = kept;
    inventory->decoded_parts.count = inventory->stats.count = 0;
    return att_group_files(inventory, error);
}

static bool look_at(struct att_inventory *inventory, const char *path, struct folder_file *file,
                    enum att_content *content, tks_error *error)
{
    *file = (struct folder_file){.path = arena_string(&inventory->arena, path),
                                 .folder = path_parent(&inventory->arena, path)};
    if (!file->path || !file->folder)
        return fail_memory(error);
    file->name = path_name(file->path);
    return att_sniff(input_of_file(path), &file->size, content, error);
}

static bool scan_file(struct att_inventory *inventory, const char *path, tks_error *error)
{
    struct folder_file given;
    enum att_content content;
    if (!look_at(inventory, path, &given, &content, error))
        return false;
    struct att_name name = att_parse_name(given.name);
    if (content == ATT_CONTENT_STREAM || name.kind == ATT_STREAM_FILE)
        return scan_beside_stream(inventory, given, error);
    if (content == ATT_CONTENT_PC_SAMPLES || name.kind == ATT_PC_SAMPLES_CSV) {
        name.kind = ATT_PC_SAMPLES_CSV;
        return add_file(inventory, given, name, false) || fail_memory(error);
    }
    tks_error problem = {0};
    if (att_is_meant_as_container(input_of_file(given.path), &problem))
        return att_inventory_add_container(inventory, input_of_file(given.path), error) &&
               att_group_files(inventory, error);
    if (error_hand_over(&problem, problem.status ? error : NULL) != TKS_OK)
        return false;
    /* If it only has the name of one, the listing's reader says what is wrong with it. */
    bool is_named_as_listing = name.kind == ATT_CODE_JSON || name.kind == ATT_STATS_CSV;
    if (content == ATT_CONTENT_LISTING || (content == ATT_CONTENT_FOREIGN && is_named_as_listing)) {
        name.kind = ATT_STATS_CSV;
        if (!add_file(inventory, given, name, false))
            return fail_memory(error);
        return att_group_files(inventory, error);
    }
    if (name.kind > ATT_CODE_JSON)
        return add_folder(inventory, given.folder, 0, BY_NAME, error) && att_group_files(inventory, error);
    if (content != ATT_CONTENT_FOREIGN || name.kind == ATT_RESULTS_JSON)
        return fail(error, TKS_ERROR_INPUT, "%s is %s, not a trace. Give the folder that holds the .att files", path,
                    content == ATT_CONTENT_CODE_OBJECT ? "an ELF file" : "a results file");
    return true;
}

bool att_inventory_add_objects(struct att_inventory *inventory, const char *path, tks_error *error)
{
    if (path_is_folder(path))
        return add_folder(inventory, path, FOLDER_ANY_DEPTH, NAMED_BY_USER, error);
    struct folder_file file;
    enum att_content content;
    if (!look_at(inventory, path, &file, &content, error))
        return false;
    if (content != ATT_CONTENT_CODE_OBJECT)
        return fail(error, TKS_ERROR_INPUT, "%s is neither a folder nor a code object (an ELF file)", path);
    struct att_name name = att_parse_name(file.name);
    name = name.kind == ATT_OBJECT_FILE ? name : (struct att_name){ATT_OBJECT_FILE, .tag = ""};
    if (!add_file(inventory, file, name, true))
        return fail_memory(error);
    ARRAY_LAST(&inventory->objects)->named_itself = true;
    return true;
}

static bool is_trace_name(const char *name)
{
    enum att_file_kind kind = att_parse_name(name).kind;
    return kind == ATT_STREAM_FILE || kind >= ATT_STATS_CSV || text_equal(name, ATT_PORTABLE_INDEX);
}

bool att_recognises(const char *path, tks_error *error)
{
    uint64_t size;
    enum att_content content;
    if (!path_is_folder(path))
        return is_known_name(path_name(path)) || att_is_meant_as_container(input_of_file(path), error) ||
               (att_sniff(input_of_file(path), &size, &content, error) && content <= ATT_CONTENT_LISTING);
    return folder_holds(path, is_trace_name, error);
}

bool att_holds_renamed(const char *folder, tks_error *error)
{
    return att_folder_holds_container(folder, error) ||
           folder_holds_sniffed(folder, FOLDER_ANY_DEPTH, is_surely_stream, error) ||
           folder_holds(folder, att_is_left_by_profiler, error);
}

bool att_inventory_scan(struct att_inventory *inventory, const char *path, tks_error *error)
{
    bool is_folder = path_is_folder(path);
    bool scanned = is_folder ? scan_folder(inventory, path, error) : scan_file(inventory, path, error);
    if (!scanned)
        return false;
    if (inventory->captures.count == 0 && inventory->container_failure.status != TKS_OK)
        return error_hand_over(&inventory->container_failure, error) == TKS_OK;
    return inventory->captures.count > 0 || att_fail_no_trace(inventory, path, is_folder, error);
}
