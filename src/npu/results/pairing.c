/* Matches results with the logs of the processes that shared their folder. Slot and uid repeat from one process to the
 * next, but XRT names a result for the moment just before it calls the start hook. */
#include "npu/results/pairing.h"

#include "base/text.h"
#include "npu/results/names.h"
#include "npu/results/series.h"
#include "npu/setup/run_log.h"
#include "os/folder.h"
#include "os/text_input.h"
#include "text/csv_read.h"

#include <strings.h>

/* In microseconds: how long after a result's time its start may be logged, and how near a rival makes that doubtful. */
enum { LATEST_START = 2000000, RIVAL_DISTANCE = 50000 };

/* One xrt::run of one process. */
struct creation {
    const char *script, *kernel;
    int64_t time;
    const int64_t *process_end;  /* the time of its log's last entry */
    size_t open_start;           /* 1 + the index of the start that no wait has followed yet, or 0 */
    const struct creation *next; /* with the same slot and uid */
};

struct start {
    struct aie_log_entry entry;
    int64_t time, end_time; /* `end_time` is -1 without a wait */
    const struct creation *creation;
    bool claimed;
};

struct logs {
    struct aie_inventory *inventory;
    const struct aie_folder *script_folder;
    struct map creations; /* by slot and uid */
    ARRAY(struct start) starts;
};

static bool add_creation(struct logs *logs, struct aie_run_key key, struct creation creation)
{
    struct map_entry *entry = map_put(&logs->creations, &key, sizeof key);
    if (!entry)
        return false;
    creation.next = entry->value;
    entry->value = arena_copy(&logs->creations.keys, &creation, sizeof creation);
    return entry->value != NULL;
}

static bool add_entry(struct logs *logs, const struct aie_log_entry *entry, int64_t *process_end)
{
    int64_t time = aie_time_parse(entry->time.text);
    struct aie_run_key key = {entry->slot, entry->uid};
    *process_end = MAX(*process_end, time);
    if (entry->event == AIE_LOG_CREATE && entry->script) {
        struct creation creation = {
            .script = path_name(entry->script), .kernel = entry->kernel, .time = time, .process_end = process_end};
        return add_creation(logs, key, creation);
    }
    struct creation *creation = map_get(&logs->creations, &key, sizeof key);
    if (!creation || creation->process_end != process_end)
        return true;
    if (entry->event == AIE_LOG_START) {
        creation->open_start = logs->starts.count + 1;
        return ARRAY_PUSH(&logs->starts, (struct start){*entry, time, -1, creation, false});
    }
    if (entry->event == AIE_LOG_WAIT && creation->open_start && logs->starts.items) {
        logs->starts.items[creation->open_start - 1].end_time = time;
        logs->starts.items[creation->open_start - 1].entry.ert_state = entry->ert_state;
        creation->open_start = 0;
    }
    return true;
}

static void replace_zeros(char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(text[i] ? text[i] : ' ');
}

static bool read_lines(struct logs *logs, const char *name, char *text)
{
    int64_t *process_end = arena_alloc(&logs->creations.keys, sizeof *process_end);
    if (!process_end)
        return false;
    char *line;
    for (size_t number = 1; (line = csv_next_line(&text)); number++) {
        struct aie_log_entry entry;
        tks_status status = aie_log_parse(line, &entry, &logs->inventory->arena);
        if (status == TKS_ERROR_MEMORY)
            return false;
        if (status == TKS_OK && !add_entry(logs, &entry, process_end))
            return false;
        if (status != TKS_OK && *text_trim(line))
            warn(&logs->inventory->warnings, "LOG_DAMAGED", "%s:%zu: the line is damaged, and is skipped", name,
                 number);
    }
    return true;
}

