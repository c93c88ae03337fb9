#include "apple/names/codes.h"

#include "base/array.h"
#include "base/text.h"

#include <pthread.h>

struct name {
    uint8_t origin;
    char text[];
};

static bool has_text(const struct name *name, const char *text, size_t length)
{
    return strncmp(name->text, text, length) == 0 && name->text[length] == '\0';
}

bool kdebug_codes_set_name(struct kdebug_codes *codes, uint32_t id, const char *text, size_t length,
                           enum kdebug_name_origin origin)
{
    const struct name *old = id_map_get(&codes->names, id);
    length = MIN(length, KDEBUG_MAX_NAME);
    if (old && old->origin > origin)
        return true;
    if (old && old->origin == origin && has_text(old, text, length))
        return true;
    struct name *name = arena_alloc(&codes->arena, sizeof *name + length + 1);
    if (!name)
        return false;
    name->origin = (uint8_t)origin;
    text_clean(memcpy(name->text, text, length), length);
    codes->revision++;
    return id_map_set(&codes->names, id, name);
}

const char *kdebug_name_of(const struct kdebug_codes *codes, uint32_t debugid)
{
    const struct name *name = id_map_get(&codes->names, debugid & ~3u);
    name = name ? name : id_map_get(&codes->built_in->names, debugid & ~3u);
    return name ? name->text : NULL;
}

static int by_name(const void *a, const void *b)
{
    const struct kdebug_named *x = a, *y = b;
    int order = strcmp(x->name, y->name);
    return order ? order : COMPARE(x->id, y->id);
}

/* Adds the names that `overrides`, which may be NULL, lacks. Returns the new end. */
static struct kdebug_named *list_names(struct kdebug_named *end, const struct id_map *names,
                                       const struct id_map *overrides)
{
    for (size_t i = 0; i < names->capacity; i++) {
        const struct id_entry *entry = &names->entries[i];
        if (entry->value && !(overrides && id_map_get(overrides, entry->key)))
            *end++ = (struct kdebug_named){(uint32_t)entry->key, ((const struct name *)entry->value)->text};
    }
    return end;
}

const struct kdebug_named *kdebug_codes_list(const struct kdebug_codes *codes, struct arena *arena, size_t *count)
{
    struct kdebug_named *list = arena_alloc(arena, (codes->names.count + codes->built_in->names.count) * sizeof *list);
    if (!list)
        return NULL;
    struct kdebug_named *end = list_names(list, &codes->names, NULL);
    end = list_names(end, &codes->built_in->names, &codes->names);
    *count = (size_t)(end - list);
    array_sort(list, *count, sizeof *list, by_name);
    return list;
}

bool kdebug_is_printed(const struct kdebug_codes *codes, uint32_t id)
{
    const struct kdebug_signature *signature = kdebug_signature_of(codes, id);
    if (signature)
        return signature->pieces;
    uint32_t base = id & 0xffff0000;
    return codes->all && (base == KDEBUG_BSD_CALLS || base == KDEBUG_MACH_CALLS || base == KDEBUG_DISK_IO);
}

static bool add_runs(struct kdebug_codes *codes, const struct kdebug_name_run *run)
{
    for (; run->names; run++) {
        uint32_t id = run->first_id;
        for (const char *name = run->names; *name; id += 4) {
            size_t length = strcspn(name, " ");
            if (!kdebug_codes_set_name(codes, id, name, length, NAME_BUILT_IN))
                return false;
            name += length + (name[length] == ' ');
        }
    }
    return true;
}

struct kdebug_signature *kdebug_codes_set_call(struct kdebug_codes *codes, uint32_t base,
                                               const struct kdebug_call *call, bool is_extra)
{
    struct kdebug_signature *signature =
        kdebug_compile_call(call, base == KDEBUG_BSD_CALLS ? ROLE_BSD_CALL : ROLE_MACH_CALL, &codes->arena);
    if (!signature || !id_map_set(&codes->signatures, base + 4u * call->number, signature))
        return NULL;
    signature->is_extra = is_extra;
    return signature;
}

static bool add_calls(struct kdebug_codes *codes, uint32_t base, const struct kdebug_call *call, bool is_extra)
{
    while (call->name && kdebug_codes_set_call(codes, base, call, is_extra))
        call++;
    return !call->name;
}

static bool add_tables(struct kdebug_codes *codes, const struct kdebug_name_run *names,
                       const struct kdebug_call *bsd_calls, const struct kdebug_call *mach_calls, bool is_extra)
{
    return add_runs(codes, names) && add_calls(codes, KDEBUG_BSD_CALLS, bsd_calls, is_extra) &&
           add_calls(codes, KDEBUG_MACH_CALLS, mach_calls, is_extra);
}

static bool compile_tables(struct kdebug_codes *codes, bool all)
{
    for (const struct kdebug_event_kind *kind = kdebug_event_kinds; kind->id; kind++) {
        struct kdebug_signature *signature = kdebug_compile_event(kind, &codes->arena);
        if (!signature || !id_map_set(&codes->signatures, kind->id, signature))
            return false;
    }
    codes->disk_io = kdebug_compile_event(&kdebug_disk_io_kind, &codes->arena);
    codes->disk_completion = kdebug_compile_event(&kdebug_disk_completion_kind, &codes->arena);
    if (!codes->disk_io || !codes->disk_completion)
        return false;
    if (!add_tables(codes, kdebug_common_names, kdebug_bsd_calls, kdebug_mach_calls, false))
        return false;
    return !all || add_tables(codes, kdebug_extra_names, kdebug_extra_bsd_calls, kdebug_extra_mach_calls, true);
}

/* Compiled at first use and then shared by all passes, since that takes longer than reading a small trace. */
static const struct kdebug_codes *built_in_codes(bool all)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static struct kdebug_codes tables[2];
    struct kdebug_codes *codes = &tables[all];
    pthread_mutex_lock(&lock);
    bool ok = codes->signatures.count > 0 || compile_tables(codes, all);
    if (!ok)
        kdebug_codes_free(codes);
    pthread_mutex_unlock(&lock);
    return ok ? codes : NULL;
}

bool kdebug_codes_init(struct kdebug_codes *codes, bool all)
{
    *codes = (struct kdebug_codes){.built_in = built_in_codes(all), .all = all, .revision = 1};
    return codes->built_in;
}

bool kdebug_codes_widen(struct kdebug_codes *codes)
{
    const struct kdebug_codes *wide = built_in_codes(true);
    codes->built_in = wide ? wide : codes->built_in;
    codes->all = wide;
    codes->revision++;
    return wide;
}

void kdebug_codes_free(struct kdebug_codes *codes)
{
    id_map_free(&codes->names);
    id_map_free(&codes->signatures);
    arena_free(&codes->arena);
}
