#include "gpu/capture/container/find.h"

#include "base/text.h"
#include "gpu/capture/container/add.h"

static bool is_renamed_container(const char *path, tks_error *error)
{
    return !att_may_name_container(path_name(path)) && att_is_surely_container(input_of_file(path), error);
}

bool att_folder_holds_container(const char *folder, tks_error *error)
{
    struct arena arena = {0};
    folder_files found = {0};
    struct warnings ignored = {0};
    bool is_listed = folder_list(folder, FOLDER_ANY_DEPTH, att_may_name_container, &arena, &found, &ignored, error);
    bool holds = false;
    for (size_t i = 0; is_listed && !holds && i < found.count; i++)
        holds = att_is_surely_container(input_of_file(found.items[i].path), error);
    free(found.items);
    warnings_free(&ignored);
    arena_free(&arena);
    return holds || (is_listed && folder_holds_sniffed(folder, FOLDER_ANY_DEPTH, is_renamed_container, error));
}

static bool add_all(struct att_inventory *inventory, const folder_files *found, tks_error *error)
{
    for (size_t i = 0; i < found->count; i++) {
        const char *path = found->items[i].path;
        const char *original = arena_text(&inventory->arena, path, unpacked_name_length(path));
        if (!original)
            return fail_memory(error);
        /* `gzip -k` leaves a file twice. */
        bool is_packed_copy = !text_equal(original, path) && path_is_readable(original);
        if (!is_packed_copy && !att_inventory_try_container(inventory, input_of_file(path), error))
            return false;
    }
    return true;
}

bool att_add_named_containers(struct att_inventory *inventory, const char *folder, tks_error *error)
{
    folder_files found = {0};
    bool ok = folder_list(folder, FOLDER_ANY_DEPTH, att_may_name_container, &inventory->arena, &found,
                          &inventory->warnings, error) &&
              add_all(inventory, &found, error);
    free(found.items);
    return ok;
}

bool att_add_renamed_containers(struct att_inventory *inventory, const char *folder, tks_error *error)
{
    folder_files found = {0};
    bool ok =
        folder_list_sniffed(folder, is_renamed_container, &inventory->arena, &found, &inventory->warnings, error) &&
        add_all(inventory, &found, error);
    free(found.items);
    return ok;
}
