#include "npu/results/locate.h"

#include "npu/results/names.h"
#include "os/folder.h"

static bool is_known_name(const char *name)
{
    return aie_is_result_name(name) || aie_is_companion_name(name);
}

bool aie_recognises(const char *path, tks_error *error)
{
    if (path_is_folder(path))
        return folder_holds(path, is_known_name, error);
    return is_known_name(path_name(path)) || aie_result_form(input_of_file(path), error) != AIE_NOT_A_RESULT;
}

static bool is_renamed_file(const char *path, tks_error *error)
{
    return aie_is_renamed_result(input_of_file(path), error);
}

bool aie_holds_renamed(const char *folder, tks_error *error)
{
    return folder_holds_sniffed(folder, 0, is_renamed_file, error);
}

static bool add_companions(struct aie_inventory *inventory, struct aie_folder *folder, tks_error *error)
{
    folder_files files = {0};
    bool ok =
        folder_list(folder->name, 0, aie_is_companion_name, &inventory->arena, &files, &inventory->warnings, error);
    for (size_t i = 0; ok && i < files.count; i++)
        ok = aie_inventory_add_companion(inventory, folder, input_of_file(files.items[i].path)) || fail_memory(error);
    free(files.items);
    return ok;
}

struct aie_folder *aie_locate_folder(struct aie_inventory *inventory, const char *path, tks_error *error)
{
    const char *resolved = path_resolve(&inventory->arena, path);
    bool is_new;
    struct aie_folder *folder = resolved ? aie_inventory_folder(inventory, resolved, path, &is_new) : NULL;
    if (!folder) {
        fail_errno(error, "list", path);
        return NULL;
    }
    if (is_new && !add_companions(inventory, folder, error))
        return NULL;
    return folder;
}

/* Adds the folder of each file, and the results among them. */
static bool add_named(struct aie_inventory *inventory, const folder_files *files, bool *found_any, tks_error *error)
{
    struct aie_folder *folder = NULL;
    for (size_t i = 0; i < files->count; i++) {
        const struct folder_file *file = &files->items[i];
        if (i == 0 || file->folder != file[-1].folder)
            folder = aie_locate_folder(inventory, file->folder, error);
        if (!folder)
            return false;
        folder->whole = true;
        if (!aie_is_result_name(file->name))
            continue;
        *found_any = true;
        if (!aie_inventory_add_result(inventory, folder, input_of_file(file->path), file->size))
            return fail_memory(error);
    }
    return true;
}

/* For a folder in which no result has one of XRT's names. */
static bool add_renamed(struct aie_inventory *inventory, const char *path, bool *found_any, tks_error *error)
{
    struct aie_folder *folder = aie_locate_folder(inventory, path, error);
    if (!folder)
        return false;
    folder_files files = {0};
    bool ok = folder_list(path, 0, aie_has_result_extension, &inventory->arena, &files, &inventory->warnings, error);
    for (size_t i = 0; ok && i < files.count; i++) {
        struct input input = input_of_file(files.items[i].path);
        if (!aie_may_be_renamed_result(input))
            continue;
        *found_any = true;
        ok = aie_inventory_add_result(inventory, folder, input, files.items[i].size) || fail_memory(error);
    }
    free(files.items);
    return ok;
}

static bool add_folder(struct aie_inventory *inventory, const char *path, tks_error *error)
{
    folder_files files = {0};
    bool found_any = false;
    bool ok =
        folder_list(path, FOLDER_ANY_DEPTH, is_known_name, &inventory->arena, &files, &inventory->warnings, error);
    ok = ok && add_named(inventory, &files, &found_any, error);
    free(files.items);
    if (!ok)
        return false;
    if (!found_any && !add_renamed(inventory, path, &found_any, error))
        return false;
    return found_any || aie_fail_without_results(path, files.count > 0, error);
}

static bool require_result(struct input input, tks_error *error)
{
    const char *name = path_name(input.name);
    tks_error problem = {0};
    if (aie_is_result_name(name) || aie_result_form(input, &problem) != AIE_NOT_A_RESULT)
        return true;
    if (error_hand_over(&problem, error) != TKS_OK)
        return false;
    return fail(error, TKS_ERROR_INPUT, "%s is %s. Expected XRT's JSON or Python result, or a filled control buffer",
                input.name, aie_is_companion_name(name) ? "a script or a log" : "not an NPU result, or is damaged");
}

/* Where scripts are named for inferences, a result's place among the others says which is its own. */
static bool add_neighbours(struct aie_inventory *inventory, struct aie_folder *folder, tks_error *error)
{
    if (folder->neighbours.count > 0 || folder->series.count == 0)
        return true;
    folder_files files = {0};
    bool ok = folder_list(folder->name, 0, aie_is_result_name, &inventory->arena, &files, &inventory->warnings, error);
    for (size_t i = 0; ok && i < files.count; i++)
        ok = aie_inventory_add_neighbour(folder, files.items[i].name) || fail_memory(error);
    free(files.items);
    return ok;
}

static bool add_file(struct aie_inventory *inventory, const char *path, tks_error *error)
{
    const char *kept_path = arena_string(&inventory->arena, path);
    const char *parent = path_parent(&inventory->arena, path);
    if (!kept_path || !parent)
        return fail_memory(error);
    struct input input = input_of_file(kept_path);
    struct input_reader reader;
    if (!input_open(&reader, input, error))
        return false;
    uint64_t size = reader.size;
    input_close(&reader);
    if (!require_result(input, error))
        return false;
    struct aie_folder *folder = aie_locate_folder(inventory, parent, error);
    if (!folder || !add_neighbours(inventory, folder, error))
        return false;
    return aie_inventory_add_result(inventory, folder, input, size) || fail_memory(error);
}

bool aie_locate_results(struct aie_inventory *inventory, const char *path, tks_error *error)
{
    return path_is_folder(path) ? add_folder(inventory, path, error) : add_file(inventory, path, error);
}
