#include "apple/instruments/bundle.h"

#include "apple/instruments/xctrace.h"
#include "base/text.h"
#include "os/folder.h"
#include "os/zip.h"
#include "text/xml_read.h"

#include <ctype.h>
#include <stdio.h>
#include <strings.h>

enum { MAX_PATH_BYTES = 256, XML_SEARCHED_BYTES = 64 << 10 };

static bool is_one_of(const char *name, const char *const *names, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (strcasecmp(name, names[i]) == 0)
            return true;
    return false;
}

/* No other program has files of these names. */
static bool is_telling_name(const char *name)
{
    static const char *const names[] = {"form.template", "bulkstore", "bulkstore_descriptor", "integeruniquer.index"};
    return is_one_of(name, names, COUNT_OF(names));
}

static bool is_wanted_name(const char *name)
{
    static const char *const names[] = {"schema.xml", "strings", "integeruniquer.data"};
    static const char *const endings[] = {".etypes", ".symbolsarchive", ".oa", "-sampler.data"};
    for (size_t i = 0; i < COUNT_OF(endings); i++)
        if (text_ends_any_case(name, endings[i]))
            return true;
    return is_telling_name(name) || is_one_of(name, names, COUNT_OF(names));
}

static bool note_root(void *user, const char *name, const char **attributes, unsigned depth)
{
    (void)attributes;
    (void)depth;
    *(bool *)user = text_equal(name, "trace-query-result") || text_equal(name, "trace-toc");
    return false;
}

static bool is_xml(const char *path, tks_error *error)
{
    struct window window;
    if (!window_open_unpacked(&window, input_of_file(path), error))
        return false;
    xctrace_skip_blanks(&window);
    size_t size = MIN(window_fill(&window, XML_SEARCHED_BYTES), XML_SEARCHED_BYTES);
    struct window start;
    bool is_export = false;
    tks_error problem = {0};
    if (window_open(&start, input_of_memory(path, window.at, size), &problem)) {
        xml_read(&start, &(struct xml_visitor){.begin = note_root}, &is_export, &problem);
        window_close(&start);
    }
    window_close(&window);
    if (problem.status == TKS_ERROR_MEMORY)
        fail_memory(error);
    return is_export;
}

bool bundle_is_zipped(const char *path, tks_error *error)
{
    if (!zip_is_archive(input_of_file(path), error))
        return false;
    struct arena arena = {0};
    archive_members members = {0};
    bool found = zip_list(input_of_file(path), is_telling_name, &arena, &members, error) && members.count > 0;
    free(members.items);
    arena_free(&arena);
    return found;
}

static bool is_saved_in_file(const char *path, tks_error *error)
{
    tks_error problem = {0};
    bool found = bundle_is_zipped(path, &problem) || (problem.status == TKS_OK && is_xml(path, &problem));
    if (problem.status != TKS_OK)
        error_hand_over(&problem, error);
    return found;
}

/* The number that follows `before` at the start of `text`, or 0. Sets `*rest` to what follows that. */
static uint32_t number_after(const char *text, const char *before, const char **rest)
{
    size_t length = strlen(before);
    *rest = "";
    if (strncasecmp(text, before, length) != 0 || !isdigit((unsigned char)text[length]))
        return 0;
    char *end;
    unsigned long long number = strtoull(text + length, &end, 10);
    *rest = end;
    return number <= INT32_MAX ? (uint32_t)number : 0;
}

/* If the folder is the TraceN.run of a bundle: that bundle's path. Otherwise NULL. */
static const char *bundle_around(const char *folder, struct arena *arena, uint32_t *run)
{
    const char *resolved = path_resolve(arena, folder), *rest = "";
    *run = resolved ? number_after(path_name(resolved), "Trace", &rest) : 0;
    const char *parent = *run && strcasecmp(rest, ".run") == 0 ? path_parent(arena, folder) : NULL;
    const char *corespace = parent ? path_join(arena, parent, "corespace") : NULL;
    if (corespace && path_is_folder(corespace))
        return parent;
    *run = 0;
    return NULL;
}

bool bundle_recognises(const char *path, tks_error *error)
{
    if (!path_is_folder(path))
        return is_saved_in_file(path, error);
    struct arena arena = {0};
    uint32_t run;
    bool is_run = bundle_around(path, &arena, &run) != NULL;
    if (arena.failed)
        fail_memory(error);
    arena_free(&arena);
    return is_run || folder_holds(path, is_telling_name, error);
}

