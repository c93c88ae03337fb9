#include "npu/results/inventory.h"

#include "base/text.h"
#include "npu/results/names.h"
#include "npu/setup/run_log.h"
#include "os/folder.h"
#include "os/text_input.h"
#include "text/json_cursor.h"

#include <inttypes.h>
#include <math.h>

bool aie_run_from_name(struct aie_run *run, const char *name, struct arena *arena)
{
    struct aie_run_key key;
    const char *rest = aie_run_key_in(name, &key);
    run->info.name = name;
    run->info.kernel = "";
    run->info.slot = rest ? key.slot : -1;
    run->info.uid = rest ? key.uid : -1;
    run->info.seconds = run->info.host_seconds = NAN;
    run->time = -1;
    if (!rest || !*rest)
        return true;
    const char *time = rest + 1;
    run->time = aie_time_parse(time);
    if (run->time < 0)
        return true;
    run->info.started =
        arena_format(arena, "%.10s %.2s:%.2s:%.2s.%.6s", time, time + 11, time + 14, time + 17, time + 20);
    return run->info.started != NULL;
}

struct aie_folder *aie_inventory_folder(struct aie_inventory *inventory, const char *key, const char *name,
                                        bool *is_new)
{
    struct aie_folder *folder = map_get(&inventory->folders_by_key, key, strlen(key));
    *is_new = !folder;
    if (folder)
        return folder;
    folder = arena_alloc(&inventory->arena, sizeof *folder);
    struct map_entry *entry = map_put(&inventory->folders_by_key, key, strlen(key));
    if (!folder || !entry)
        return NULL;
    folder->name = arena_string(&inventory->arena, name);
    if (!folder->name || !ARRAY_PUSH(&inventory->folders, folder))
        return NULL;
    entry->value = folder;
    return folder;
}

static struct aie_series *obtain_series(struct aie_inventory *inventory, struct aie_folder *folder,
                                        const struct aie_inference_name *name)
{
    struct arena *arena = &inventory->arena;
    char *kernel = arena_text(arena, name->kernel, name->kernel_length);
    const char *key = kernel ? arena_format(arena, "%" PRId64 "/%s/%.*s", name->slot, kernel,
                                            (int)(strlen(name->suffix) - strlen(".ct")), name->suffix)
                             : NULL;
    struct map_entry *own = key ? map_put(&folder->series_by_name, key, strlen(key)) : NULL;
    if (!own || own->value)
        return own ? own->value : NULL;
    struct map_entry *of_slot = map_put(&folder->series, &name->slot, sizeof name->slot);
    struct aie_series *series = arena_alloc(arena, sizeof *series);
    if (!of_slot || !series)
        return NULL;
    text_clean(kernel, name->kernel_length);
    *series = (struct aie_series){.kernel = kernel, .next = of_slot->value};
    own->value = of_slot->value = series;
    return series;
}

static bool add_script(struct aie_inventory *inventory, struct aie_folder *folder, struct input input)
{
    struct aie_script_file *file = arena_alloc(&inventory->arena, sizeof *file);
    if (!file)
        return false;
    file->input = input;
    folder->script_count++;
    folder->only_script = folder->script_count == 1 ? file : NULL;
    const char *name = path_name(input.name);
    struct map_entry *named = map_put(&folder->scripts_by_name, name, strlen(name));
    if (!named)
        return false;
    named->value = file;
    struct aie_inference_name inference;
    if (aie_inference_in(name, &inference)) {
        struct aie_series *series = obtain_series(inventory, folder, &inference);
        return series && ARRAY_PUSH(&series->scripts, (struct aie_inference_script){inference.number, file});
    }
    struct aie_run_key key;
    if (!aie_run_key_in(name, &key))
        return true;
    struct map_entry *entry = map_put(&folder->scripts, &key, sizeof key);
    if (!entry)
        return false;
    file->next = entry->value;
    entry->value = file;
    return true;
}

bool aie_inventory_add_companion(struct aie_inventory *inventory, struct aie_folder *folder, struct input input)
{
    if (aie_is_log_name(path_name(input.name)))
        return ARRAY_PUSH(&folder->logs, input);
    return add_script(inventory, folder, input);
}

bool aie_inventory_add_neighbour(struct aie_folder *folder, const char *name)
{
    struct aie_run_key key;
    const char *rest = aie_run_key_in(name, &key);
    int64_t time = rest && *rest ? aie_time_parse(rest + 1) : -1;
    return time < 0 || ARRAY_PUSH(&folder->neighbours, (struct aie_start_time){key.slot, time});
}

/* `name` is in the arena. A name with a time in it is one run, in whichever file it is found. A file of its own counts
 * for more than a part of a coalesced one. */
static bool add_run(struct aie_inventory *inventory, struct aie_run run, const char *name)
{
    if (!name || !aie_run_from_name(&run, name, &inventory->arena))
        return false;
    bool is_part = run.offset > 0;
    const char *identity = run.time >= 0 || is_part ? name : path_name(run.input.name);
    const char *key = arena_format(&inventory->arena, "%p/%s", (void *)run.folder, identity);
    struct map_entry *entry = key ? map_put(&inventory->run_places, key, strlen(key)) : NULL;
    if (!entry)
        return false;
    const size_t *place = entry->value;
    if (place) {
        if (!is_part)
            inventory->runs.items[*place] = run;
        return true;
    }
    entry->value = arena_copy(&inventory->arena, &inventory->runs.count, sizeof *place);
    return entry->value && ARRAY_PUSH(&inventory->runs, run);
}

