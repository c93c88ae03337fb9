#include "npu/results/inventory.h"

#include "base/text.h"
#include "npu/setup/run_log.h"
#include "os/text_input.h"
#include "text/json_cursor.h"

#include <ctype.h>
#include <math.h>
#include <strings.h>
#include <unistd.h>

#define RESULT_PREFIX "dtrace_dump"

static bool has_result_extension(const char *name)
{
    return text_ends_any_case(name, ".json") || text_ends_any_case(name, ".py") || text_ends_any_case(name, ".bin");
}

static bool is_result_name(const char *name)
{
    return strncasecmp(name, RESULT_PREFIX, strlen(RESULT_PREFIX)) == 0 && has_result_extension(name);
}

static bool is_log_name(const char *name)
{
    return strncasecmp(name, AIE_LOG_PREFIX, strlen(AIE_LOG_PREFIX)) == 0 && text_ends_any_case(name, AIE_LOG_SUFFIX);
}

static bool is_companion_name(const char *name)
{
    return text_ends_any_case(name, ".ct") || is_log_name(name);
}

static bool is_any_name(const char *name)
{
    return is_result_name(name) || is_companion_name(name);
}

bool aie_recognises(const char *path, tks_error *error)
{
    if (path_is_folder(path))
        return folder_holds(path, is_any_name, error);
    return is_any_name(path_name(path)) || aie_result_form(path, error) != AIE_NOT_A_RESULT;
}

static bool is_renamed_result(const char *path, tks_error *error)
{
    return has_result_extension(path) && aie_result_form(path, error) != AIE_NOT_A_RESULT;
}

bool aie_holds_renamed(const char *folder, tks_error *error)
{
    return folder_holds_sniffed(folder, 0, is_renamed_result, error);
}

/* Finds "_ctx_<slot>_run_<uid>", and returns what follows it, or NULL. */
static const char *read_slot_and_uid(const char *name, int64_t numbers[2])
{
    static const char *const marks[] = {"_ctx_", "_run_"};
    const char *at = name;
    while (*at && strncasecmp(at, marks[0], strlen(marks[0])) != 0)
        at++;
    for (size_t i = 0; at && i < 2; i++) {
        char *end = NULL;
        if (strncasecmp(at, marks[i], strlen(marks[i])) == 0 && isdigit((unsigned char)at[strlen(marks[i])]))
            numbers[i] = strtoll(at + strlen(marks[i]), &end, 10);
        at = end;
    }
    return at;
}

bool aie_run_from_name(struct aie_run *run, const char *name, struct arena *arena)
{
    int64_t numbers[2];
    const char *rest = read_slot_and_uid(name, numbers);
    run->info.name = name;
    run->info.kernel = "";
    run->info.slot = rest ? numbers[0] : -1;
    run->info.uid = rest ? numbers[1] : -1;
    run->info.seconds = run->info.host_seconds = NAN;
    run->time = rest && *rest ? aie_time_parse(++rest) : -1;
    if (run->time >= 0)
        run->info.started =
            arena_format(arena, "%.10s %.2s:%.2s:%.2s.%.6s", rest, rest + 11, rest + 14, rest + 17, rest + 20);
    return run->time < 0 || run->info.started;
}

static bool index_script(struct aie_inventory *inventory, struct aie_folder *folder, const char *path)
{
    int64_t numbers[2];
    struct aie_script_file *file = arena_alloc(&inventory->arena, sizeof *file);
    if (!file)
        return false;
    folder->only_script = file;
    file->path = path;
    if (!read_slot_and_uid(path_name(path), numbers))
        return true;
    struct map_entry *entry = map_put(&folder->lists, numbers, sizeof numbers);
    if (entry) {
        file->next = entry->value;
        entry->value = file;
    }
    return entry != NULL;
}

static bool index_folder(struct aie_inventory *inventory, struct aie_folder *folder, tks_error *error)
{
    folder_files files = {0};
    bool ok = folder_list(folder->path, 0, is_companion_name, &inventory->arena, &files, &inventory->warnings, error);
    for (size_t i = 0; ok && i < files.count; i++)
        ok = (is_log_name(files.items[i].name) ? ARRAY_PUSH(&folder->logs, files.items[i])
                                               : index_script(inventory, folder, files.items[i].path)) ||
             fail_memory(error);
    if (files.count - folder->logs.count != 1)
        folder->only_script = NULL;
    free(files.items);
    return ok;
}