bool bundle_lies_in(const char *folder, tks_error *error)
{
    return folder_holds_sniffed(folder, 0, is_saved_in_file, error);
}

/* Files and members are gathered with their whole paths, before it is known where the bundle begins. */
static bool add_file(struct bundle *bundle, const char *path, struct input input, uint64_t stored_size)
{
    char *lower = arena_string(&bundle->arena, path);
    for (char *letter = lower; letter && *letter; letter++)
        *letter = (char)tolower((unsigned char)*letter);
    bundle->stored_bytes += stored_size;
    return lower && ARRAY_PUSH(&bundle->files, (struct bundle_file){lower, input});
}

static bool gather_members(struct bundle *bundle, tks_error *error)
{
    archive_members members = {0};
    bool ok = zip_list(input_of_file(bundle->name), is_wanted_name, &bundle->arena, &members, error);
    for (size_t i = 0; ok && i < members.count; i++) {
        const struct archive_member *member = &members.items[i];
        ok = add_file(bundle, member->path, member->input, member->stored_size) || fail_memory(error);
    }
    free(members.items);
    return ok;
}

static bool gather_files(struct bundle *bundle, tks_error *error)
{
    folder_files files = {0};
    /* What cannot be listed is missed later, with a warning that says what it costs. */
    struct warnings unreadable = {0};
    bool ok = folder_list(bundle->name, FOLDER_ANY_DEPTH, is_wanted_name, &bundle->arena, &files, &unreadable, error);
    for (size_t i = 0; ok && i < files.count; i++) {
        const struct folder_file *file = &files.items[i];
        ok = add_file(bundle, file->path, input_of_file(file->path), file->size) || fail_memory(error);
    }
    free(files.items);
    warnings_free(&unreadable);
    return ok;
}

/* How much of the path leads to the bundle that the file tells of. SIZE_MAX if it tells of none. */
static size_t root_length(const char *path)
{
    const char *name = path_name(path), *corespace = NULL;
    if (text_equal(name, "form.template"))
        return (size_t)(name - path);
    for (const char *at = strstr(path, "corespace/"); at; at = strstr(at + 1, "corespace/"))
        if (at == path || at[-1] == '/')
            corespace = at;
    return corespace && is_telling_name(name) ? (size_t)(corespace - path) : SIZE_MAX;
}

/* Keeps the files of the first bundle, and makes their paths relative to it. */
static bool keep_first_bundle(struct bundle *bundle)
{
    struct map roots = {0};
    const char *root = NULL;
    bool ok = true;
    for (size_t i = 0; ok && i < bundle->files.count; i++) {
        const char *path = bundle->files.items[i].path;
        size_t length = root_length(path);
        const struct map_entry *entry = length != SIZE_MAX ? map_put(&roots, path, length) : NULL;
        ok = entry || length == SIZE_MAX;
        if (entry && (!root || strcmp(entry->key, root) < 0))
            root = entry->key;
    }
    size_t kept = 0;
    for (size_t i = 0; ok && root && i < bundle->files.count; i++) {
        struct bundle_file file = bundle->files.items[i];
        if (text_starts(file.path, root))
            bundle->files.items[kept++] = (struct bundle_file){file.path + strlen(root), file.input};
    }
    bundle->files.count = kept;
    bundle->other_bundles = root ? roots.count - 1 : 0;
    map_free(&roots);
    return ok;
}

static bool add_store(struct bundle *bundle, uint32_t number, const char *file)
{
    struct map_entry *entry = map_put(&bundle->files_by_path, file, (size_t)(path_name(file) - file) - 1);
    if (!entry)
        return false;
    /* The files are sorted, so those of one store follow each other, as do the stores of one run. */
    if (bundle->runs.count == 0 || ARRAY_LAST(&bundle->runs)->number != number)
        if (!ARRAY_PUSH(&bundle->runs, (struct bundle_run){.number = number}))
            return false;
    struct bundle_run *run = ARRAY_LAST(&bundle->runs);
    return (run->stores.count > 0 && *ARRAY_LAST(&run->stores) == entry->key) || ARRAY_PUSH(&run->stores, entry->key);
}

static bool index_file(struct bundle *bundle, struct bundle_file *file)
{
    struct map_entry *entry = map_put(&bundle->files_by_path, file->path, strlen(file->path));
    if (!entry)
        return false;
    entry->value = file;
    bundle->has_allocations |= text_ends_any_case(file->path, ".oa");
    bundle->has_old_samples |= text_ends_any_case(file->path, "-sampler.data");
    const char *rest;
    uint32_t run = number_after(file->path, "corespace/run", &rest);
    bool is_of_store = run > 0 && text_starts(rest, "/core/stores/") && strchr(rest + strlen("/core/stores/"), '/');
    return !is_of_store || add_store(bundle, run, file->path);
}

