/* The source pane takes the longest end of a name that its root has. So each file goes at the shortest end of its name
 * that no other name has, which leaves out most of the folders of the machine that built the program. */
#include "html/sources.h"

#include "base/text.h"
#include "family/source_file.h"
#include "html/paths.h"
#include "os/folder.h"

#define SOURCE_ROOT "/files/source"

struct source {
    const char *name;
    const char *found; /* NULL if it may not be read */
};

/* What the names with one end have in common. */
struct ending {
    const char *found;
    bool is_shared; /* by names that lead to different files, or of which only some lead to one */
};

struct search {
    struct cargo *cargo;
    ARRAY(struct source) sources;
    struct map names, endings;
};

/* The end that is one folder longer; NULL if the pane would not look there, as in a hidden folder. */
static const char *longer_end(const char *name, const char *end)
{
    const char *start = end;
    while (start > name && start[-1] == '/')
        start--;
    while (start > name && start[-1] != '/')
        start--;
    return *start != '/' && *start != '.' && start != end ? start : NULL;
}

static bool are_same_file(const char *first, const char *second)
{
    return first && second ? text_equal(first, second) : first == second;
}

static bool count_endings(struct search *search, struct source source)
{
    for (const char *end = path_name(source.name); end; end = longer_end(source.name, end)) {
        struct map_entry *entry = map_put(&search->endings, end, strlen(end));
        if (entry && !entry->value)
            entry->value =
                arena_copy(&search->cargo->arena, &(struct ending){.found = source.found}, sizeof(struct ending));
        if (!entry || !entry->value)
            return false;
        struct ending *ending = entry->value;
        ending->is_shared |= !are_same_file(ending->found, source.found);
    }
    return true;
}

static bool find_source(struct search *search, const char *name, const struct source_roots *roots, tks_error *error)
{
    struct map_entry *entry = map_put(&search->names, name, strlen(name));
    if (!entry)
        return fail_memory(error);
    if (entry->value)
        return true;
    entry->value = search;
    struct arena scratch = {0};
    tks_error why_not = {0};
    struct source_file file = read_source_file(&scratch, roots, NULL, name, &why_not);
    const struct source source = {name, file.text ? arena_string(&search->cargo->arena, file.path) : NULL};
    bool has_memory = !scratch.failed && !search->cargo->arena.failed && why_not.status != TKS_ERROR_MEMORY;
    free(file.text);
    arena_free(&scratch);
    return (has_memory && ARRAY_PUSH(&search->sources, source) && count_endings(search, source)) || fail_memory(error);
}

/* NULL if every end that the pane looks for could also stand for another file. */
static const char *own_end(const struct search *search, const char *name)
{
    for (const char *end = path_name(name); end; end = longer_end(name, end)) {
        const struct ending *ending = map_get(&search->endings, end, strlen(end));
        bool is_whole_name = end == name + strspn(name, "/");
        if (!ending->is_shared || is_whole_name)
            return end;
    }
    return NULL;
}

static bool add_source(struct cargo *cargo, const char *found, const char *end, tks_error *error)
{
    struct cargo_file file;
    if (!cargo_keep_content(cargo, input_of_file(found), &file, error))
        return false;
    const char *path = arena_format(&cargo->arena, "/%s", end);
    const char *plain = path ? plain_path(&cargo->arena, path, error) : NULL;
    file.place = plain ? place_join(&cargo->arena, SOURCE_ROOT, plain) : NULL;
    return file.place ? cargo_add_file(cargo, file, error) : fail_memory(error);
}

static bool add_sources(const struct search *search, tks_error *error)
{
    struct cargo *cargo = search->cargo;
    size_t carried = 0;
    for (size_t i = 0; i < search->sources.count; i++) {
        const struct source *source = &search->sources.items[i];
        const char *end = source->found ? own_end(search, source->name) : NULL;
        if (end && !add_source(cargo, source->found, end, error))
            return false;
        carried += end != NULL;
    }
    if (carried > 0 &&
        !(cargo_add_flag_word(cargo, "--source-root", error) && cargo_add_flag_word(cargo, SOURCE_ROOT, error)))
        return false;
    size_t count = search->sources.count;
    if (count == 0)
        return cargo_add_note(cargo, error, "The trace names no source file to look for.");
    if (count == 1 && carried == 1)
        return cargo_add_note(cargo, error, "It holds the whole text of the source file that the trace names.");
    return cargo_add_note(cargo, error,
                          "It holds the whole text of %zu of the %zu source files that the trace names.%s", carried,
                          count, carried < count ? " The others are not beside the trace or in a --source-root." : "");
}

bool carry_sources(struct cargo *cargo, const text_list *names, const struct source_roots *roots, tks_error *error)
{
    struct search search = {.cargo = cargo};
    bool ok = true;
    for (size_t i = 0; ok && i < names->count; i++)
        ok = find_source(&search, names->items[i], roots, error);
    if (ok)
        ok = add_sources(&search, error);
    free(search.sources.items);
    map_free(&search.names);
    map_free(&search.endings);
    return ok;
}
