#include "html/places.h"

#include "base/text.h"
#include "html/paths.h"
#include "os/folder.h"

/* No family looks further above the folder around its trace. */
enum { MAX_CLIMB = 2 };

/* The anchors of one trace, the innermost first. */
struct area {
    struct anchor anchors[MAX_CLIMB + 3];
    size_t count;
};

bool places_add_given(struct places *places, const char *path, tks_error *error)
{
    tks_error problem = {0};
    const char *plain = plain_path(&places->cargo->arena, path, &problem);
    /* A flag may name what does not exist, as in "--llvm none", and then no file lies there. */
    if (!plain)
        return problem.status != TKS_ERROR_MEMORY || fail_memory(error);
    return ARRAY_PUSH(&places->given, plain) || fail_memory(error);
}

void places_free(struct places *places)
{
    free((void *)places->given.items);
    free(places->flagged.items);
    map_free(&places->flags);
    map_free(&places->extras);
}

static const char *folder_of(struct arena *arena, const char *path)
{
    return arena_text(arena, path, path[0] ? (size_t)(path_name(path) - path) - 1 : 0);
}

/* The outermost that holds the path; NULL if there is none. */
static const char *given_around(const struct places *places, const char *path)
{
    const char *outermost = NULL;
    for (size_t i = 0; i < places->given.count; i++) {
        const char *given = places->given.items[i];
        if (path_below(given, path) && (!outermost || strlen(given) < strlen(outermost)))
            outermost = given;
    }
    return outermost;
}

/* How many of the folders above the trace, which are listed from the inside, the copy needs. What the user named needs
 * none, since a flag leads to it. */
static size_t count_needed(const struct places *places, const struct walk *walk, const char *const *folders)
{
    size_t needed = 1;
    for (size_t i = 0; i < walk->files.count; i++) {
        const char *path = walk->files.items[i].path;
        size_t level = 0;
        while (level <= MAX_CLIMB && !path_below(folders[level], path))
            level++;
        if (level <= MAX_CLIMB && !given_around(places, path))
            needed = MAX(needed, level + 1);
    }
    return needed;
}

/* A failure shows in the arena. */
static const char *place_in_folder(struct arena *arena, const char *folder_place, const char *path)
{
    const char *folder = arena_format(arena, "%s/", folder_place);
    return folder ? place_join(arena, folder, harmless_name(path)) : NULL;
}

/* False when memory runs out. */
static bool find_area(struct area *area, const struct places *places, const struct walk *walk, const char *root)
{
    struct arena *arena = &places->cargo->arena;
    const char *paths[MAX_CLIMB + 2] = {walk->path};
    for (size_t i = 1; i < COUNT_OF(paths); i++) {
        paths[i] = folder_of(arena, paths[i - 1]);
        if (!paths[i])
            return false;
    }
    size_t top = count_needed(places, walk, paths + 1);
    area->count = top + 1;
    area->anchors[top] = (struct anchor){paths[top], root};
    for (size_t i = top; i-- > 0 && !arena->failed;)
        area->anchors[i] = (struct anchor){paths[i], place_in_folder(arena, area->anchors[i + 1].place, paths[i])};
    /* A family may also name the trace's files with all links resolved. */
    const char *resolved = arena->failed ? NULL : path_resolve(arena, walk->path);
    if (resolved && !path_below(paths[top], resolved))
        area->anchors[area->count++] = (struct anchor){resolved, area->anchors[0].place};
    return !arena->failed;
}

/* NULL if none of the anchors holds the path, or if memory runs out. */
static const char *place_by(struct arena *arena, const struct anchor *anchors, size_t count, const char *path)
{
    for (size_t i = 0; i < count; i++) {
        const char *rest = path_below(anchors[i].path, path);
        if (rest)
            return place_join(arena, anchors[i].place, rest);
    }
    return NULL;
}