/* Digits are compared as numbers, so that store 10 follows store 9. */
static int by_path(const void *left, const void *right)
{
    const char *a = ((const struct bundle_file *)left)->path, *b = ((const struct bundle_file *)right)->path;
    for (;; a++, b++) {
        size_t a_digits = strspn(a, "0123456789"), b_digits = strspn(b, "0123456789");
        if (a_digits > 0 && b_digits > 0 && a_digits != b_digits)
            return COMPARE(a_digits, b_digits);
        if (*a != *b || !*a)
            return COMPARE(*a, *b);
    }
}

static bool index_files(struct bundle *bundle)
{
    if (!keep_first_bundle(bundle))
        return false;
    ARRAY_SORT(&bundle->files, by_path);
    for (size_t i = 0; i < bundle->files.count; i++)
        if (!index_file(bundle, &bundle->files.items[i]))
            return false;
    return true;
}

static bool find_in_file(struct bundle *bundle, tks_error *error)
{
    struct input_reader reader;
    struct input input = input_of_file(bundle->name);
    if (!input_open(&reader, input, error))
        return false;
    uint64_t size = reader.size;
    input_close(&reader);
    tks_error problem = {0};
    bundle->is_xml = !zip_is_archive(input, &problem);
    if (problem.status != TKS_OK)
        return error_hand_over(&problem, error) == TKS_OK;
    if (bundle->is_xml)
        return add_file(bundle, "", input, size) || fail_memory(error);
    return gather_members(bundle, error) && (index_files(bundle) || fail_memory(error));
}

static bool is_any_name(const char *name)
{
    (void)name;
    return true;
}

static bool find_file_in_folder(struct bundle *bundle, tks_error *error)
{
    folder_files files = {0};
    struct warnings unreadable = {0};
    tks_error problem = {0};
    folder_list(bundle->name, 0, is_any_name, &bundle->arena, &files, &unreadable, &problem);
    size_t found = 0;
    for (size_t i = 0; problem.status != TKS_ERROR_MEMORY && i < MIN(files.count, FOLDER_MAX_SNIFFED); i++)
        if (is_saved_in_file(files.items[i].path, &problem) && found++ == 0)
            bundle->name = files.items[i].path;
    free(files.items);
    warnings_free(&unreadable);
    if (problem.status == TKS_ERROR_MEMORY || (found == 0 && problem.status != TKS_OK))
        return error_hand_over(&problem, error) == TKS_OK;
    if (found == 0)
        return fail(error, TKS_ERROR_INPUT, "%s holds none of the files of an Instruments bundle", bundle->name);
    bundle->stored_bytes = 0;
    bool ok = find_in_file(bundle, error);
    bundle->other_bundles += found - 1;
    return ok;
}

bool bundle_find(struct bundle *bundle, const char *path, tks_error *error)
{
    bool is_folder = path_is_folder(path);
    const char *around = is_folder ? bundle_around(path, &bundle->arena, &bundle->named_run) : NULL;
    size_t length = strlen(path);
    while (length > 1 && path[length - 1] == '/')
        length--;
    bundle->name = around ? around : arena_text(&bundle->arena, path, length);
    if (bundle->arena.failed)
        return fail_memory(error);
    if (!is_folder)
        return find_in_file(bundle, error);
    if (!gather_files(bundle, error))
        return false;
    if (!index_files(bundle))
        return fail_memory(error);
    return bundle->files.count > 0 || find_file_in_folder(bundle, error);
}

void bundle_free(struct bundle *bundle)
{
    for (size_t i = 0; i < bundle->runs.count; i++)
        free((void *)bundle->runs.items[i].stores.items);
    free(bundle->runs.items);
    free(bundle->files.items);
    map_free(&bundle->files_by_path);
    arena_free(&bundle->arena);
}

const struct bundle_file *bundle_file_at(const struct bundle *bundle, const char *folder, const char *name)
{
    char path[MAX_PATH_BYTES];
    int length = snprintf(path, sizeof path, "%s%s%s", folder ? folder : "", folder ? "/" : "", name);
    return length < (int)sizeof path ? map_get(&bundle->files_by_path, path, (size_t)length) : NULL;
}