static struct aie_folder *find_folder(struct aie_inventory *inventory, const char *path, tks_error *error)
{
    const char *resolved = path ? path_resolve(&inventory->arena, path) : NULL;
    struct map_entry *entry = resolved ? map_put(&inventory->folders_by_path, resolved, strlen(resolved)) : NULL;
    if (entry && entry->value)
        return entry->value;
    struct aie_folder *folder = entry ? arena_alloc(&inventory->arena, sizeof *folder) : NULL;
    if (!folder || !(folder->path = arena_string(&inventory->arena, path)) ||
        !ARRAY_PUSH(&inventory->folders, folder)) {
        fail_errno(error, "list", path ? path : "a folder");
        return NULL;
    }
    entry->value = folder;
    return index_folder(inventory, folder, error) ? folder : NULL;
}

/* `name` is in the arena. A name with a time in it is one run, in whichever file it is found. */
static bool add_run(struct aie_inventory *inventory, struct aie_run run, const char *name)
{
    if (!name || !aie_run_from_name(&run, name, &inventory->arena))
        return false;
    const char *key = arena_format(&inventory->arena, "%p/%s", (void *)run.folder,
                                   run.time >= 0 || run.offset > 0 ? name : path_name(run.info.path));
    struct map_entry *entry = key ? map_put(&inventory->names, key, strlen(key)) : NULL;
    if (!entry)
        return false;
    const size_t *known = entry->value;
    if (known && run.offset == 0)
        inventory->runs.items[*known] = run;
    return known || ((entry->value = arena_copy(&inventory->arena, &inventory->runs.count, sizeof(size_t))) &&
                     ARRAY_PUSH(&inventory->runs, run));
}

static char *name_without_extension(struct arena *arena, const char *path)
{
    const char *name = path_name(path);
    char *stem = arena_text(arena, name, strcspn(name + 1, ".") + 1);
    if (stem)
        text_clean(stem, strlen(stem));
    return stem;
}

/* What precedes damage is kept, and the file itself becomes a run with a problem. */
static bool add_coalesced(struct aie_inventory *inventory, struct aie_run run)
{
    size_t size = 0;
    tks_error problem;
    char *text = input_read_text(input_of_file(run.info.path), AIE_MAX_RESULT_BYTES, &size, &problem);
    if (!text && problem.status == TKS_ERROR_MEMORY)
        return false;
    struct json_cursor json = {.at = text ? text : "", .end = text ? text + size : NULL};
    bool ok = true;
    JC_EACH(&json, "{}")
    {
        struct json_span name = jc_key(&json);
        const char *first = json.at;
        jc_skip(&json);
        struct aie_run part = run;
        part.offset = (uint64_t)(first - text);
        part.size = (uint64_t)(json.at - first);
        if (!json.failed && !(ok = add_run(inventory, part, span_copy(name, &inventory->arena))))
            break;
    }
    if (ok && !jc_finish(&json)) {
        if (text)
            fail(&problem, TKS_ERROR_INPUT, "%s is %s; any runs after that are lost", run.info.path,
                 jc_fault(&json, (uint64_t)(json.at - text)).text);
        ok = (run.info.problem = arena_string(&inventory->arena, problem.message)) &&
             add_run(inventory, run, name_without_extension(&inventory->arena, run.info.path));
    }
    free(text);
    return ok;
}

static bool add_file(struct aie_inventory *inventory, struct aie_folder *folder, const char *path, uint64_t size)
{
    tks_error problem = {0};
    struct aie_run run = {.info.path = path, .size = size, .form = aie_result_form(path, &problem), .folder = folder};
    if (problem.status == TKS_ERROR_MEMORY ||
        (problem.status != TKS_OK && !(run.info.problem = arena_string(&inventory->arena, problem.message))))
        return false;
    /* By its name, so that the reader can say what is wrong with it. */
    if (run.form == AIE_NOT_A_RESULT)
        run.form = text_ends_any_case(path, ".py")    ? AIE_PYTHON
                   : text_ends_any_case(path, ".bin") ? AIE_BUFFER
                                                      : AIE_JSON;
    return run.form == AIE_COALESCED ? add_coalesced(inventory, run)
                                     : add_run(inventory, run, name_without_extension(&inventory->arena, path));
}

/* For a folder in which no file has one of XRT's names. */
static bool add_renamed(struct aie_inventory *inventory, const char *path, size_t *results, tks_error *error)
{
    folder_files files = {0};
    struct aie_folder *folder = find_folder(inventory, path, error);
    bool ok =
        folder && folder_list(path, 0, has_result_extension, &inventory->arena, &files, &inventory->warnings, error);
    for (size_t i = 0; ok && i < files.count; i++) {
        tks_error problem = {0};
        if (!is_renamed_result(files.items[i].path, &problem) && problem.status == TKS_OK)
            continue;
        ok = add_file(inventory, folder, files.items[i].path, files.items[i].size) || fail_memory(error);
        ++*results;
    }
    free(files.items);
    return ok;
}

