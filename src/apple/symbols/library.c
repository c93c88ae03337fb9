#include "apple/symbols/library.h"

#include "apple/symbols/archive.h"
#include "apple/symbols/dsym.h"
#include "apple/symbols/extract.h"
#include "base/text.h"
#include "os/folder.h"

#include <string.h>

enum { UUID_BYTES = 16, MAX_ARCHIVE_BYTES = 1 << 30 };
/* What a table takes for each byte of its archive, at most. */
enum { COST_PER_ARCHIVE_BYTE = 6 };

/* From the one that knows most. A program as it is shipped has lost most of its names, and an extract has only what
 * one trace needs. */
enum file_kind { FILE_DSYM, FILE_ARCHIVE, FILE_PROGRAM, FILE_EXTRACT };

struct symbol_file {
    struct symbol_file *next;
    enum file_kind kind;
    struct macho_image image; /* of an archive, only the input */
    bool is_read;
    struct macho_contents contents;
    struct dsym *dsym;
};

static bool add_file(struct symbol_library *library, enum file_kind kind, const struct macho_image *image)
{
    struct map_entry *entry = map_put(&library->by_uuid, image->uuid, UUID_BYTES);
    if (!entry)
        return kdebug_fail_memory(library->source);
    struct symbol_file *first = entry->value, **link = &first;
    while (*link && (*link)->kind < kind)
        link = &(*link)->next;
    /* A build folder has many copies of one program. Extracts differ, though. */
    if (*link && (*link)->kind == kind && kind != FILE_EXTRACT)
        return true;
    struct symbol_file *file = arena_alloc(&library->arena, sizeof *file);
    if (!file)
        return kdebug_fail_memory(library->source);
    *file = (struct symbol_file){*link, kind, *image, .is_read = false};
    *link = file;
    entry->value = first;
    return true;
}

/* One file that cannot be used leaves the others. */
static void report(struct symbol_library *library, const tks_error *problem)
{
    if (problem->status == TKS_ERROR_MEMORY)
        kdebug_fail_memory(library->source);
    else
        kdebug_warn(library->source, "BAD_SYMBOLS", "%s", problem->message);
}

static bool is_any_name(const char *name)
{
    (void)name;
    return true;
}

static bool add_if_extract(struct symbol_library *library, const struct folder_file *file)
{
    struct macho_image image = {.input = input_of_file(file->path)};
    if (!symbol_file_name_has_uuid(file->name, SYMBOL_EXTRACT_ENDING, image.uuid))
        return false;
    add_file(library, FILE_EXTRACT, &image);
    return true;
}

/* Extracts go straight into the library, and set `*has_extracts`. */
static bool find_in_folder(struct symbol_library *library, const char *folder, macho_images *images, bool *has_extracts)
{
    struct kdebug_source *source = library->source;
    folder_files files = {0};
    struct warnings unreadable = {0};
    folder_list(folder, FOLDER_ANY_DEPTH, is_any_name, &library->arena, &files, &unreadable, &source->error);
    bool has_bad_file = false;
    for (size_t i = 0; kdebug_ok(source) && i < files.count; i++) {
        if (add_if_extract(library, &files.items[i])) {
            *has_extracts = true;
            continue;
        }
        tks_error problem;
        if (macho_find_images(input_of_file(files.items[i].path), images, &problem))
            continue;
        has_bad_file = true;
        report(library, &problem);
    }
    if (has_bad_file && images->count == 0 && kdebug_ok(source))
        fail(&source->error, TKS_ERROR_INPUT, "%s holds no Mach-O file or dSYM that can be read", folder);
    free(files.items);
    if (!warnings_deliver(&unreadable, source->on_warning, source->user))
        kdebug_fail_memory(source);
    return kdebug_ok(source);
}

bool symbol_library_add_path(struct symbol_library *library, const char *given)
{
    tks_error *error = &library->source->error;
    const char *path = arena_string(&library->arena, given);
    if (!path)
        return kdebug_fail_memory(library->source);
    macho_images images = {0};
    bool has_extracts = false;
    bool ok = path_is_folder(path) ? find_in_folder(library, path, &images, &has_extracts)
                                   : macho_find_images(input_of_file(path), &images, error);
    if (ok && images.count == 0 && !has_extracts)
        ok = fail(error, TKS_ERROR_ARGUMENT, "%s %s 64-bit Mach-O file or dSYM with a UUID, so it has no symbols", path,
                  path_is_folder(path) ? "holds no" : "is no");
    for (size_t i = 0; ok && i < images.count; i++)
        ok = add_file(library, images.items[i].has_dwarf ? FILE_DSYM : FILE_PROGRAM, &images.items[i]);
    library->given_count += images.count;
    free(images.items);
    return ok;
}

bool symbol_library_add_archive(struct symbol_library *library, const uint8_t uuid[16], struct input archive)
{
    struct macho_image image = {.input = archive};
    memcpy(image.uuid, uuid, UUID_BYTES);
    return add_file(library, FILE_ARCHIVE, &image);
}

