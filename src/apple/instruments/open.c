#include "apple/instruments/open.h"

#include "apple/instruments/form.h"
#include "apple/instruments/names.h"
#include "apple/instruments/rows.h"
#include "apple/instruments/store.h"
#include "apple/instruments/values.h"
#include "apple/instruments/xctrace.h"
#include "base/text.h"
#include "os/folder.h"

#include <inttypes.h>

#define ALLOCATIONS "a recording of Instruments' Allocations or Leaks, whose format (.oa) cannot be read"

static struct recording *new_recording(const struct bundle *bundle, const struct recording_options *options)
{
    struct recording *recording = calloc(1, sizeof *recording);
    if (!recording)
        return NULL;
    uint64_t budget = KDEBUG_FREE_BUDGET + bundle->stored_bytes * KDEBUG_BUDGET_PER_BYTE;
    recording->bundle = bundle;
    recording->source = (struct kdebug_source){.name = bundle->name,
                                               .user = options->user,
                                               .on_warning = options->on_warning,
                                               .on_progress = options->on_progress,
                                               .memory_budget = budget,
                                               .document_budget = budget};
    recording->threads.source = &recording->source;
    namer_start(&recording->namer, &recording->source, options->symbols, options->symbol_count);
    return recording;
}

void recording_close(struct recording *recording)
{
    if (!recording)
        return;
    for (size_t i = 0; i < recording->tables.count; i++)
        recorded_table_free(recording->tables.items[i]);
    free((void *)recording->tables.items);
    free(recording->runs.items);
    map_free(&recording->tables_by_name);
    bundle_values_free(recording->values);
    namer_free(&recording->namer);
    kdebug_threads_free(&recording->threads);
    arena_free(&recording->arena);
    free(recording);
}

/* A store without a descriptor has to be read to know. Its damage is told when its rows are wanted. */
static uint64_t count_rows(struct recording *recording, const struct recorded_table *table, size_t part)
{
    const struct store *store = table->stores.items[part];
    if (store->has_row_count)
        return MIN(store->row_count, (uint64_t)LATEST_TIME / MAX_TABLES);
    uint64_t count = 0;
    struct rows rows;
    for (rows_open_part(&rows, recording, table, part); rows_next(&rows);)
        count++;
    rows_close(&rows);
    return count;
}

static void add_stores(struct recording *recording, const struct bundle_run *run)
{
    recording->run = run->number;
    for (size_t i = 0; i < run->stores.count && kdebug_ok(&recording->source); i++)
        store_add(recording, run->stores.items[i]);
    for (size_t i = 0; i < recording->tables.count; i++) {
        struct recorded_table *table = recording->tables.items[i];
        for (size_t part = 0; part < table->stores.count; part++)
            table->row_count += count_rows(recording, table, part);
    }
}

/* Even a run that recorded nothing has the ticks of Instruments' own clock. */
static bool has_data(const struct recording *recording, uint32_t run)
{
    for (size_t i = 0; i < recording->tables.count; i++) {
        const struct recorded_table *table = recording->tables.items[i];
        if (table->run == run && table->row_count > 0 && !text_equal(table->name, "tick"))
            return true;
    }
    return false;
}

static bool fail_no_runs(const struct bundle *bundle, tks_error *error)
{
    const char *why = "has no tables: no folder corespace/runN/core/stores has a file. Was it saved before recording, "
                      "or copied only in part?";
    if (bundle->has_allocations)
        why = "is " ALLOCATIONS;
    else if (bundle->has_old_samples)
        why = "is of Xcode 7 or older, whose samples are in a format that cannot be read. Bundles of Xcode 8 and later "
              "can";
    return fail(error, TKS_ERROR_INPUT, "%s %s", bundle->name, why);
}

static bool fail_no_such_run(const char *name, uint32_t run, const uint32_t *runs, size_t count, tks_error *error)
{
    struct out list = {0};
    for (size_t i = 0; i < count; i++)
        out_format(&list, "%s%" PRIu32, i > 0 ? ", " : "", runs[i]);
    if (out_string(&list))
        fail(error, TKS_ERROR_ARGUMENT, "%s has no tables of run %" PRIu32 ", only of %s", name, run, list.text.items);
    else
        fail_memory(error);
    out_free(&list);
    return false;
}

static bool list_runs(struct recording *recording)
{
    for (size_t i = 0; i < recording->bundle->runs.count; i++)
        if (!ARRAY_PUSH(&recording->runs, recording->bundle->runs.items[i].number))
            return kdebug_fail_memory(&recording->source);
    return true;
}

static const struct bundle_run *run_numbered(const struct bundle *bundle, uint32_t number)
{
    for (size_t i = 0; i < bundle->runs.count; i++)
        if (bundle->runs.items[i].number == number)
            return &bundle->runs.items[i];
    return NULL;
}

/* Sets `*found` to whether the run has data. With NULL for the run, it fails with a list of the runs. */
static bool look_at_run(const struct bundle *bundle, const struct bundle_run *run, uint32_t number, bool *found,
                        tks_error *error)
{
    struct recording *recording = new_recording(bundle, &(struct recording_options){0});
    if (!recording)
        return fail_memory(error);
    if (run)
        add_stores(recording, run);
    else if (list_runs(recording))
        fail_no_such_run(bundle->name, number, recording->runs.items, recording->runs.count, &recording->source.error);
    *found = has_data(recording, number);
    bool ok = error_hand_over(&recording->source.error, error) == TKS_OK;
    recording_close(recording);
    return ok;
}

