#include "apple/symbols/namer.h"

#include "apple/symbols/readable_name.h"
#include "base/put.h"
#include "base/text.h"
#include "os/folder.h"

/* Of an entry in a map, with its share of the free ones. */
enum { ENTRY_COST = 96 };
/* The names of templates can take hundreds of kilobytes, and a stack repeats them. */
enum { MAX_NAME_BYTES = 4096 };

bool namer_start(struct apple_namer *namer, struct kdebug_source *source, const char *const *paths, size_t path_count)
{
    namer->source = namer->library.source = source;
    for (size_t i = 0; i < path_count; i++)
        if (!symbol_library_add_path(&namer->library, paths[i]))
            return false;
    return true;
}

void namer_finish(struct apple_namer *namer)
{
    const struct symbol_library *library = &namer->library;
    if (library->given_count > 0 && library->given_used == 0 && namer->functions.count > 0)
        kdebug_warn(namer->source, "SYMBOLS_UNUSED",
                    "none of the %zu images that --symbols gives has the UUID of one whose names are missing. Are they "
                    "of another build?",
                    library->given_count);
}

void namer_free(struct apple_namer *namer)
{
    symbol_library_free(&namer->library);
    free((void *)namer->functions.items);
    free((void *)namer->stacks.items);
    free((void *)namer->pending.items);
    map_free(&namer->texts);
    map_free(&namer->functions_by_name);
    map_free(&namer->frames);
    map_free(&namer->stacks_by_frames);
    id_map_free(&namer->names);
    out_free(&namer->scratch);
    arena_free(&namer->arena);
}

static void *no_memory(struct apple_namer *namer)
{
    kdebug_fail_memory(namer->source);
    return NULL;
}

/* Finds the entry or adds it, and pays for a new one. */
static struct map_entry *obtain(struct apple_namer *namer, struct map *map, const void *key, size_t key_size)
{
    size_t count = map->count;
    struct map_entry *entry = map_put(map, key, key_size);
    if (!entry)
        return no_memory(namer);
    bool is_new = map->count > count;
    return !is_new || kdebug_remember(namer->source, ENTRY_COST + key_size, "names and stacks") ? entry : NULL;
}

/* Of what has been written to the scratch text. */
static const char *take_text(struct apple_namer *namer)
{
    struct out *scratch = &namer->scratch;
    if (scratch->text.count > MAX_NAME_BYTES) {
        scratch->text.count = MAX_NAME_BYTES - strlen("...");
        out_text(scratch, "...");
    }
    if (!out_string(scratch))
        return no_memory(namer);
    text_clean(scratch->text.items, scratch->text.count);
    struct map_entry *entry = obtain(namer, &namer->texts, scratch->text.items, scratch->text.count);
    scratch->text.count = 0;
    if (!entry)
        return NULL;
    entry->value = (void *)entry->key;
    return entry->key;
}

const char *namer_text(struct apple_namer *namer, const char *text)
{
    out_bytes(&namer->scratch, text, strnlen(text, MAX_NAME_BYTES + 1));
    return take_text(namer);
}

static const char *readable_name(struct apple_namer *namer, const char *symbol)
{
    namer->swift_symbols += stays_mangled(symbol);
    out_readable_name(&namer->scratch, symbol);
    return take_text(namer);
}

/* Demangling is slow, and a function has many addresses. */
static const char *name_in_table(struct apple_namer *namer, const struct symbol_range *range)
{
    const char *name = id_map_get(&namer->names, (uintptr_t)range->name);
    if (name)
        return name;
    name = readable_name(namer, range->name);
    return !name || id_map_set(&namer->names, (uintptr_t)range->name, (void *)name) ? name : no_memory(namer);
}

/* Those of an attached phone lie in a folder of the Mac. */
static bool is_system_path(const char *path)
{
    return strstr(path, "/usr/lib/") || strstr(path, "/System/") || text_starts(path, "com.apple.");
}