/* The run has the name of its input, without the extension. */
static bool add_whole_input(struct aie_inventory *inventory, struct aie_run run)
{
    const char *name = path_name(run.input.name);
    char *stem = arena_text(&inventory->arena, name, strcspn(name + 1, ".") + 1);
    if (stem)
        text_clean(stem, strlen(stem));
    return add_run(inventory, run, stem);
}

static bool note_problem(struct aie_inventory *inventory, struct aie_run *run, const tks_error *problem)
{
    if (problem->status == TKS_ERROR_MEMORY)
        return false;
    run->info.problem = arena_string(&inventory->arena, problem->message);
    return run->info.problem != NULL;
}

/* Adds a run for each member of the JSON, up to any damage. Sets `problem` unless it has read all of them. */
static bool add_parts(struct aie_inventory *inventory, struct aie_run run, const char *text, size_t size,
                      tks_error *problem)
{
    struct json_cursor json = {.at = text, .end = text + size};
    JC_EACH(&json, "{}")
    {
        struct json_span name = jc_key(&json);
        const char *first = json.at;
        jc_skip(&json);
        run.offset = (uint64_t)(first - text);
        run.size = (uint64_t)(json.at - first);
        if (!json.failed && !add_run(inventory, run, span_copy(name, &inventory->arena)))
            return fail_memory(problem);
    }
    if (!jc_finish(&json))
        return fail(problem, TKS_ERROR_INPUT, "%s is %s; any runs after that are lost", run.input.name,
                    jc_fault(&json, (uint64_t)(json.at - text)).text);
    return true;
}

/* What precedes damage is kept, and the file itself becomes a run with a problem. */
static bool add_coalesced(struct aie_inventory *inventory, struct aie_run run)
{
    size_t size;
    tks_error problem;
    char *text = input_read_text(run.input, AIE_MAX_RESULT_BYTES, &size, &problem);
    bool is_whole = text && add_parts(inventory, run, text, size, &problem);
    free(text);
    if (is_whole)
        return true;
    return note_problem(inventory, &run, &problem) && add_whole_input(inventory, run);
}

static enum aie_form form_by_name(const char *name)
{
    if (text_ends_any_case(name, ".py"))
        return AIE_PYTHON;
    return text_ends_any_case(name, ".bin") ? AIE_BUFFER : AIE_JSON;
}

bool aie_inventory_add_result(struct aie_inventory *inventory, struct aie_folder *folder, struct input input,
                              uint64_t size)
{
    struct aie_run run = {.info.path = input.name, .input = input, .size = size, .folder = folder};
    tks_error problem = {0};
    run.form = aie_result_form(input, &problem);
    if (problem.status != TKS_OK && !note_problem(inventory, &run, &problem))
        return false;
    /* So that the reader can say what is wrong with it. */
    if (run.form == AIE_NOT_A_RESULT)
        run.form = form_by_name(input.name);
    return run.form == AIE_COALESCED ? add_coalesced(inventory, run) : add_whole_input(inventory, run);
}

bool aie_is_renamed_result(struct input input, tks_error *error)
{
    return aie_has_result_extension(input.name) && aie_result_form(input, error) != AIE_NOT_A_RESULT;
}

bool aie_may_be_renamed_result(struct input input)
{
    tks_error problem = {0};
    return aie_is_renamed_result(input, &problem) || problem.status != TKS_OK;
}

bool aie_fail_without_results(const char *name, bool has_companions, tks_error *error)
{
    return fail(error, TKS_ERROR_INPUT, "%s holds no NPU results (" AIE_RESULT_PREFIX "_*.json or .py)%s", name,
                has_companions ? ", only scripts or logs. XRT writes a result after each wait for a run; if it wrote "
                                 "none, `tickscope aie check` tells whether it rejects the script"
                               : "");
}

static void free_folder(struct aie_folder *folder)
{
    for (size_t i = 0; i < folder->series_by_name.capacity; i++) {
        const struct map_entry *entry = &folder->series_by_name.entries[i];
        if (entry->key && entry->value)
            free(((struct aie_series *)entry->value)->scripts.items);
    }
    map_free(&folder->scripts);
    map_free(&folder->scripts_by_name);
    map_free(&folder->series_by_name);
    map_free(&folder->series);
    free(folder->neighbours.items);
    free(folder->logs.items);
    free(folder->runs.items);
}

void aie_inventory_free(struct aie_inventory *inventory)
{
    for (size_t i = 0; i < inventory->folders.count; i++)
        free_folder(inventory->folders.items[i]);
    free(inventory->folders.items);
    free(inventory->runs.items);
    map_free(&inventory->folders_by_key);
    map_free(&inventory->run_places);
    warnings_free(&inventory->warnings);
    arena_free(&inventory->arena);
}
