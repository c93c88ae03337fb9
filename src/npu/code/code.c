#include "npu/code/code.h"

#include "base/text.h"
#include "os/folder.h"

enum { MAX_KEY = 4200 };

struct source_key {
    char bytes[MAX_KEY];
    size_t size;
};

static void make_key(struct source_key *key, uint32_t uc, const char *name)
{
    size_t length = strnlen(name, MAX_KEY - sizeof uc);
    memcpy(key->bytes, &uc, sizeof uc);
    memcpy(key->bytes + sizeof uc, name, length);
    key->size = sizeof uc + length;
}

static const struct aie_source *look_up(const struct map *map, uint32_t uc, const char *name)
{
    struct source_key key;
    make_key(&key, uc, name);
    return map_get(map, key.bytes, key.size);
}

const struct aie_source *aie_code_add_source(struct aie_code *code, uint32_t uc, const char *path)
{
    struct source_key key;
    make_key(&key, uc, path);
    struct map_entry *entry = map_put(&code->sources, key.bytes, key.size);
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    struct aie_source *source = entry->value = arena_alloc(&code->arena, sizeof *source);
    if (!source)
        return NULL;
    path = (const char *)entry->key + sizeof uc;
    *source = (struct aie_source){.path = path, .probe_name = path_name(path), .uc = uc};
    make_key(&key, uc, source->probe_name);
    entry = map_put(&code->base_names, key.bytes, key.size);
    if (!entry)
        return NULL;
    struct aie_source *namesake = entry->value;
    if (namesake) {
        namesake->probe_name = namesake->path;
        source->probe_name = source->path;
    } else {
        entry->value = source;
    }
    return source;
}

bool aie_code_add_place(struct aie_code *code, struct aie_place place, tks_error *error)
{
    if (code->places.count == AIE_MAX_PLACES)
        return fail(error, TKS_ERROR_INPUT, "%s lists more than the limit of %d instructions", code->name,
                    AIE_MAX_PLACES);
    return ARRAY_PUSH(&code->places, place) || fail_memory(error);
}

const struct aie_source *aie_code_similar_source(const struct aie_code *code, uint32_t uc, const char *name)
{
    return look_up(&code->base_names, uc, path_name(name));
}

const struct aie_source *aie_code_find_source(const struct aie_code *code, uint32_t uc, const char *name)
{
    const struct aie_source *source = look_up(&code->sources, uc, name);
    source = source ? source : look_up(&code->base_names, uc, name);
    return source && text_equal(source->probe_name, name) ? source : NULL;
}

static int by_uc(const void *left, const void *right)
{
    const struct aie_place *a = *(const struct aie_place *const *)left, *b = *(const struct aie_place *const *)right;
    return a->uc != b->uc ? COMPARE(a->uc, b->uc) : COMPARE(a, b);
}

const struct aie_place **aie_code_by_uc(const struct aie_code *code)
{
    const struct aie_place **places = calloc(code->places.count + 1, sizeof *places);
    for (size_t i = 0; places && i < code->places.count; i++)
        places[i] = &code->places.items[i];
    if (places)
        array_sort(places, code->places.count, sizeof *places, by_uc);
    return places;
}

bool aie_file_id(const char *name, uint32_t *id)
{
    static const char stem[] = "aie_runtime_control";
    for (const char *at = path_name(name); (at = strstr(at, stem));) {
        at += strlen(stem);
        size_t digits = strspn(at, "0123456789");
        if (digits <= 9 && text_starts(at + digits, ".asm")) {
            *id = digits ? (uint32_t)strtoul(at, NULL, 10) : 0;
            return true;
        }
    }
    return false;
}

bool aie_code_begin(struct aie_code *code, const char *name, const char *label, tks_error *error)
{
    *code = (struct aie_code){0};
    code->name = arena_string(&code->arena, name);
    code->label = arena_string(&code->arena, label);
    return (code->name && code->label) || fail_memory(error);
}

const char *aie_code_why_unmapped(const struct aie_code *code)
{
    return code->has_dwarf
               ? "has DWARF line tables in place of a .dump section. Tickscope does not read them, and XRT 2.25 finds "
                 "each probe's file and line in .dump alone; assemble it again with a .dump"
               : "has no .dump section. XRT finds each probe's file and line there, so it cannot probe this code; "
                 "assemble it again without `-f disabledump`";
}

void aie_code_free(struct aie_code *code)
{
    free(code->places.items);
    map_free(&code->sources);
    map_free(&code->base_names);
    arena_free(&code->arena);
    *code = (struct aie_code){0};
}