static bool read_archive(struct symbol_library *library, struct input_reader *reader, struct macho_contents *contents,
                         tks_error *problem)
{
    if (reader->size > MAX_ARCHIVE_BYTES)
        return fail(problem, TKS_ERROR_INPUT, "%s is larger than the limit of 1 GiB", reader->input.name);
    size_t size = (size_t)reader->size;
    if (!kdebug_remember(library->source, (uint64_t)size * COST_PER_ARCHIVE_BYTE, "symbols"))
        return true;
    contents->names = calloc(size + 1, 1);
    if (!contents->names)
        return fail_memory(problem);
    if (!input_read_exactly(reader, contents->names, size, 0, problem))
        return false;
    tks_error cause;
    if (symbol_archive_parse(contents->names, size, &contents->table, &cause))
        return true;
    return fail(problem, cause.status, "%s %s", reader->input.name, cause.message);
}

static void read_file(struct symbol_library *library, struct symbol_file *file)
{
    tks_error problem = {0};
    struct input_reader reader;
    file->is_read = true;
    bool is_macho = file->kind == FILE_DSYM || file->kind == FILE_PROGRAM;
    library->given_used += is_macho;
    if (is_macho) {
        macho_read(&file->image, &file->contents, &problem);
    } else if (input_open(&reader, file->image.input, &problem)) {
        read_archive(library, &reader, &file->contents, &problem);
        input_close(&reader);
    }
    if (problem.status != TKS_OK)
        macho_contents_free(&file->contents);
    else if (file->kind == FILE_DSYM)
        file->dsym = dsym_open(&file->image, &file->contents, &problem);
    if (problem.status != TKS_OK)
        report(library, &problem);
}

static const struct symbol_segment *segment_in(struct symbol_library *library, struct symbol_file *file,
                                               const char *name)
{
    if (!file->is_read)
        read_file(library, file);
    return symbol_table_segment(&file->contents.table, name);
}

static bool find_in_file(struct symbol_library *library, struct symbol_file *file, const char *segment_name,
                         uint64_t offset, struct symbol_hit *hit)
{
    const struct symbol_segment *segment = segment_in(library, file, segment_name);
    if (!segment || offset >= segment->size)
        return false;
    uint64_t address = segment->address + offset;
    const struct symbol_table *unit = NULL;
    if (file->dsym && !dsym_table_at(file->dsym, address, &unit))
        return kdebug_fail_memory(library->source);
    return (unit && symbol_table_find(unit, address, hit)) || symbol_table_find(&file->contents.table, address, hit);
}

bool symbol_library_find(struct symbol_library *library, const uint8_t uuid[16], const char *segment, uint64_t offset,
                         struct symbol_hit *hit)
{
    for (struct symbol_file *file = map_get(&library->by_uuid, uuid, UUID_BYTES); file; file = file->next) {
        if (find_in_file(library, file, segment, offset, hit)) {
            ((struct symbol_range *)hit->function)->was_found = true; /* the tables are the library's own */
            return true;
        }
    }
    return false;
}

uint64_t symbol_library_segment_size(struct symbol_library *library, const uint8_t uuid[16], const char *segment)
{
    for (struct symbol_file *file = map_get(&library->by_uuid, uuid, UUID_BYTES); file; file = file->next) {
        const struct symbol_segment *found = segment_in(library, file, segment);
        if (found)
            return found->size;
    }
    return 0;
}

/* False when memory runs out. */
static bool extract_from_file(struct symbol_table *extract, const struct symbol_file *file)
{
    const struct symbol_table *whole = &file->contents.table;
    if (!extract_add_segments(extract, whole) || !extract_add_found(extract, whole, whole))
        return false;
    for (size_t unit = 0; dsym_table_numbered(file->dsym, unit); unit++)
        if (!extract_add_found(extract, dsym_table_numbered(file->dsym, unit), whole))
            return false;
    return true;
}

bool symbol_library_extract(const struct symbol_library *library, const uint8_t uuid[16], struct symbol_table *extract)
{
    for (const struct symbol_file *file = map_get(&library->by_uuid, uuid, UUID_BYTES); file; file = file->next)
        if (!extract_from_file(extract, file))
            return false;
    return true;
}

bool symbol_file_name_has_uuid(const char *name, const char *ending, uint8_t uuid[16])
{
    enum { UUID_LETTERS = 36 };
    char letters[UUID_LETTERS + 1] = "";
    memcpy(letters, name, strnlen(name, UUID_LETTERS));
    return text_equal(name + strlen(letters), ending) && text_to_uuid(letters, uuid);
}

void symbol_library_free(struct symbol_library *library)
{
    for (size_t i = 0; i < library->by_uuid.capacity; i++) {
        const struct map_entry *entry = &library->by_uuid.entries[i];
        for (struct symbol_file *file = entry->key ? entry->value : NULL; file; file = file->next) {
            dsym_close(file->dsym);
            macho_contents_free(&file->contents);
        }
    }
    map_free(&library->by_uuid);
    arena_free(&library->arena);
}
