#include "apple/names/codes.h"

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