bool recording_choose_run(const struct bundle *bundle, uint32_t asked_for, uint32_t *run, tks_error *error)
{
    bool found = false;
    *run = asked_for ? asked_for : bundle->named_run;
    if (bundle->is_xml)
        return true;
    if (bundle->runs.count == 0)
        return fail_no_runs(bundle, error);
    if (*run)
        return run_numbered(bundle, *run) || look_at_run(bundle, NULL, *run, &found, error);
    *run = ARRAY_LAST(&bundle->runs)->number;
    if (bundle->runs.count == 1 && !bundle->has_allocations)
        return true;
    for (size_t i = bundle->runs.count; i-- > 0 && !found;) {
        const struct bundle_run *each = &bundle->runs.items[i];
        if (!look_at_run(bundle, each, each->number, &found, error))
            return false;
        *run = found ? each->number : *run;
    }
    return found || !bundle->has_allocations || fail_no_runs(bundle, error);
}

static void add_archives(struct recording *recording)
{
    const struct bundle *bundle = recording->bundle;
    for (size_t i = 0; i < bundle->files.count && kdebug_ok(&recording->source); i++) {
        const char *name = path_name(bundle->files.items[i].path);
        uint8_t uuid[16];
        if (symbol_file_name_has_uuid(name, SYMBOL_ARCHIVE_ENDING, uuid))
            symbol_library_add_archive(&recording->namer.library, uuid, bundle->files.items[i].input);
    }
}

static void read_bundle(struct recording *recording, uint32_t run)
{
    const struct bundle *bundle = recording->bundle;
    struct kdebug_source *source = &recording->source;
    if (!recording_choose_run(bundle, run, &run, &source->error) || !list_runs(recording))
        return;
    if (bundle->has_allocations)
        kdebug_warn(source, "UNKNOWN_RECORDS", "a part of it is " ALLOCATIONS);
    add_stores(recording, run_numbered(bundle, run));
    bundle_values_read(recording);
    if (!kdebug_ok(source))
        return;
    add_archives(recording);
    form_read(recording);
    if (recording->values->spaces.segment_count == 0)
        recording_place_images(recording);
}

static int rising(const void *left, const void *right)
{
    return COMPARE(*(const uint32_t *)left, *(const uint32_t *)right);
}

static bool has_run(const struct recording *recording, uint32_t run)
{
    for (size_t i = 0; i < recording->runs.count; i++)
        if (recording->runs.items[i] == run)
            return true;
    return false;
}

static void keep_tables_of_run(struct recording *recording)
{
    size_t kept = 0;
    for (size_t i = 0; i < recording->tables.count; i++) {
        struct recorded_table *table = recording->tables.items[i];
        if (table->run == recording->run)
            recording->tables.items[kept++] = table;
        else
            recorded_table_free(table);
    }
    recording->tables.count = kept;
}

static void read_xml(struct recording *recording, uint32_t run)
{
    struct kdebug_source *source = &recording->source;
    xctrace_read(recording);
    for (size_t i = 0; i < recording->tables.count; i++) {
        uint32_t own = recording->tables.items[i]->run;
        if (!has_run(recording, own) && !ARRAY_PUSH(&recording->runs, own))
            kdebug_fail_memory(source);
    }
    if (recording->runs.count == 0)
        kdebug_fail(source, TKS_ERROR_INPUT, "it has no table. The --xpath of `xctrace export` may have matched none");
    if (!kdebug_ok(source))
        return;
    ARRAY_SORT(&recording->runs, rising);
    if (run && !has_run(recording, run))
        fail_no_such_run(source->name, run, recording->runs.items, recording->runs.count, &source->error);
    recording->run = run ? run : *ARRAY_LAST(&recording->runs);
    for (size_t i = 0; !run && i < recording->runs.count; i++)
        if (has_data(recording, recording->runs.items[i]))
            recording->run = recording->runs.items[i];
    keep_tables_of_run(recording);
}

static int by_name(const void *left, const void *right)
{
    return strcmp((*(struct recorded_table *const *)left)->name, (*(struct recorded_table *const *)right)->name);
}

struct recording *recording_open(const struct bundle *bundle, const struct recording_options *options, tks_error *error)
{
    struct recording *recording = new_recording(bundle, options);
    if (!recording) {
        fail_memory(error);
        return NULL;
    }
    struct kdebug_source *source = &recording->source;
    if (bundle->other_bundles > 0)
        kdebug_warn(source, "SEVERAL_RUNS", "the path holds %zu traces of Instruments, and only the first is read",
                    bundle->other_bundles + 1);
    if (kdebug_ok(source))
        (bundle->is_xml ? read_xml : read_bundle)(recording, options->run);
    ARRAY_SORT(&recording->tables, by_name);
    if (kdebug_ok(source))
        recording_name_threads(recording);
    if (error_hand_over(&source->error, error) == TKS_OK)
        return recording;
    recording_close(recording);
    return NULL;
}

bool recording_finish(struct recording *recording, tks_error *error)
{
    if (kdebug_ok(&recording->source))
        namer_finish(&recording->namer);
    return error_hand_over(&recording->source.error, error) == TKS_OK;
}
