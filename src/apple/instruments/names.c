#include "apple/instruments/names.h"

#include "apple/instruments/kdebug_rows.h"
#include "apple/instruments/values.h"
#include "base/text.h"

enum { DYLD_MAP_IMAGE = 0x1f050000, DYLD_IMAGE_PATH = 0x1f050004, STRING_COST = 48 };

static void name_processes(struct recording *recording, const struct recorded_table *table)
{
    size_t name_column = column_named(table, "process-name");
    struct rows rows;
    for (rows_open(&rows, recording, table); rows_next(&rows);) {
        struct kdebug_process *process = row_process(&rows.row);
        const char *name = row_text(&rows.row, name_column, "");
        const char *clean = process && name[0] ? namer_text(&recording->namer, name) : NULL;
        if (clean && !kdebug_process_rename(&recording->threads, process, clean))
            kdebug_fail_memory(&recording->source);
    }
    rows_close(&rows);
}

static void name_threads(struct recording *recording, const struct recorded_table *table)
{
    size_t name_column = column_named(table, "name"), main_column = column_named(table, "main-thread");
    struct rows rows;
    for (rows_open(&rows, recording, table); rows_next(&rows);) {
        struct kdebug_thread *thread = row_thread(&rows.row, table->thread);
        if (!thread)
            continue;
        thread->is_main |= row_number(&rows.row, main_column, 0) != 0;
        const char *name = row_text(&rows.row, name_column, "");
        const char *clean = name[0] ? namer_text(&recording->namer, name) : NULL;
        if (clean && !kdebug_thread_rename(&recording->threads, thread, clean))
            kdebug_fail_memory(&recording->source);
    }
    rows_close(&rows);
}

void recording_name_threads(struct recording *recording)
{
    static const char *const thread_tables[] = {"thread-name", "thread-info"};
    const struct recorded_table *processes = recording_table(recording, "process-info");
    if (processes)
        name_processes(recording, processes);
    for (size_t i = 0; i < COUNT_OF(thread_tables); i++) {
        const struct recorded_table *threads = recording_table(recording, thread_tables[i]);
        if (threads)
            name_threads(recording, threads);
    }
    const struct id_map *all = &recording->threads.threads;
    for (size_t i = 0; i < all->capacity; i++) {
        struct kdebug_thread *thread = all->entries[i].value;
        if (thread && thread->name)
            thread->is_main |= text_equal(thread->name, "Main Thread");
    }
}

void recording_read_kdebug_strings(struct recording *recording, struct id_map *texts)
{
    const struct recorded_table *table = recording_table(recording, "kdebug-strings");
    if (!table)
        return;
    size_t text_column = column_named(table, "raw-string"), id_column = column_named(table, "raw-string-id");
    struct rows rows;
    for (rows_open(&rows, recording, table); rows_next(&rows);) {
        /* An empty text retires its id. */
        const char *text = row_text(&rows.row, text_column, "");
        const char *clean = text[0] ? namer_text(&recording->namer, text) : NULL;
        if (!clean || !kdebug_remember(&recording->source, STRING_COST, "strings"))
            continue;
        if (!id_map_set(texts, row_number(&rows.row, id_column, 0), (void *)clean))
            kdebug_fail_memory(&recording->source);
    }
    rows_close(&rows);
}

/* An image's record is followed by one that has the id of its path. */
void recording_place_images(struct recording *recording)
{
    const struct recorded_table *table = recording_table(recording, "kdebug");
    if (!table)
        return;
    struct id_map paths = {0};
    recording_read_kdebug_strings(recording, &paths);
    const struct kdebug_columns columns = kdebug_columns_of(table);
    struct mapped_segment image = {.name = "__TEXT"};
    const struct kdebug_thread *mapper = NULL;
    struct rows rows;
    for (rows_open(&rows, recording, table); rows_next(&rows);) {
        tks_kdebug_record record = kdebug_record_of(&rows.row, &columns);
        const struct kdebug_thread *thread = row_thread(&rows.row, table->thread);
        if (record.debugid == DYLD_MAP_IMAGE) {
            mapper = thread;
            image.start = image.image_start = record.arguments[2];
            memcpy(image.uuid, record.arguments, sizeof image.uuid);
        } else if (record.debugid == DYLD_IMAGE_PATH && mapper && thread == mapper) {
            mapper = NULL;
            image.path = id_map_get(&paths, record.arguments[1]);
            spaces_add_segment(&recording->values->spaces, kdebug_pid(thread->process), &image);
        }
    }
    rows_close(&rows);
    id_map_free(&paths);
}