/* What the user named keeps its name. Of any other file, only that of the file itself is kept. */
static const char *place_elsewhere(struct places *places, const char *path)
{
    struct arena *arena = &places->cargo->arena;
    const char *given = given_around(places, path);
    const char *anchor = given ? given : folder_of(arena, path);
    struct map_entry *entry = anchor ? map_put(&places->extras, anchor, strlen(anchor)) : NULL;
    if (entry && !entry->value) {
        const char *folder = arena_format(arena, "/files/extra-%zu", places->extras.count);
        entry->value = (void *)(folder && given ? place_in_folder(arena, folder, given) : folder);
    }
    return entry && entry->value ? place_join(arena, entry->value, path_below(anchor, path)) : NULL;
}

/* NULL when memory runs out. */
static const char *place_of(struct places *places, const struct area *area, const char *path)
{
    struct arena *arena = &places->cargo->arena;
    const char *place = place_by(arena, area->anchors, area->count, path);
    if (!place)
        place = place_by(arena, places->flagged.items, places->flagged.count, path);
    if (!place)
        place = place_elsewhere(places, path);
    return arena->failed ? NULL : place;
}

static bool add_at(struct cargo *cargo, struct cargo_file file, const char *place, tks_error *error)
{
    file.place = place;
    return place ? cargo_add_file(cargo, file, error) : fail_memory(error);
}

/* The file's real path, if a link leads to it out of the innermost of the area's folders that it seems to lie in. */
static const char *target_outside(struct arena *arena, const struct area *area, const char *path)
{
    for (size_t i = 0; i < area->count; i++) {
        if (!path_below(area->anchors[i].path, path))
            continue;
        const char *folder = path_resolve(arena, area->anchors[i].path);
        const char *target = folder ? path_resolve(arena, path) : NULL;
        return target && !path_below(folder, target) ? target : NULL;
    }
    return NULL;
}

/* A link in a stranger's trace can lead to any file of the user's. What the user named is no surprise, though. */
static bool count_if_linked(struct places *places, const struct area *area, const struct walked_file *walked)
{
    const char *file = input_holding_file(&walked->file.content);
    struct arena scratch = {0};
    const char *path = file ? plain_path(&scratch, file, NULL) : NULL;
    const char *target = path && !given_around(places, path) ? target_outside(&scratch, area, path) : NULL;
    if (target && places->linked_count++ == 0)
        places->first_linked = arena_string(&places->cargo->arena, target);
    bool has_memory = !scratch.failed && !places->cargo->arena.failed;
    arena_free(&scratch);
    return has_memory;
}

/* A flag of an earlier trace also serves this one, which must find its files there although they lie beside it too. */
static bool add_file(struct places *places, const struct area *area, const struct walked_file *walked, tks_error *error)
{
    struct cargo *cargo = places->cargo;
    if (!count_if_linked(places, area, walked))
        return fail_memory(error);
    if (!add_at(cargo, walked->file, place_of(places, area, walked->path), error))
        return false;
    const char *by_flag = place_by(&cargo->arena, places->flagged.items, places->flagged.count, walked->path);
    if (!by_flag)
        return !cargo->arena.failed || fail_memory(error);
    return add_at(cargo, walked->file, by_flag, error);
}

static bool add_flag(struct places *places, const struct area *area, const struct walked_flag *flag, tks_error *error)
{
    struct cargo *cargo = places->cargo;
    const char *key = arena_format(&cargo->arena, "%s %s", flag->name, flag->path);
    struct map_entry *entry = key ? map_put(&places->flags, key, strlen(key)) : NULL;
    if (!entry)
        return fail_memory(error);
    if (entry->value)
        return true;
    entry->value = places;
    const struct anchor anchor = {flag->path, place_of(places, area, flag->path)};
    if (!anchor.place || !ARRAY_PUSH(&places->flagged, anchor))
        return fail_memory(error);
    return cargo_add_flag_word(cargo, flag->name, error) && cargo_add_flag_word(cargo, anchor.place, error);
}

const char *places_add_walk(struct places *places, const struct walk *walk, const char *root, tks_error *error)
{
    struct area area;
    if (!find_area(&area, places, walk, root)) {
        fail_memory(error);
        return NULL;
    }
    for (size_t i = 0; i < walk->files.count; i++)
        if (!add_file(places, &area, &walk->files.items[i], error))
            return NULL;
    for (size_t i = 0; i < walk->flags.count; i++)
        if (!add_flag(places, &area, &walk->flags.items[i], error))
            return NULL;
    return area.anchors[0].place;
}
