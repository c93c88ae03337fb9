/* Reads a run's tables into memory, and sorts their rows into lanes. */

#include "apple/view/recording/loader.h"
#include "base/text.h"
#include "os/folder.h"

#include <inttypes.h>
#include <stdio.h>

/* Of the rows of one table. */
enum { DEFAULT_LIMIT = 10000000, LANE_COST = 1024 };

struct recorded_row kept_row(const struct kept_table *kept, size_t row)
{
    return (struct recorded_row){kept->loader->recording, kept->table,
                                 kept->slots.items + row * kept->table->columns.count};
}

bool is_of_ticks(const struct kept_table *kept)
{
    return text_equal(kept->table->name, "tick");
}

/* NULL with an error. */
static struct recording_lane *lane_of(struct kept_table *kept, const struct recorded_item *item, size_t counter)
{
    struct recording_loader *loader = kept->loader;
    struct lane_place place = lane_of_item(kept->use, item, counter);
    struct map_entry *entry = map_put(&loader->lanes_by_place, &place, sizeof place);
    if (entry && !entry->value && kdebug_remember(&loader->recording->source, LANE_COST, "tracks")) {
        struct recording_lane *lane =
            arena_copy(&loader->arena, &(struct recording_lane){place, kept, .track = NULL}, sizeof *lane);
        entry->value = lane && ARRAY_PUSH(&loader->lanes, lane) ? lane : NULL;
    }
    if (!entry || !entry->value)
        kdebug_fail_memory(&loader->recording->source);
    return entry ? entry->value : NULL;
}

static void add_to_lane(struct kept_table *kept, const struct recorded_item *item, size_t counter,
                        struct kept_item added)
{
    struct kdebug_source *source = &kept->loader->recording->source;
    struct recording_lane *lane = lane_of(kept, item, counter);
    if (lane && kdebug_remember(source, sizeof added, "rows") && !ARRAY_PUSH(&lane->items, added))
        kdebug_fail_memory(source);
}

static void keep_item(void *user, const struct recorded_item *item)
{
    struct kept_table *kept = user;
    const struct recorded_table *table = kept->table;
    if (item->row_index >= kept->row_count)
        return;
    struct kept_item added = {item->start,       item->duration,      (size_t)item->row_index,    {item->name},
                              item->end_message, item->is_unfinished, (size_t)item->end_row_index};
    bool has_counters = false;
    for (size_t i = 0; kept->use == TABLE_OTHER && i < table->columns.count; i++) {
        has_counters |= is_counter(table, i);
        if (is_counter(table, i) && counter_value(item, i, &added.value))
            add_to_lane(kept, item, i, added);
    }
    if (!has_counters)
        add_to_lane(kept, item, NO_COLUMN, added);
}

static void keep_rows(struct kept_table *kept, uint64_t limit)
{
    struct recording *recording = kept->loader->recording;
    size_t width = kept->table->columns.count;
    struct rows rows;
    for (rows_open(&rows, recording, kept->table); rows_next(&rows); kept->row_count++) {
        if (kept->row_count == limit) {
            model_note(kept->loader->model, MODEL_WARNING,
                       "Only the first %" PRIu64 " rows of %s are loaded. --max-events sets that limit.", limit,
                       kept->table->name);
            break;
        }
        if (!kdebug_remember(&recording->source, width * sizeof(union slot), "rows"))
            break;
        if (!ARRAY_APPEND(&kept->slots, rows.row.slots, width)) {
            kdebug_fail_memory(&recording->source);
            break;
        }
    }
    rows_close(&rows);
}

static bool keep_tables(struct recording_loader *loader)
{
    struct recording *recording = loader->recording;
    if (!ARRAY_RESERVE(&loader->tables, recording->tables.count))
        return false;
    for (size_t i = 0; i < recording->tables.count; i++) {
        const struct recorded_table *table = recording->tables.items[i];
        if (table->row_count == 0 || table->columns.count == 0)
            continue;
        struct kept_table *kept = &loader->tables.items[loader->tables.count++];
        *kept = (struct kept_table){loader, table, use_of_table(recording, table), .row_count = 0};
        keep_rows(kept, loader->model->item_limit ? loader->model->item_limit : DEFAULT_LIMIT);
    }
    /* The rows are read again from here on, and their damage has been told. */
    recording->source.on_warning = NULL;
    for (size_t i = 0; i < loader->tables.count; i++)
        if (loader->tables.items[i].use != TABLE_HIDDEN)
            recording_walk_items(recording, loader->tables.items[i].table, keep_item, &loader->tables.items[i]);
    return true;
}

