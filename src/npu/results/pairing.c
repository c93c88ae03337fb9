/* Matches results with the logs of the processes that shared their folder. Slot and uid repeat from one process to the
 * next, but XRT names a result for the moment just before it calls the start hook. */
#include "npu/results/inventory.h"

#include "base/text.h"
#include "npu/setup/run_log.h"
#include "os/text_input.h"
#include "text/csv_read.h"

#include <strings.h>

/* In microseconds: how long after a result's time its start may be logged, and how near a rival makes that doubtful. */
enum { LATEST_START = 2000000, RIVAL_DISTANCE = 50000 };

/* One xrt::run of one process. */
struct made {
    const char *script, *kernel;
    int64_t time;
    const int64_t *process_end; /* the time of its log's last entry */
    size_t open_start;          /* 1 + the index of the start that no wait has followed yet, or 0 */
    const struct made *next;    /* with the same slot and uid */
};

struct start {
    struct aie_log_entry entry;
    int64_t time, end_time; /* `end_time` is -1 without a wait */
    const struct made *made;
    bool claimed;
};

struct logs {
    struct aie_inventory *inventory;
    struct map made; /* by slot and uid */
    ARRAY(struct start) starts;
};

static bool add_entry(struct logs *logs, const struct aie_log_entry *entry, int64_t *process_end)
{
    int64_t time = aie_time_parse(entry->time.text), key[] = {entry->slot, entry->uid};
    *process_end = MAX(*process_end, time);
    struct made *made = map_get(&logs->made, key, sizeof key);
    if (entry->event == AIE_LOG_CREATE && entry->script) {
        struct made new = {.script = path_name(entry->script), .kernel = entry->kernel, .time = time};
        new.process_end = process_end;
        new.next = made;
        struct map_entry *place = map_put(&logs->made, key, sizeof key);
        return place && (place->value = arena_copy(&logs->made.keys, &new, sizeof new));
    }
    if (!made || made->process_end != process_end)
        return true;
    if (entry->event == AIE_LOG_START) {
        made->open_start = logs->starts.count + 1;
        return ARRAY_PUSH(&logs->starts, (struct start){*entry, time, -1, made, false});
    }
    if (entry->event == AIE_LOG_WAIT && made->open_start && logs->starts.items) {
        logs->starts.items[made->open_start - 1].end_time = time;
        logs->starts.items[made->open_start - 1].entry.ert_state = entry->ert_state;
        made->open_start = 0;
    }
    return true;
}

static void replace_zeros(char *text, size_t size)
{
    for (size_t i = 0; i < size; i++)
        text[i] = (char)(text[i] ? text[i] : ' ');
}

static bool read_log(struct logs *logs, const char *path)
{
    size_t size;
    tks_error problem;
    char *text = input_read_text(input_of_file(path), AIE_MAX_RESULT_BYTES, &size, &problem), *rest = text, *line;
    int64_t *process_end = arena_alloc(&logs->made.keys, sizeof *process_end);
    bool ok = process_end && (text || problem.status != TKS_ERROR_MEMORY);
    if (text)
        replace_zeros(text, size); /* a power cut leaves blocks of them, and a later line may follow */
    if (!text)
        warn(&logs->inventory->warnings, "UNREADABLE", "%s", problem.message);
    for (size_t number = 1; ok && text && (line = csv_next_line(&rest)); number++) {
        struct aie_log_entry entry;
        tks_status status = aie_log_parse(line, &entry, &logs->inventory->arena);
        if (status != TKS_ERROR_INPUT)
            ok = status == TKS_OK && add_entry(logs, &entry, process_end);
        else if (*text_trim(line))
            warn(&logs->inventory->warnings, "LOG_DAMAGED", "%s:%zu: the line is damaged, and is skipped", path,
                 number);
    }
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

static void describe(struct aie_run *run, const struct made *made, const struct start *start)
{
    const char *kernel = start && start->entry.kernel ? start->entry.kernel : made->kernel;
    run->info.kernel = kernel ? kernel : "";
    for (const struct aie_script_file *file = run->scripts; file; file = file->next)
        if (run->info.script ? text_equal(path_name(file->path), made->script)
                             : strcasecmp(path_name(file->path), made->script) == 0)
            run->info.script = file->path;
    /* Another process's script must not stand in for one that is gone. */
    if (run->script_is_certain && !run->info.script)
        run->scripts = NULL;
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
    if (at == count || !is_near(&starts[at], run, run->time, LATEST_START) || starts[at].made->time > run->time)
        return false;
    starts[at].claimed = run->script_is_certain = true;
    for (size_t i = at ? at - 1 : 0; i <= at + 1 && i < count; i++)
        if (starts[i].made != starts[at].made && is_near(&starts[i], run, starts[at].time, RIVAL_DISTANCE))
            run->script_is_certain = false;
    describe(run, starts[at].made, &starts[at]);
    return true;
}

/* A run in a runlist has no start hook. It belongs to the process that made such a run last before it. */
static void pair_without_start(const struct logs *logs, struct aie_run *run)
{
    int64_t key[] = {run->info.slot, run->info.uid};
    const struct made *first = map_get(&logs->made, key, sizeof key), *latest = NULL;
    for (const struct made *made = first; made; made = made->next)
        if (made->time <= run->time && (!latest || made->time > latest->time))
            latest = made;
    if (!latest)
        return;
    run->script_is_certain = *latest->process_end >= run->time;
    for (const struct made *made = first; made; made = made->next)
        if (made != latest && made->time <= run->time && *made->process_end >= latest->time)
            run->script_is_certain = false;
    describe(run, latest, NULL);
}

static bool add_run_without_result(struct aie_inventory *inventory, struct aie_folder *folder,
                                   const struct start *start)
{
    struct aie_run run = {.folder = folder};
    const char *name = arena_format(&inventory->arena, "dtrace_dump_ctx_%u_run_%u_%.26s", start->entry.slot,
                                    start->entry.uid, start->entry.time.text);
    if (!name || !aie_run_from_name(&run, name, &inventory->arena))
        return false;
    describe(&run, start->made, start);
    return ARRAY_PUSH(&inventory->runs, run);
}

bool aie_pair_with_logs(struct aie_inventory *inventory, struct aie_folder *folder)
{
    struct logs logs = {.inventory = inventory};
    bool ok = true;
    for (size_t i = 0; ok && i < folder->logs.count; i++)
        ok = read_log(&logs, folder->logs.items[i].path);
    ARRAY_SORT(&logs.starts, by_run_and_time);
    for (size_t i = 0; ok && i < folder->runs.count; i++) {
        struct aie_run *run = &inventory->runs.items[folder->runs.items[i]];
        if (run->time >= 0 && !claim_start(&logs, run))
            pair_without_start(&logs, run);
    }
    for (size_t i = 0; ok && folder->whole && i < logs.starts.count; i++)
        ok = logs.starts.items[i].claimed || add_run_without_result(inventory, folder, &logs.starts.items[i]);
    free(logs.starts.items);
    map_free(&logs.made);
    return ok;
}