/* `name` is one of the namer's texts, or NULL after a failure. `path` may be NULL. */
static const struct apple_function *function_named(struct apple_namer *namer, const char *name, const char *path,
                                                   bool is_named)
{
    const char *const key[] = {name, name ? namer_text(namer, path ? path_name(path) : "") : NULL};
    struct map_entry *entry = key[1] ? obtain(namer, &namer->functions_by_name, (const void *)key, sizeof key) : NULL;
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    const struct apple_function function = {name, key[1], (uint32_t)namer->functions.count, is_named,
                                            path && is_system_path(path)};
    struct apple_function *kept = arena_copy(&namer->arena, &function, sizeof function);
    if (!kept || !ARRAY_PUSH(&namer->functions, kept))
        return no_memory(namer);
    entry->value = kept;
    return kept;
}

static const char *known_text(const struct apple_namer *namer, const char *text)
{
    return map_get(&namer->texts, text, strlen(text));
}

const struct apple_function *namer_same_function(const struct apple_namer *namer, const struct apple_function *other)
{
    const char *const key[] = {known_text(namer, other->name), known_text(namer, other->image)};
    return map_get(&namer->functions_by_name, (const void *)key, sizeof key);
}

/* Equal frames are one. The function is NULL after a failure, and the file is not yet one of the namer's texts. */
static const struct apple_frame *keep_frame(struct apple_namer *namer, struct apple_frame wanted)
{
    const char *file = wanted.file && wanted.function ? namer_text(namer, wanted.file) : NULL;
    if (!wanted.function || (wanted.file && !file))
        return NULL;
    /* The key is the frame itself, so its padding must be zero. */
    struct apple_frame frame;
    memset(&frame, 0, sizeof frame);
    frame.function = wanted.function;
    frame.file = file;
    frame.line = file ? wanted.line : 0;
    frame.address = wanted.address;
    frame.inlined_in = wanted.inlined_in;
    const struct map_entry *entry = obtain(namer, &namer->frames, &frame, sizeof frame);
    return entry ? entry->key : NULL;
}

const struct apple_frame *namer_frame_of(struct apple_namer *namer, const struct symbol_hit *hit, const char *image,
                                         uint64_t address)
{
    const struct apple_frame *frame = NULL;
    const struct symbol_range *scope = hit->function;
    /* Each function is at the line of its call to the next, and the innermost at that of the address. */
    for (size_t inner = hit->inlined_count;; scope = hit->inlined[--inner]) {
        const struct symbol_range *place = inner > 0 ? hit->inlined[inner - 1] : hit->line;
        const struct apple_function *function = function_named(namer, name_in_table(namer, scope), image, true);
        frame = keep_frame(
            namer, (struct apple_frame){function, place ? place->file : NULL, place ? place->line : 0, address, frame});
        if (!frame || inner == 0)
            return frame;
    }
}

static const struct apple_frame *unnamed_frame(struct apple_namer *namer, const struct apple_mapping *mapping,
                                               const char *image, uint64_t address)
{
    if (mapping)
        out_format(&namer->scratch, "%s+", path_name(image));
    out_text(&namer->scratch, hex_text(address - (mapping ? mapping->image_start : 0)).text);
    const struct apple_function *function = function_named(namer, take_text(namer), image, false);
    return keep_frame(namer, (struct apple_frame){function, .address = address});
}

const struct apple_frame *namer_frame_at(struct apple_namer *namer, const struct apple_mapping *mapping,
                                         uint64_t address, enum address_kind kind)
{
    if (!mapping)
        return unnamed_frame(namer, NULL, NULL, address);
    uint64_t offset = address - mapping->start;
    offset -= kind == ADDRESS_OF_RETURN && offset > 0;
    struct symbol_hit hit;
    bool is_found = symbol_library_find(&namer->library, mapping->uuid, mapping->segment, offset, &hit);
    const char *image = mapping->path;
    char uuid[PUT_SLACK + PUT_SLACK];
    if (!image || !path_name(image)[0]) {
        *put_uuid(uuid, mapping->uuid) = '\0';
        image = uuid;
    }
    return is_found ? namer_frame_of(namer, &hit, image, address) : unnamed_frame(namer, mapping, image, address);
}