static bool read_log(struct logs *logs, struct input input)
{
    size_t size;
    tks_error problem;
    char *text = input_read_text(input, AIE_MAX_RESULT_BYTES, &size, &problem);
    if (!text) {
        warn(&logs->inventory->warnings, "UNREADABLE", "%s", problem.message);
        return problem.status != TKS_ERROR_MEMORY;
    }
    replace_zeros(text, size); /* a power cut leaves blocks of them, and a later line may follow */
    bool ok = read_lines(logs, input.name, text);
    free(text);
    return ok;
}

static int compare_start(const struct start *start, int64_t slot, int64_t uid, int64_t time)
{
    return start->entry.slot != slot ? COMPARE(start->entry.slot, slot)
           : start->entry.uid != uid ? COMPARE(start->entry.uid, uid)
                                     : COMPARE(start->time, time);
}

static int by_run_and_time(const void *left, const void *right)
{
    const struct start *b = right;
    return compare_start(left, b->entry.slot, b->entry.uid, b->time);
}

/* A name in other letter case will do, unless one is exact. */
static const struct aie_script_file *script_called(const struct aie_script_file *files, const char *name)
{
    const struct aie_script_file *found = NULL;
    for (const struct aie_script_file *file = files; file; file = file->next) {
        const char *file_name = path_name(file->input.name);
        if (text_equal(file_name, name))
            return file;
        if (!found && strcasecmp(file_name, name) == 0)
            found = file;
    }
    return found;
}

static void describe(const struct logs *logs, struct aie_run *run, const struct creation *creation,
                     const struct start *start)
{
    const char *kernel = start && start->entry.kernel ? start->entry.kernel : creation->kernel;
    run->info.kernel = kernel ? kernel : "";
    const char *script = start && start->entry.script ? path_name(start->entry.script) : creation->script;
    run->logged_script = script_called(run->scripts, script);
    if (!run->logged_script)
        run->logged_script = map_get(&logs->script_folder->scripts_by_name, script, strlen(script));
    run->info.script = run->logged_script ? run->logged_script->input.name : NULL;
    /* Another process's script must not stand in for one that is gone. */
    if (run->script_is_certain && !run->logged_script) {
        run->scripts = NULL;
        run->series = NULL;
    }
    if (!start)
        return;
    run->info.ert_state = (int)MIN(start->entry.ert_state, INT32_MAX);
    run->info.outcome = start->end_time < 0                           ? TKS_AIE_UNFINISHED
                        : start->entry.ert_state == AIE_ERT_COMPLETED ? TKS_AIE_COMPLETED
                                                                      : TKS_AIE_FAILED;
    if (start->end_time >= 0)
        run->info.host_seconds = (double)(start->end_time - start->time) / 1e6;
}

static bool is_near(const struct start *start, const struct aie_run *run, int64_t time, int64_t distance)
{
    return compare_start(start, run->info.slot, run->info.uid, time - distance) >= 0 &&
           compare_start(start, run->info.slot, run->info.uid, time + distance) <= 0;
}

static bool claim_start(struct logs *logs, struct aie_run *run)
{
    struct start *starts = logs->starts.items;
    size_t at, count = logs->starts.count;
    PARTITION_POINT(at, count, i, compare_start(&starts[i], run->info.slot, run->info.uid, run->time) < 0);
    while (at < count && starts[at].claimed && is_near(&starts[at], run, run->time, LATEST_START))
        at++;
    if (at == count || !is_near(&starts[at], run, run->time, LATEST_START) || starts[at].creation->time > run->time)
        return false;
    starts[at].claimed = run->script_is_certain = true;
    for (size_t i = at ? at - 1 : 0; i <= at + 1 && i < count; i++)
        if (starts[i].creation != starts[at].creation && is_near(&starts[i], run, starts[at].time, RIVAL_DISTANCE))
            run->script_is_certain = false;
    describe(logs, run, starts[at].creation, &starts[at]);
    return true;
}

