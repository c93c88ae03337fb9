/* Reads the files that a run's rows refer to: its strings, its lists of words and the names of its types. */
#include "apple/instruments/keyed.h"
#include "apple/instruments/values.h"

#include <inttypes.h>
#include <stdio.h>

static void warn_of_lack(struct recording *recording, const char *folder, const char *name, const char *loss)
{
    recording->values->has_warned = true;
    kdebug_warn(&recording->source, "MISSING_FILE", "%s/%s is missing, and with it %s", folder, name, loss);
}

static bool add_text(struct recording *recording, text_list *list, const char *text)
{
    const char *kept = arena_string(&recording->arena, text ? text : "");
    return (kept && ARRAY_PUSH(list, kept)) || kdebug_fail_memory(&recording->source);
}

static bool add_string(struct recording *recording, const char *text)
{
    const struct bundle_string string = {.text = arena_string(&recording->arena, text)};
    return (string.text && ARRAY_PUSH(&recording->values->strings, string)) || kdebug_fail_memory(&recording->source);
}

static void read_strings(struct recording *recording, const char *folder)
{
    const struct bundle_file *file = bundle_file_at(recording->bundle, folder, "strings");
    if (!file) {
        warn_of_lack(recording, folder, "strings", "all texts of the tables");
        return;
    }
    struct arena arena = {0};
    const struct kdebug_value *string = kdebug_first(content_read_plist(&recording->source, file, &arena));
    while (string && add_string(recording, kdebug_text(string, "")))
        string = string->next;
    arena_free(&arena);
}

static void read_type_names(struct recording *recording, const char *folder)
{
    const struct bundle_file *file = bundle_file_at(recording->bundle, folder, "engineeringtypes.etypes");
    if (!file) {
        warn_of_lack(recording, folder, "EngineeringTypes.etypes", "the messages of logs and signposts");
        return;
    }
    struct keyed keyed;
    if (keyed_read(&keyed, &recording->source, file)) {
        struct keyed_item type = keyed_items(&keyed, keyed_member(&keyed, keyed.top, "root"));
        while (keyed_next(&keyed, &type) && kdebug_ok(&recording->source))
            add_text(recording, &recording->values->type_names, keyed_text(&keyed, type.value));
    }
    keyed_free(&keyed);
}

void bundle_values_read(struct recording *recording)
{
    struct bundle_values *values = recording->values = calloc(1, sizeof *values);
    if (!values) {
        kdebug_fail_memory(&recording->source);
        return;
    }
    values->spaces.namer = &recording->namer;
    char folder[64], inner[128];
    snprintf(folder, sizeof folder, "corespace/run%" PRIu32 "/core/uniquing", recording->run);
    read_strings(recording, folder);
    snprintf(inner, sizeof inner, "%s/arrayuniquer", folder);
    if (!uniquer_read(&values->lists, &recording->source, recording->bundle, inner))
        warn_of_lack(recording, folder, "arrayUniquer", "all threads, processes and stacks");
    snprintf(inner, sizeof inner, "%s/typedarrayuniquer", folder);
    if (!uniquer_read(&values->messages, &recording->source, recording->bundle, inner))
        warn_of_lack(recording, folder, "typedArrayUniquer", "the messages of logs and signposts");
    else if (values->messages.count > 0)
        read_type_names(recording, folder);
}

void bundle_values_free(struct bundle_values *values)
{
    if (!values)
        return;
    free(values->strings.items);
    free((void *)values->type_names.items);
    uniquer_free(&values->lists);
    uniquer_free(&values->messages);
    spaces_free(&values->spaces);
    id_map_free(&values->threads);
    id_map_free(&values->processes);
    id_map_free(&values->texts);
    id_map_free(&values->stacks);
    free(values);
}
