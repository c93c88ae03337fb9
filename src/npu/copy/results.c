#include "npu/copy/walk.h"
#include "npu/results/names.h"
#include "os/folder.h"

static bool copy_runs(const struct aie_inventory *inventory, const struct file_sink *sink, tks_error *error)
{
    for (size_t i = 0; i < inventory->runs.count; i++) {
        const struct aie_run *run = &inventory->runs.items[i];
        if (run->info.path && !copy_input(sink, run->input, error))
            return false;
    }
    return true;
}

static bool is_known_name(const char *name)
{
    return aie_is_companion_name(name) || aie_is_result_name(name);
}

/* Any script or log of the folder may turn out to be a run's. Of the results that were not asked for only the names
 * count, which say whose turn it is among the scripts for inferences. */
static bool copy_folder(const struct aie_folder *folder, const struct file_sink *sink, tks_error *error)
{
    struct arena arena = {0};
    folder_files files = {0};
    struct warnings told_before = {0};
    bool ok = folder_list(folder->name, 0, is_known_name, &arena, &files, &told_before, error);
    for (size_t i = 0; ok && i < files.count; i++) {
        const struct folder_file *file = &files.items[i];
        if (aie_is_companion_name(file->name))
            ok = copy_input(sink, input_of_file(file->path), error);
        else if (folder->neighbours.count > 0)
            ok = copy_name(sink, file->path, error);
    }
    warnings_free(&told_before);
    free(files.items);
    arena_free(&arena);
    return ok;
}

/* A folder exists in a copy only if it has a file, and one without scripts still keeps those beside the runs out. */
static bool copy_script_folder(const struct aie_folder *folder, const struct file_sink *sink, tks_error *error)
{
    struct arena arena = {0};
    const char *filler = path_join(&arena, folder->name, "no-scripts");
    bool ok = filler ? folder->script_count > 0 || copy_name(sink, filler, error) : fail_memory(error);
    arena_free(&arena);
    return ok && sink->add_path_flag(sink->user, "--ct", folder->name, error);
}

static bool copy_given(const struct file_sink *sink, const char *flag, const char *path, tks_error *error)
{
    return copy_input(sink, input_of_file(path), error) && sink->add_path_flag(sink->user, flag, path, error);
}

bool result_walk_files(const struct aie_reader *reader, const struct file_sink *sink, tks_error *error)
{
    const struct aie_inventory *inventory = &reader->inventory;
    if (!copy_runs(inventory, sink, error))
        return false;
    for (size_t i = 0; i < inventory->folders.count; i++)
        if (!copy_folder(inventory->folders.items[i], sink, error))
            return false;
    if (reader->script_folder && !copy_script_folder(reader->script_folder, sink, error))
        return false;
    if (reader->script.name && !copy_given(sink, "--ct", reader->script.name, error))
        return false;
    if (!sink->add_note(sink->user,
                        "It holds the results, and the CT scripts and run logs beside them. Those name kernels, layers "
                        "and files, and have dates, process ids and paths, which may name a user.",
                        error))
        return false;
    if (!reader->elf.name)
        return true;
    return copy_given(sink, "--elf", reader->elf.name, error) &&
           sink->add_note(sink->user, "It holds the whole ELF of the control code.", error);
}
