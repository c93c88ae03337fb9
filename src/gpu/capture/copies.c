#include "gpu/capture/copies.h"

#include "base/map.h"
#include "base/text.h"

#include <ctype.h>
#include <strings.h>
#include <zlib.h>

enum { READ_BYTES = 32 * 1024 };

/* Equal for a file and its copy. */
struct likeness {
    uint64_t name_hash, size;
    uint64_t checksum; /* 0 unless another file has the same name and size */
};

struct set {
    size_t first, count;
    const struct att_file *files;
};

/* That a set has a file. */
struct holding {
    struct likeness likeness;
    const struct set *set;
};

struct search {
    att_files *files;
    struct warnings *warnings;
    struct likeness *likenesses; /* one for each file */
    ARRAY(struct set) sets;
    struct map first_holders; /* by likeness: a set that is no copy */
    struct map holdings;      /* of all those sets */
};

/* Finds the part of a name that copying leaves alone, and returns its length. */
static size_t find_original_name(const char **name)
{
    const char *of = strstr(*name, " of ");
    if (of && text_starts(*name, "Copy "))
        *name = of + strlen(" of ");
    size_t length = att_numbered_length(*name);
    if (length > 0) {
        /* A further number is no mark of a copy: an export tells the dispatches of two processes apart by one. */
        const char *rest = *name + length;
        size_t digits = rest[0] == '_' ? strspn(rest + 1, "0123456789") : 0;
        return digits > 0 ? length + 1 + digits : length;
    }
    const char *ending = strrchr(*name, '.');
    length = ending ? (size_t)(ending - *name) : strlen(*name);
    length = MIN(length, strcspn(*name, " ("));
    const char *word = strstr(*name, "_copy");
    return word ? MIN(length, (size_t)(word - *name)) : length;
}

static uint64_t hash_name(uint64_t seed, const char *path)
{
    const char *name = path_name(path);
    size_t length = find_original_name(&name);
    return hash_bytes(seed, name, length);
}

static struct likeness outward_likeness(const struct att_file *file)
{
    /* The parts of all ui_output folders have the same names, so there the folder's name counts too. */
    uint64_t seed = file->name.kind >= ATT_CODE_JSON ? hash_name(0, file->folder) : 0;
    return (struct likeness){.name_hash = hash_name(seed, file->input.name), .size = file->size};
}

/* A file that cannot be read is like no other. False when memory runs out. */
static bool take_checksum(struct search *search, size_t index)
{
    const struct att_file *file = &search->files->items[index];
    struct input_reader reader;
    tks_error error = {0};
    bool ok = input_open(&reader, file->input, &error);
    uLong sum = 0;
    for (uint64_t offset = 0; ok && offset < reader.size; offset += READ_BYTES) {
        uint8_t bytes[READ_BYTES];
        size_t size = (size_t)MIN(reader.size - offset, READ_BYTES);
        ok = input_read_exactly(&reader, bytes, size, offset, &error);
        if (ok)
            sum = crc32_z(sum, bytes, size);
    }
    input_close(&reader);
    search->likenesses[index].checksum = ok ? sum : UINT64_MAX - index;
    if (!ok)
        warn(search->warnings, "UNREADABLE", "%s, so it is not known whether that file is a copy", error.message);
    return error.status != TKS_ERROR_MEMORY;
}

/* Reads only the files whose name and size another one shares, which in most folders is none. */
static bool find_likenesses(struct search *search)
{
    struct map last_files = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < search->files->count; i++) {
        search->likenesses[i] = outward_likeness(&search->files->items[i]);
        uint32_t *last = map_index(&last_files, &search->likenesses[i], sizeof(struct likeness));
        ok = last != NULL;
        if (ok && *last != UINT32_MAX)
            ok = take_checksum(search, i);
        bool is_second = ok && *last != UINT32_MAX && search->likenesses[*last].checksum == 0;
        if (is_second)
            ok = take_checksum(search, *last);
        if (ok)
            *last = (uint32_t)i;
    }
    map_free(&last_files);
    return ok;
}

/* A copy has no more files than its original, and mostly a longer path. */
static int originals_first(const void *left, const void *right)
{
    const struct set *a = left, *b = right;
    int order = COMPARE(b->count, a->count);
    order = order ? order : COMPARE(strlen(a->files->input.name), strlen(b->files->input.name));
    return order ? order : COMPARE(a->first, b->first);
}