static bool add_folder(struct aie_inventory *inventory, const char *path, tks_error *error)
{
    folder_files files = {0};
    struct aie_folder *folder = NULL;
    size_t results = 0;
    bool ok = folder_list(path, FOLDER_ANY_DEPTH, is_any_name, &inventory->arena, &files, &inventory->warnings, error);
    for (size_t i = 0; ok && i < files.count; i++) {
        const struct folder_file *file = &files.items[i];
        if (i == 0 || file->folder != file[-1].folder)
            folder = find_folder(inventory, file->folder, error);
        if (!(ok = folder != NULL))
            break;
        folder->whole = true;
        results += is_result_name(file->name);
        ok = !is_result_name(file->name) || add_file(inventory, folder, file->path, file->size) || fail_memory(error);
    }
    ok = ok && (results > 0 || add_renamed(inventory, path, &results, error));
    if (ok && results == 0)
        ok = fail(error, TKS_ERROR_INPUT, "%s holds no NPU results (" RESULT_PREFIX "_*.json or .py)%s", path,
                  files.count ? ", only scripts or logs. XRT writes a result after each wait for a run; if it wrote "
                                "none, `tickscope aie check` tells whether it rejects the script"
                              : "");
    free(files.items);
    return ok;
}

bool aie_inventory_add(struct aie_inventory *inventory, const char *path, tks_error *error)
{
    if (path_is_folder(path))
        return add_folder(inventory, path, error);
    uint64_t size;
    int descriptor = file_open_regular(path, &size, error);
    if (descriptor < 0)
        return false;
    close(descriptor);
    tks_error problem = {0};
    if (!is_result_name(path_name(path)) && aie_result_form(path, &problem) == AIE_NOT_A_RESULT)
        return error_hand_over(&problem, error) == TKS_OK &&
               fail(error, TKS_ERROR_INPUT,
                    "%s is %s. Expected XRT's JSON or Python result, or a filled control buffer", path,
                    is_companion_name(path_name(path)) ? "a script or a log" : "not an NPU result, or is damaged");
    struct aie_folder *folder = find_folder(inventory, path_parent(&inventory->arena, path), error);
    return folder && (((path = arena_string(&inventory->arena, path)) && add_file(inventory, folder, path, size)) ||
                      fail_memory(error));
}

/* Runs without a time come last. */
static int by_start(const void *left, const void *right)
{
    const struct aie_run *a = left, *b = right;
    if (a->time != b->time)
        return COMPARE((uint64_t)a->time, (uint64_t)b->time);
    if (a->info.uid != b->info.uid)
        return COMPARE(a->info.uid, b->info.uid);
    int order = strcmp(a->folder->path, b->folder->path);
    return order ? order : strcmp(a->info.name, b->info.name);
}

bool aie_inventory_finish(struct aie_inventory *inventory, const char *script_folder, tks_error *error)
{
    const struct aie_folder *given = script_folder ? find_folder(inventory, script_folder, error) : NULL;
    if (script_folder && !given)
        return false;
    ARRAY_SORT(&inventory->runs, by_start);
    for (size_t i = 0; i < inventory->runs.count; i++) {
        struct aie_run *run = &inventory->runs.items[i];
        const struct aie_folder *folder = given ? given : run->folder;
        int64_t numbers[] = {run->info.slot, run->info.uid};
        run->scripts = run->info.slot < 0 ? folder->only_script : map_get(&folder->lists, numbers, sizeof numbers);
        if (!ARRAY_PUSH(&run->folder->runs, i))
            return fail_memory(error);
    }
    for (size_t i = 0; i < inventory->folders.count; i++)
        if (inventory->folders.items[i]->logs.count > 0 && !aie_pair_with_logs(inventory, inventory->folders.items[i]))
            return fail_memory(error);
    ARRAY_SORT(&inventory->runs, by_start);
    return true;
}

void aie_inventory_free(struct aie_inventory *inventory)
{
    for (size_t i = 0; i < inventory->folders.count; i++) {
        map_free(&inventory->folders.items[i]->lists);
        free(inventory->folders.items[i]->logs.items);
        free(inventory->folders.items[i]->runs.items);
    }
    free(inventory->folders.items);
    free(inventory->runs.items);
    map_free(&inventory->folders_by_path);
    map_free(&inventory->names);
    warnings_free(&inventory->warnings);
    arena_free(&inventory->arena);
}
