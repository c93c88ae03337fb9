#include "gpu/capture/library.h"

#include "base/out.h"

/* The outcome of reading something. It lives in the arena of the map that holds it. */
struct outcome {
    void *value;
    tks_status status;
    const char *message;
};

/* The outcome for this key, which is all zero if it is new. */
static struct outcome *outcome_for(struct map *map, const void *key, size_t key_size)
{
    struct map_entry *entry = map_put(map, key, key_size);
    if (entry && !entry->value)
        entry->value = arena_alloc(&map->keys, sizeof(struct outcome));
    return entry ? entry->value : NULL;
}

/* Inputs are told apart by where their bytes lie, since a container may give two of them one name. */
static struct outcome *outcome_for_input(struct map *map, const struct input *input)
{
    uint64_t place[] = {(uintptr_t)input->packed, (uintptr_t)input->memory, input->offset, input->size};
    struct out key = {0};
    out_bytes(&key, place, sizeof place);
    out_text(&key, input->path ? input->path : "");
    struct outcome *outcome = key.failed ? NULL : outcome_for(map, key.text.items, key.text.count);
    out_free(&key);
    return outcome;
}

static bool is_new(const struct outcome *outcome)
{
    return outcome && !outcome->value && outcome->status == TKS_OK;
}

static void remember(struct map *map, struct outcome *outcome, void *value, const tks_error *problem)
{
    outcome->value = value;
    if (!value) {
        outcome->status = problem->status;
        outcome->message = arena_string(&map->keys, problem->message);
    }
}

static void *value_of(const struct outcome *outcome, tks_error *error)
{
    if (outcome && outcome->value)
        return outcome->value;
    if (outcome && outcome->message)
        fail(error, outcome->status, "%s", outcome->message);
    else
        fail_memory(error);
    return NULL;
}

const struct amdgpu_object *att_library_object(struct att_library *library, struct input input, tks_error *error)
{
    struct outcome *outcome = outcome_for_input(&library->objects, &input);
    tks_error problem;
    if (is_new(outcome))
        remember(&library->objects, outcome, amdgpu_object_open(input, &problem), &problem);
    return value_of(outcome, error);
}

static struct att_results *read_results(struct att_library *library, const struct att_file *file, tks_error *error)
{
    struct att_results *results = arena_alloc(&library->results.keys, sizeof *results);
    if (!results) {
        fail_memory(error);
        return NULL;
    }
    bool is_whole = file->name.kind == ATT_RESULTS_DB ? att_results_read_db(results, file->input, error)
                                                      : att_results_read_json(results, file->input, error);
    if (is_whole)
        return results;
    /* Each code object stands alone. Part of the other two lists would mislead. */
    results->agents.count = results->kernels.count = 0;
    if (error->status != TKS_ERROR_MEMORY && results->objects.count > 0)
        results->damage = arena_string(&results->arena, error->message);
    if (results->damage)
        return results;
    att_results_free(results);
    return NULL;
}

const struct att_results *att_library_results(struct att_library *library, const struct att_file *file,
                                              tks_error *error)
{
    struct outcome *outcome = outcome_for_input(&library->results, &file->input);
    tks_error problem;
    if (is_new(outcome))
        remember(&library->results, outcome, read_results(library, file, &problem), &problem);
    return value_of(outcome, error);
}

const struct amdgpu_function *att_library_function(struct att_library *library, const struct amdgpu_object *object,
                                                   uint64_t object_id, const struct amdgpu_symbol *symbol,
                                                   tks_error *error)
{
    uint64_t key[] = {(uintptr_t)symbol, object_id};
    struct outcome *outcome = outcome_for(&library->functions, key, sizeof key);
    tks_error problem;
    if (is_new(outcome)) {
        const struct amdgpu_function *function =
            amdgpu_disassemble(&library->disassembler, object, object_id, symbol, &library->program, &problem);
        remember(&library->functions, outcome, (void *)function, &problem);
    }
    return value_of(outcome, error);
}

static void *value_at(const struct map *map, size_t index)
{
    const struct outcome *outcome = map->entries[index].value;
    return outcome ? outcome->value : NULL;
}

struct att_origin_note *att_library_origin_note(struct att_library *library, const struct att_capture *capture,
                                                const struct amdgpu_function *function)
{
    uint64_t key[] = {capture->serial, (uintptr_t)function};
    struct map_entry *entry = map_put(&library->origins, key, sizeof key);
    if (entry && !entry->value)
        entry->value = arena_alloc(&library->origins.keys, sizeof(struct att_origin_note));
    return entry ? entry->value : NULL;
}

struct att_origin att_library_origin_of(struct att_library *library, const struct att_capture *capture,
                                        const struct amdgpu_function *function)
{
    uint64_t key[] = {capture->serial, (uintptr_t)function};
    pthread_mutex_lock(&library->lock);
    const struct att_origin_note *note = map_get(&library->origins, key, sizeof key);
    struct att_origin origin = note ? note->copied : (struct att_origin){0};
    if (note && note->object) {
        origin.chip = note->object->chip;
        origin.has_resources = amdgpu_read_resources(note->object, function->info.address, &origin.resources);
    }
    pthread_mutex_unlock(&library->lock);
    return origin;
}

void att_library_free(struct att_library *library)
{
    for (size_t i = 0; i < library->objects.capacity; i++)
        amdgpu_object_close(value_at(&library->objects, i));
    for (size_t i = 0; i < library->results.capacity; i++)
        if (value_at(&library->results, i))
            att_results_free(value_at(&library->results, i));
    for (size_t i = 0; i < library->listings.count; i++)
        att_listing_free(&library->listings.items[i]);
    free(library->listings.items);
    for (struct map *groups = library->file_groups; groups < library->file_groups + ATT_FILE_GROUP_KEYS; groups++) {
        for (size_t i = 0; i < groups->capacity; i++)
            if (groups->entries[i].value)
                free(((att_file_group *)groups->entries[i].value)->items);
        map_free(groups);
    }
    map_free(&library->objects);
    map_free(&library->results);
    map_free(&library->functions);
    map_free(&library->origins);
    amdgpu_disassembler_free(&library->disassembler);
    amdgpu_program_free(&library->program);
    pthread_mutex_destroy(&library->lock);
}