static bool find_sets(struct search *search, att_together_fn *belong_together)
{
    for (size_t i = 0; i < search->files->count; i++) {
        const struct att_file *file = &search->files->items[i];
        bool begins_set = i == 0 || !belong_together(file - 1, file);
        if (begins_set && !ARRAY_PUSH(&search->sets, (struct set){.first = i, .files = file}))
            return false;
        ARRAY_LAST(&search->sets)->count++;
    }
    ARRAY_SORT(&search->sets, originals_first);
    return true;
}

/* The file of `holder` that is like the file of this index, or NULL. */
static const struct att_file *counterpart(const struct search *search, size_t file, const struct set *holder)
{
    struct holding holding = {search->likenesses[file], holder};
    return map_get(&search->holdings, &holding, sizeof holding);
}

static bool has_word_for_copy(const char *path)
{
    static const char *const words[] = {"copy", "backup", "bak", "old", "orig"};
    for (const char *at = path; *at; at++) {
        if (at > path && isalpha((unsigned char)at[-1]))
            continue;
        for (size_t i = 0; i < COUNT_OF(words); i++)
            if (strncasecmp(at, words[i], strlen(words[i])) == 0 && !isalpha((unsigned char)at[strlen(words[i])]))
                return true;
    }
    return strchr(path, '(') != NULL;
}

/* Folders that were named apart on purpose, such as before/ and after/, both count whatever they hold. */
static bool are_named_as_copies(const struct att_file *a, const struct att_file *b)
{
    const char *first = a->input.name, *second = b->input.name;
    if (!text_equal(path_name(first), path_name(second)))
        return true;
    if (a->name.kind >= ATT_CODE_JSON && !text_equal(path_name(a->folder), path_name(b->folder)))
        return true;
    size_t common = 0;
    for (size_t i = 0; first[i] && first[i] == second[i]; i++)
        if (first[i] == '/')
            common = i + 1;
    return has_word_for_copy(first + common) || has_word_for_copy(second + common);
}

/* The largest file is the least likely to be the same by chance, so its holder is the one to ask. */
static const struct set *find_original(const struct search *search, const struct set *set)
{
    const struct likeness *largest = &search->likenesses[set->first];
    for (size_t i = set->first; i < set->first + set->count; i++)
        if (search->likenesses[i].size > largest->size)
            largest = &search->likenesses[i];
    const struct set *holder = largest->size > 0 ? map_get(&search->first_holders, largest, sizeof *largest) : NULL;
    for (size_t i = set->first; holder && i < set->first + set->count; i++)
        if (!counterpart(search, i, holder))
            return NULL;
    return holder && are_named_as_copies(set->files, counterpart(search, set->first, holder)) ? holder : NULL;
}

static bool add_original(struct search *search, struct set *set)
{
    for (size_t i = set->first; i < set->first + set->count; i++) {
        struct holding holding = {search->likenesses[i], set};
        struct map_entry *first = map_put(&search->first_holders, &holding.likeness, sizeof holding.likeness);
        struct map_entry *held = map_put(&search->holdings, &holding, sizeof holding);
        if (!first || !held)
            return false;
        first->value = first->value ? first->value : set;
        held->value = &search->files->items[i];
    }
    return true;
}

static bool mark_sets(struct search *search)
{
    for (struct set *set = search->sets.items; set < search->sets.items + search->sets.count; set++) {
        const struct set *original = find_original(search, set);
        if (!original && !add_original(search, set))
            return false;
        for (size_t i = set->first; original && i < set->first + set->count; i++)
            search->files->items[i].copy_of = counterpart(search, i, original)->input.name;
    }
    return true;
}

bool att_mark_copies(att_files *files, att_together_fn *belong_together, struct warnings *warnings)
{
    if (files->count < 2)
        return true;
    struct search search = {
        .files = files, .warnings = warnings, .likenesses = calloc(files->count, sizeof(struct likeness))};
    bool ok =
        search.likenesses && find_likenesses(&search) && find_sets(&search, belong_together) && mark_sets(&search);
    free(search.likenesses);
    free(search.sets.items);
    map_free(&search.first_holders);
    map_free(&search.holdings);
    return ok;
}
