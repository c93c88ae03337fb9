/* A copy gets no program and no dSYM, which are large, and need libdw. For each image it gets an archive with the
 * functions that the trace reaches, whatever file named them here. */
#include "apple/copy/copying.h"
#include "apple/symbols/archive.h"
#include "base/put.h"
#include "os/folder.h"

struct symbol_folder {
    const char *path, *ending;
    size_t image_count;
    bool has_functions;
};

static bool add_archive(struct copying *copying, struct symbol_folder *folder, const uint8_t uuid[16],
                        const struct symbol_table *extract)
{
    char name[2 * PUT_SLACK];
    *put_uuid(name, uuid) = '\0';
    const char *path = arena_format(&copying->arena, "%s/%s%s", folder->path, name, folder->ending);
    struct out archive = {0};
    symbol_archive_write(&archive, extract);
    device_ids_mask(&copying->ids, archive.text.items, archive.text.count);
    bool ok = archive.failed ? fail_memory(copying->error)
                             : copying_add_bytes(copying, path, archive.text.items, archive.text.count);
    out_free(&archive);
    folder->image_count++;
    folder->has_functions |= extract->functions.count > 0;
    return ok;
}

static bool add_archives(struct copying *copying, const struct symbol_library *library, struct symbol_folder *folder)
{
    bool ok = folder->path || fail_memory(copying->error);
    for (size_t i = 0; ok && i < library->by_uuid.capacity; i++) {
        const uint8_t *uuid = library->by_uuid.entries[i].key;
        struct symbol_table extract = {0};
        ok = !uuid || symbol_library_extract(library, uuid, &extract) || fail_memory(copying->error);
        if (ok && extract.segments.count > 0)
            ok = add_archive(copying, folder, uuid, &extract);
        symbol_table_free(&extract);
    }
    if (!ok || !folder->has_functions)
        return ok;
    return copying_add_note(copying, "It holds no program or dSYM, only the names, source paths and lines of the "
                                     "functions that the trace reaches.");
}

bool copy_symbols_into_bundle(struct copying *copying, const struct apple_namer *namer)
{
    struct symbol_folder folder = {.path = path_join(&copying->arena, copying->trace->bundle.name, "symbols/stores"),
                                   .ending = SYMBOL_ARCHIVE_ENDING};
    return add_archives(copying, &namer->library, &folder);
}

bool copy_symbols_beside(struct copying *copying, const struct apple_namer *namer, const char *trace_file)
{
    const struct file_sink *sink = copying->sink;
    struct symbol_folder folder = {.path = arena_format(&copying->arena, "%s.symbols", trace_file),
                                   .ending = SYMBOL_EXTRACT_ENDING};
    if (!add_archives(copying, &namer->library, &folder))
        return false;
    return folder.image_count == 0 || sink->add_path_flag(sink->user, "--symbols", folder.path, copying->error);
}

bool name_source_files(struct copying *copying, const struct apple_namer *namer)
{
    const struct file_sink *sink = copying->sink;
    struct id_map named = {0};
    bool ok = true;
    for (size_t i = 0; ok && sink->wants_sources && i < namer->stacks.count; i++) {
        const struct apple_stack *stack = namer->stacks.items[i];
        for (size_t depth = 0; ok && depth < stack->depth; depth++) {
            const char *file = stack->frames[depth]->file;
            if (!file || id_map_get(&named, (uintptr_t)file))
                continue;
            ok = id_map_set(&named, (uintptr_t)file, copying) ? sink->add_source(sink->user, file, copying->error)
                                                              : fail_memory(copying->error);
        }
    }
    id_map_free(&named);
    return ok;
}
