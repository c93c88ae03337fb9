/* The copy of a bundle or of xctrace's XML. */
#include "apple/copy/lists.h"
#include "apple/instruments/rows.h"
#include "apple/instruments/values.h"
#include "base/text.h"
#include "family/browser_limits.h"
#include "os/folder.h"
#include "text/layout.h"

#include <inttypes.h>
#include <stdio.h>

#define WHAT_REMAINS                                                                                                   \
    "What the recording shows remains: the names of processes, threads and functions, the messages of logs and "       \
    "signposts, and the paths of programs and files. These may name a user or the device."

static bool check_memory(struct copying *copying, const struct recording *recording)
{
    uint64_t rows = 0;
    uint64_t bytes = 0;
    for (size_t i = 0; i < recording->tables.count; i++) {
        const struct recorded_table *table = recording->tables.items[i];
        uint64_t counted = MIN(table->row_count, UINT32_MAX);
        rows += counted;
        bytes += counted * (BROWSER_BYTES_FOR_A_ROW + table->columns.count * BROWSER_BYTES_FOR_A_FIELD);
    }
    char what[128];
    snprintf(what, sizeof what, "run %" PRIu32 " has %s rows", recording->run, grouped_count(rows).text);
    return copying->sink->need_memory(copying->sink->user, bytes, what, copying->error);
}

/* Whatever the viewer shows comes from a field, so this marks all texts and symbols that the copy needs. */
static bool read_all_fields(struct copying *copying, struct recording *recording)
{
    for (size_t i = 0; i < recording->tables.count; i++) {
        const struct recorded_table *table = recording->tables.items[i];
        struct rows rows;
        for (rows_open(&rows, recording, table); rows_next(&rows);)
            for (size_t column = 0; column < table->columns.count; column++)
                row_field(&rows.row, column);
        rows_close(&rows);
    }
    return error_hand_over(&recording->source.error, copying->error) == TKS_OK;
}

/* The others keep their numbers. Among them is the session of the device, which each process refers to. */
static plist_t strings_that_were_read(struct copying *copying, const struct bundle_values *values)
{
    plist_t strings = plist_new_array();
    for (size_t i = 0; i < values->strings.count; i++) {
        const struct bundle_string *string = &values->strings.items[i];
        plist_array_append_item(strings, string->was_read ? list_text(copying, string->text) : plist_new_string(""));
    }
    return strings;
}

static bool copy_file(struct copying *copying, const char *folder, const char *name)
{
    const struct bundle_file *file = bundle_file_at(&copying->trace->bundle, folder, name);
    return !file || copying_add_input(copying, path_in_copy(copying, file), file->input);
}

static bool copy_tables(struct copying *copying, const struct bundle_run *run, const char *values_folder)
{
    static const char *const of_a_store[] = {"schema.xml", "bulkstore_descriptor", "bulkstore"};
    static const char *const of_values[] = {
        "engineeringtypes.etypes", "arrayuniquer/integeruniquer.index", "arrayuniquer/integeruniquer.data",
        "typedarrayuniquer/integeruniquer.index", "typedarrayuniquer/integeruniquer.data"};
    for (size_t i = 0; i < run->stores.count; i++)
        for (size_t k = 0; k < COUNT_OF(of_a_store); k++)
            if (!copy_file(copying, run->stores.items[i], of_a_store[k]))
                return false;
    for (size_t k = 0; k < COUNT_OF(of_values); k++)
        if (!copy_file(copying, values_folder, of_values[k]))
            return false;
    return true;
}

/* Only their names are read, which give the warning that this part cannot be shown. */
static bool copy_names_of_allocations(struct copying *copying)
{
    const struct bundle *bundle = &copying->trace->bundle;
    if (!bundle->has_allocations)
        return true;
    return copying_add_bytes(copying, path_join(&copying->arena, bundle->name, "left-out.oa"), "", 0);
}

static bool tell_of_bundle(struct copying *copying, const struct recording *recording)
{
    const char *runs = arena_format(&copying->arena, "Of the bundle's %zu runs it holds only run %" PRIu32 ".",
                                    recording->runs.count, recording->run);
    if (recording->runs.count > 1 && !copying_add_note(copying, runs))
        return false;
    return copying_add_note(copying, "The bundle's record of the device's name and id and of the target's environment "
                                     "is left out, as is all else that Tickscope does not read.") &&
           copying_add_note(copying, WHAT_REMAINS);
}

static bool copy_bundle(struct copying *copying, struct recording *recording)
{
    const struct bundle *bundle = &copying->trace->bundle;
    size_t view = 0;
    while (bundle->runs.items[view].number != recording->run)
        view++;
    copying->sink->keep_only_view(copying->sink->user, view);
    char values_folder[64];
    snprintf(values_folder, sizeof values_folder, "corespace/run%" PRIu32 "/core/uniquing", recording->run);
    if (!copy_tables(copying, &bundle->runs.items[view], values_folder) || !copy_names_of_allocations(copying))
        return false;
    if (!read_all_fields(copying, recording) || !copy_form(copying, recording))
        return false;
    const struct bundle_file *strings = bundle_file_at(bundle, values_folder, "strings");
    if (strings && !copy_as_list(copying, strings, strings_that_were_read(copying, recording->values)))
        return false;
    return tell_of_bundle(copying, recording) && copy_symbols_into_bundle(copying, &recording->namer);
}

static bool copy_xml(struct copying *copying)
{
    const struct file_sink *sink = copying->sink;
    const struct bundle *bundle = &copying->trace->bundle;
    const struct file_maker maker = {write_used_xml, copying->trace, bundle->stored_bytes};
    if (!sink->add_made_file(sink->user, bundle->name, maker, copying->error))
        return false;
    return copying_add_note(copying, "It holds the rows of all the XML's tables and runs, without the device's id.") &&
           copying_add_note(copying, WHAT_REMAINS);
}

static bool copy_opened(struct copying *copying, struct recording *recording)
{
    const struct bundle *bundle = &copying->trace->bundle;
    if (!check_memory(copying, recording))
        return false;
    bool ok = bundle->is_xml ? copy_symbols_beside(copying, &recording->namer, bundle->name)
                             : copy_bundle(copying, recording);
    namer_finish(&recording->namer);
    return ok && name_source_files(copying, &recording->namer);
}

bool copy_recording(struct copying *copying)
{
    const struct file_sink *sink = copying->sink;
    const struct bundle *bundle = &copying->trace->bundle;
    if (!sink->open_at(sink->user, bundle->name, copying->error))
        return false;
    /* To open XML is to read all of it, so its size is checked first. */
    if (bundle->is_xml && !copy_xml(copying))
        return false;
    struct recording *recording = apple_open_recording(copying->trace, 0, copying->error);
    bool ok = recording && copy_opened(copying, recording);
    recording_close(recording);
    return ok;
}
