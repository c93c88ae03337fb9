#include "npu/results/series.h"

struct aie_series_state {
    const struct aie_series *series;
    size_t next;    /* the index that is due, apart from the results that were passed over */
    size_t results; /* that it has had */
    size_t unseen;  /* the results of its slot that were not asked for */
};

static int by_number(const void *left, const void *right)
{
    const struct aie_inference_script *a = left, *b = right;
    return a->number != b->number ? COMPARE(a->number, b->number) : strcmp(a->file->input.name, b->file->input.name);
}

static int by_slot_and_time(const void *left, const void *right)
{
    const struct aie_start_time *a = left, *b = right;
    return a->slot != b->slot ? COMPARE(a->slot, b->slot) : COMPARE(a->time, b->time);
}

/* How many neighbours sort before this slot and time. */
static size_t neighbours_before(const struct aie_folder *folder, int64_t slot, int64_t time)
{
    struct aie_start_time key = {slot, time};
    size_t count;
    PARTITION_POINT(count, folder->neighbours.count, i, by_slot_and_time(&folder->neighbours.items[i], &key) < 0);
    return count;
}

/* Leaves the neighbours that are no runs of the inventory, each once. */
static void drop_known_neighbours(const struct aie_inventory *inventory, struct aie_folder *folder)
{
    struct aie_start_time *neighbours = folder->neighbours.items;
    size_t kept = 0;
    ARRAY_SORT(&folder->neighbours, by_slot_and_time);
    for (size_t i = 0; i < folder->neighbours.count; i++) {
        if (kept > 0 && by_slot_and_time(&neighbours[kept - 1], &neighbours[i]) == 0)
            continue;
        const struct aie_run *runs = inventory->runs.items;
        const size_t *own = folder->runs.items;
        size_t at;
        /* Runs without a time, which is -1, come last. */
        PARTITION_POINT(at, folder->runs.count, k, (uint64_t)runs[own[k]].time < (uint64_t)neighbours[i].time);
        if (at == folder->runs.count || runs[own[at]].time != neighbours[i].time)
            neighbours[kept++] = neighbours[i];
    }
    folder->neighbours.count = kept;
}

void aie_order_series(struct aie_inventory *inventory, struct aie_folder *folder)
{
    for (size_t i = 0; i < folder->series_by_name.capacity; i++) {
        struct aie_series *series =
            folder->series_by_name.entries[i].key ? folder->series_by_name.entries[i].value : NULL;
        if (series)
            ARRAY_SORT(&series->scripts, by_number);
    }
    drop_known_neighbours(inventory, folder);
    for (size_t i = 0; i < folder->runs.count; i++) {
        struct aie_run *run = &inventory->runs.items[folder->runs.items[i]];
        run->passed_over =
            neighbours_before(folder, run->info.slot, run->time) - neighbours_before(folder, run->info.slot, -1);
    }
}

struct state_key {
    const struct aie_folder *folder;
    const struct aie_series *series;
};

struct run_key {
    const struct aie_folder *folder;
    int64_t slot, uid;
};

static struct aie_series_state *state_of(const struct aie_progress *progress, const struct aie_run *run,
                                         const struct aie_series *series)
{
    struct state_key key = {run->folder, series};
    return map_get(&progress->of_series, &key, sizeof key);
}

/* With several kernels in the slot, it is not known whose they were. */
static size_t passed_over(const struct aie_run *run)
{
    return run->series->next ? 0 : run->passed_over;
}

struct aie_turn aie_due_turn(const struct aie_progress *progress, const struct aie_run *run,
                             const struct aie_series *series)
{
    const struct aie_series_state *state = state_of(progress, run, series);
    return (struct aie_turn){series, ((state ? state->next : 0) + passed_over(run)) % series->scripts.count};
}

const struct aie_series *aie_known_series(const struct aie_progress *progress, const struct aie_run *run)
{
    struct run_key key = {run->folder, run->info.slot, run->info.uid};
    return run->series->next ? map_get(&progress->of_runs, &key, sizeof key) : run->series;
}

bool aie_series_has_begun(const struct aie_progress *progress, const struct aie_run *run,
                          const struct aie_series *series)
{
    return state_of(progress, run, series) != NULL;
}

static struct aie_series_state *add_state(struct aie_progress *progress, const struct aie_run *run,
                                          const struct aie_series *series)
{
    struct state_key key = {run->folder, series};
    struct map_entry *entry = map_put(&progress->of_series, &key, sizeof key);
    struct aie_series_state *state = arena_alloc(&progress->of_series.keys, sizeof *state);
    if (!entry || !state || !ARRAY_PUSH(&progress->states, state))
        return NULL;
    state->series = series;
    if (!run->series->next)
        state->unseen = neighbours_before(run->folder, run->info.slot, INT64_MAX) -
                        neighbours_before(run->folder, run->info.slot, -1);
    entry->value = state;
    return state;
}

bool aie_take_turn(struct aie_progress *progress, const struct aie_run *run, struct aie_turn turn)
{
    struct aie_series_state *state = state_of(progress, run, turn.series);
    if (!state)
        state = add_state(progress, run, turn.series);
    struct run_key key = {run->folder, run->info.slot, run->info.uid};
    struct map_entry *entry = map_put(&progress->of_runs, &key, sizeof key);
    if (!state || !entry)
        return false;
    entry->value = (void *)turn.series;
    size_t count = turn.series->scripts.count;
    state->next = (turn.index + 1 + count - passed_over(run) % count) % count;
    state->results++;
    return true;
}

void aie_check_progress(const struct aie_progress *progress, struct warnings *warnings)
{
    for (size_t i = 0; i < progress->states.count; i++) {
        const struct aie_series_state *state = progress->states.items[i];
        size_t scripts = state->series->scripts.count, results = state->results + state->unseen;
        if (scripts > 1 && results != scripts)
            warn(warnings, "SCRIPT_GUESSED",
                 "%s is the first of %zu scripts for inferences, which have %zu results. As a guess, the results take "
                 "the scripts in turn%s",
                 aie_script_of_turn((struct aie_turn){state->series, 0})->name, scripts, results,
                 results > scripts ? ", and begin again after the last" : ", and the last are missing");
    }
}

void aie_progress_free(struct aie_progress *progress)
{
    map_free(&progress->of_series);
    map_free(&progress->of_runs);
    free(progress->states.items);
}