/* A run in a runlist has no start hook. It belongs to the process that made such a run last before it. */
static void pair_without_start(const struct logs *logs, struct aie_run *run)
{
    struct aie_run_key key = {run->info.slot, run->info.uid};
    const struct creation *first = map_get(&logs->creations, &key, sizeof key), *latest = NULL;
    for (const struct creation *creation = first; creation; creation = creation->next)
        if (creation->time <= run->time && (!latest || creation->time > latest->time))
            latest = creation;
    if (!latest)
        return;
    run->script_is_certain = *latest->process_end >= run->time;
    for (const struct creation *creation = first; creation; creation = creation->next)
        if (creation != latest && creation->time <= run->time && *creation->process_end >= latest->time)
            run->script_is_certain = false;
    describe(logs, run, latest, NULL);
}

static bool add_run_without_result(const struct logs *logs, struct aie_folder *folder, const struct start *start)
{
    struct aie_inventory *inventory = logs->inventory;
    struct aie_run run = {.folder = folder};
    const char *name = arena_format(&inventory->arena, AIE_RESULT_PREFIX "_ctx_%u_run_%u_%.26s", start->entry.slot,
                                    start->entry.uid, start->entry.time.text);
    if (!name || !aie_run_from_name(&run, name, &inventory->arena))
        return false;
    describe(logs, &run, start->creation, start);
    return ARRAY_PUSH(&inventory->runs, run);
}

/* Gives the folder's runs what its logs say, and adds the starts that left no result. */
static bool pair_with_logs(struct aie_inventory *inventory, struct aie_folder *folder,
                           const struct aie_folder *script_folder)
{
    struct logs logs = {.inventory = inventory, .script_folder = script_folder};
    bool ok = true;
    for (size_t i = 0; ok && i < folder->logs.count; i++)
        ok = read_log(&logs, folder->logs.items[i]);
    ARRAY_SORT(&logs.starts, by_run_and_time);
    for (size_t i = 0; ok && i < folder->runs.count; i++) {
        struct aie_run *run = &inventory->runs.items[folder->runs.items[i]];
        if (run->time >= 0 && !claim_start(&logs, run))
            pair_without_start(&logs, run);
    }
    for (size_t i = 0; ok && folder->whole && i < logs.starts.count; i++)
        ok = logs.starts.items[i].claimed || add_run_without_result(&logs, folder, &logs.starts.items[i]);
    free(logs.starts.items);
    map_free(&logs.creations);
    return ok;
}

/* Runs without a time come last. */
static int by_start(const void *left, const void *right)
{
    const struct aie_run *a = left, *b = right;
    if (a->time != b->time)
        return COMPARE((uint64_t)a->time, (uint64_t)b->time);
    if (a->info.uid != b->info.uid)
        return COMPARE(a->info.uid, b->info.uid);
    int order = strcmp(a->folder->name, b->folder->name);
    return order ? order : strcmp(a->info.name, b->info.name);
}

static const struct aie_script_file *scripts_for(const struct aie_run *run, const struct aie_folder *folder)
{
    if (run->info.slot < 0)
        return folder->only_script;
    struct aie_run_key key = {run->info.slot, run->info.uid};
    return map_get(&folder->scripts, &key, sizeof key);
}

bool aie_pair_runs(struct aie_inventory *inventory, const struct aie_folder *script_folder)
{
    ARRAY_SORT(&inventory->runs, by_start);
    for (size_t i = 0; i < inventory->runs.count; i++) {
        struct aie_run *run = &inventory->runs.items[i];
        const struct aie_folder *home = script_folder ? script_folder : run->folder;
        run->scripts = scripts_for(run, home);
        run->series = map_get(&home->series, &run->info.slot, sizeof run->info.slot);
        if (!ARRAY_PUSH(&run->folder->runs, i))
            return false;
    }
    for (size_t i = 0; i < inventory->folders.count; i++) {
        struct aie_folder *folder = inventory->folders.items[i];
        aie_order_series(inventory, folder);
        if (folder->logs.count > 0 && !pair_with_logs(inventory, folder, script_folder ? script_folder : folder))
            return false;
    }
    ARRAY_SORT(&inventory->runs, by_start);
    return true;
}