const struct apple_frame *namer_frame_named(struct apple_namer *namer, struct named_frame named)
{
    bool is_named = !text_starts(named.name, "0x");
    const struct apple_function *function =
        function_named(namer, readable_name(namer, named.name), named.image, is_named);
    return keep_frame(namer, (struct apple_frame){function, named.file, named.line, named.address, NULL});
}

bool namer_push(struct apple_namer *namer, const struct apple_frame *frame)
{
    if (!frame)
        return false;
    for (; frame && namer->pending.count < APPLE_MAX_DEPTH; frame = frame->inlined_in)
        if (!ARRAY_PUSH(&namer->pending, frame))
            return kdebug_fail_memory(namer->source);
    return true;
}

static bool is_pending(const struct apple_namer *namer, const struct apple_stack *stack, size_t size)
{
    if (stack->depth != namer->pending.count)
        return false;
    return size == 0 || memcmp((const void *)stack->frames, (const void *)namer->pending.items, size) == 0;
}

static bool begins_at_start(const struct apple_stack *stack)
{
    const char *outermost = stack->depth > 0 ? stack->frames[stack->depth - 1]->function->name : "";
    return text_equal(outermost, "start") || text_equal(outermost, "_dyld_start");
}

static struct apple_stack *add_stack(struct apple_namer *namer, size_t size)
{
    if (!kdebug_remember(namer->source, sizeof(struct apple_stack) + size, "names and stacks"))
        return NULL;
    struct apple_stack *stack = arena_alloc(&namer->arena, sizeof *stack + size);
    if (!stack || !ARRAY_PUSH(&namer->stacks, stack))
        return no_memory(namer);
    stack->number = (uint32_t)namer->stacks.count - 1;
    stack->depth = (uint32_t)namer->pending.count;
    if (size > 0)
        memcpy((void *)stack->frames, (const void *)namer->pending.items, size);
    stack->begins_at_start = begins_at_start(stack);
    return stack;
}

static const struct apple_stack *find_or_add_stack(struct apple_namer *namer)
{
    size_t size = namer->pending.count * sizeof *namer->pending.items;
    /* The key is a hash, so that the frames are kept only once. Stacks whose hashes are equal take the next. */
    for (uint64_t key = size > 0 ? hash_bytes(0, (const void *)namer->pending.items, size) : 0;; key++) {
        struct map_entry *entry = obtain(namer, &namer->stacks_by_frames, &key, sizeof key);
        if (!entry)
            return NULL;
        if (!entry->value)
            entry->value = add_stack(namer, size);
        if (!entry->value || is_pending(namer, entry->value, size))
            return entry->value;
    }
}

const struct apple_stack *namer_take_stack(struct apple_namer *namer)
{
    const struct apple_stack *stack = find_or_add_stack(namer);
    namer->pending.count = 0;
    return stack;
}

const struct apple_stack *namer_lend_stack(struct apple_namer *namer)
{
    if (!namer->lent)
        namer->lent = arena_alloc(&namer->arena, sizeof *namer->lent + APPLE_MAX_DEPTH * sizeof *namer->pending.items);
    if (!namer->lent)
        return no_memory(namer);
    namer->lent->depth = (uint32_t)namer->pending.count;
    for (size_t i = 0; i < namer->pending.count; i++)
        namer->lent->frames[i] = namer->pending.items[i];
    namer->pending.count = 0;
    return namer->lent;
}

void out_stack(struct out *out, const struct apple_stack *stack, size_t most)
{
    for (size_t i = 0; i < stack->depth && i <= most; i++) {
        out_text(out, i > 0 ? " < " : "");
        out_text(out, i < most ? stack->frames[i]->function->name : "...");
    }
}