/* The rows of a table that is not drawn lead to their times, which may lie before or after all slices. */
static void cover_recording(const struct recording_loader *loader)
{
    int64_t end = (int64_t)MIN(loader->recording->facts.duration, LATEST_TIME);
    for (size_t i = 0; i < loader->tables.count; i++) {
        const struct kept_table *kept = &loader->tables.items[i];
        if (kept->use != TABLE_HIDDEN || is_of_ticks(kept))
            continue;
        for (size_t index = 0; index < kept->row_count; index++) {
            const struct recorded_row row = kept_row(kept, index);
            end = MAX(end, row_time(&row));
        }
    }
    model_extend_timeline(loader->model, end);
}

static void add_facts(const struct recording_loader *loader)
{
    const struct recording *recording = loader->recording;
    const struct run_facts *facts = &recording->facts;
    const char *const texts[] = {facts->target ? facts->target->label : NULL, facts->template_name, facts->model};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        if (texts[i])
            model_fact(loader->model, "", "%s", texts[i]);
    if (loader->profile.samples.count > 0)
        model_fact(loader->model, "samples", "%zu", loader->profile.samples.count);
    if (facts->is_synthetic)
        model_note(loader->model, MODEL_NOTE, "This trace is synthetic: it was generated, not recorded.");
    if (recording_table(recording, PROCESSOR_TRACE_TABLE))
        model_note(loader->model, MODEL_NOTE, "%s", PROCESSOR_TRACE_CAVEAT);
    if (loader->lanes.count == 0)
        model_note(loader->model, MODEL_NOTE, "This run has nothing to draw.");
}

static void free_loader(void *context)
{
    struct recording_loader *loader = context;
    for (size_t i = 0; i < loader->tables.count; i++)
        free(loader->tables.items[i].slots.items);
    for (size_t i = 0; i < loader->lanes.count; i++)
        free(loader->lanes.items[i]->items.items);
    free(loader->tables.items);
    free((void *)loader->lanes.items);
    map_free(&loader->lanes_by_place);
    id_map_free(&loader->view.tracks);
    profile_free(&loader->profile);
    recording_close(loader->recording);
    arena_free(&loader->arena);
    free(loader);
}

/* Markers belong to a run. The file of its threads and stacks differs from any other recording's, as does a zip. */
static void set_up(struct recording_loader *loader, const struct bundle *bundle)
{
    char folder[64];
    snprintf(folder, sizeof folder, "corespace/run%" PRIu32 "/core/uniquing/arrayuniquer", loader->recording->run);
    const struct bundle_file *file = bundle_file_at(bundle, folder, "integeruniquer.data");
    const char *identity = input_holding_file(&(file ? file : bundle->files.items)->input);
    model_set_up(loader->model, (struct model_setup){.unit = MODEL_NANOSECONDS,
                                                     .files = &identity,
                                                     .file_count = 1,
                                                     .part = loader->recording->run,
                                                     .context = loader,
                                                     .describe = recording_describe,
                                                     .free_context = free_loader});
    /* The title stands for the shown run in the list of runs. */
    char title[512];
    snprintf(title, sizeof title, "Run %" PRIu32 " of %s", loader->recording->run, path_name(bundle->name));
    model_set_title(loader->model, bundle->runs.count > 1 ? title : path_name(bundle->name));
}

/* Nothing may call back into the session once queries decode values, since those hold the model's lock. */
static void complete(struct recording_loader *loader)
{
    struct kdebug_source *source = &loader->recording->source;
    source->on_progress = NULL;
    source->error = (tks_error){0};
    loader->view.profile = loader->profile.samples.count > 0 ? &loader->profile : NULL;
    loader->is_complete = true;
    model_set_family_view(loader->model, &loader->view, loader->view.profile != NULL);
}

bool recording_load(const struct apple_trace *trace, uint32_t run, struct model *model, tks_error *error)
{
    struct recording *recording = apple_open_recording(trace, run, error);
    struct recording_loader *loader = recording ? calloc(1, sizeof *loader) : NULL;
    if (!loader) {
        recording_close(recording);
        return recording && fail_memory(error);
    }
    loader->model = model;
    loader->recording = recording;
    loader->profile.namer = &recording->namer;
    set_up(loader, &trace->bundle);
    profile_add_recording(&loader->profile, recording);
    profile_finish(&loader->profile);
    namer_finish(&recording->namer);
    if (!keep_tables(loader))
        kdebug_fail_memory(&recording->source);
    /* What came before a limit, or before the user cancelled, is still shown. */
    const tks_error ending = recording->source.error;
    if (ending.status == TKS_ERROR_MEMORY || !recording_add_tracks(loader))
        return fail_memory(error);
    cover_recording(loader);
    add_facts(loader);
    complete(loader);
    if (!recording_index_signposts(loader) || !recording_add_tables(loader))
        return fail_memory(error);
    if (ending.status != TKS_ERROR_INPUT)
        return error_hand_over(&ending, error) == TKS_OK;
    model_note(model, MODEL_WARNING, "%s", ending.message);
    return true;
}
