#include "gpu/capture/container/rgp_code.h"

#include "base/map.h"
#include "gpu/code/operands.h"
#include "gpu/code/resources.h"

static const uint64_t ADDRESS_MASK = (UINT64_C(1) << 48) - 1;

/* A pipeline that was created twice has two objects and two events, so the objects of a hash are used in turn. */
struct link {
    uint64_t object;
    const struct link *next;
};

struct survey {
    struct map links_by_hash;
    const struct amdgpu_chip *chip;
    bool has_graphics;
    size_t unusable_count;
    tks_error why_unusable; /* of the first */
};

static bool has_graphics_stage(const struct amdgpu_object *object)
{
    static const char stages[] = "_amdgpu_vs_|_amdgpu_ls_|_amdgpu_hs_|_amdgpu_es_|_amdgpu_gs_|_amdgpu_ps_";
    for (size_t i = 0; i < object->symbols.count; i++)
        if (amdgpu_starts_with_any(object->symbols.items[i].name, stages))
            return true;
    return false;
}

/* Puts the object before the others of its hash. */
static bool link_object(struct map *links_by_hash, const uint64_t hash[2], uint64_t id)
{
    struct map_entry *entry = map_put(links_by_hash, hash, 2 * sizeof *hash);
    if (!entry)
        return false;
    struct link link = {id, entry->value};
    entry->value = arena_copy(&links_by_hash->keys, &link, sizeof link);
    return entry->value != NULL;
}

static bool survey_object(struct att_container *container, uint64_t id, struct survey *survey, tks_error *error)
{
    tks_error problem;
    struct amdgpu_object *object = amdgpu_object_open(container->objects.items[id - 1], &problem);
    if (!object && problem.status != TKS_ERROR_INPUT)
        return error_hand_over(&problem, error) == TKS_OK;
    if (!object) {
        survey->unusable_count++;
        survey->why_unusable = problem;
        return true;
    }
    uint64_t hash[2];
    bool has_hash = amdgpu_read_pipeline_hash(object, hash);
    survey->chip = object->chip ? object->chip : survey->chip;
    survey->has_graphics |= has_graphics_stage(object);
    amdgpu_object_close(object);
    return !has_hash || link_object(&survey->links_by_hash, hash, id) || fail_memory(error);
}

/* tinygrad's converter stores objects that name no hash, each once and in the order of their first loads. */
static bool link_by_order(size_t object_count, const rgp_load_events *events, struct map *links_by_hash)
{
    for (size_t i = 0; i < events->count; i++) {
        const struct rgp_load_event *event = &events->items[i];
        bool is_new = !map_get(links_by_hash, event->hash, sizeof event->hash);
        if (is_new && !link_object(links_by_hash, event->hash, links_by_hash->count + 1))
            return false;
    }
    if (links_by_hash->count != object_count) {
        map_free(links_by_hash);
        *links_by_hash = (struct map){0};
    }
    return true;
}

static bool add_loads(struct att_container *container, const rgp_load_events *events, struct map *links_by_hash)
{
    for (size_t i = 0; i < events->count; i++) {
        const struct rgp_load_event *event = &events->items[i];
        struct link *link = map_get(links_by_hash, event->hash, sizeof event->hash);
        if (!link)
            continue;
        struct att_container_load load = {
            .order = (uint32_t)i, .address = event->address & ADDRESS_MASK, .object = link->object};
        if (!ARRAY_PUSH(&container->loads, load))
            return false;
        if (link->next)
            *link = *link->next;
    }
    return true;
}

static bool load_code(struct att_container *container, const rgp_load_events *events, struct survey *survey,
                      tks_error *error)
{
    for (uint64_t id = container->objects.count; id > 0; id--)
        if (!survey_object(container, id, survey, error))
            return false;
    if (survey->links_by_hash.count == 0 && !link_by_order(container->objects.count, events, &survey->links_by_hash))
        return fail_memory(error);
    if (!add_loads(container, events, &survey->links_by_hash))
        return fail_memory(error);
    for (size_t i = 0; i < container->streams.count; i++)
        container->streams.items[i].chip = survey->chip;
    if (survey->unusable_count > 0)
        warn(&container->warnings, "DAMAGED", "%s. In all, %zu of %zu code objects cannot be used",
             survey->why_unusable.message, survey->unusable_count, container->objects.count);
    if (survey->has_graphics)
        warn(&container->warnings, "GUESSED",
             "%s has graphics pipelines, and Tickscope knows only where compute waves start. Waves of vertex, pixel "
             "and other graphics shaders get no instructions, or those of a compute shader",
             container->stored.name);
    return true;
}

bool rgp_load_code(struct att_container *container, const rgp_load_events *events, tks_error *error)
{
    struct survey survey = {0};
    bool ok = load_code(container, events, &survey, error);
    map_free(&survey.links_by_hash);
    return ok;
}
