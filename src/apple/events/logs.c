#include "apple/events/logs.h"

#include "base/out.h"
#include "base/put.h"
#include "base/text.h"

/* In the order of tks_kdebug_log. */
static const char *const text_keys[KDEBUG_LOG_TEXTS] = {"cm", "p", "send", "sub", "cat", "f"};
static const uint32_t NO_TEXT = UINT32_MAX;

static uint64_t number_at(const struct kdebug_value *object, const char *key)
{
    return kdebug_number(kdebug_member(object, key), 0);
}

static bool add_events(struct kdebug_logs *logs, const struct kdebug_value *events, uint32_t table)
{
    for (const struct kdebug_value *event = kdebug_first(events); event; event = event->next) {
        const struct kdebug_value *date = kdebug_member(event, "ud");
        struct kdebug_raw_log raw = {.timestamp = number_at(event, "mct"),
                                     .tid = number_at(event, "tid"),
                                     .microseconds =
                                         (int64_t)(number_at(date, "sec") * 1000000 + number_at(date, "usec")),
                                     .minutes_west = (int32_t)number_at(kdebug_member(event, "utz"), "mw"),
                                     .pid = (int32_t)number_at(event, "pid"),
                                     .level = (uint32_t)number_at(event, "lt"),
                                     .table = table};
        for (size_t i = 0; i < KDEBUG_LOG_TEXTS; i++)
            raw.texts[i] = (uint32_t)kdebug_number(kdebug_member(event, text_keys[i]), NO_TEXT);
        if (!ARRAY_PUSH(&logs->raw, raw))
            return false;
    }
    return true;
}

static char *keep_escaped(struct kdebug_logs *logs, const char *text, struct out *scratch)
{
    size_t size = strlen(text);
    char *start = put_begin(scratch, size * PUT_ESCAPED_GROWTH);
    if (!start)
        return NULL;
    char *end = put_escaped(start, text, size, "\n\t");
    return arena_text(&logs->texts, start, (size_t)(end - start));
}

/* The index has each text as a key, and its number as the value. */
static bool add_texts(struct kdebug_logs *logs, const struct kdebug_value *index, struct id_map *table)
{
    struct out scratch = {0};
    bool ok = true;
    for (const struct kdebug_value *entry = kdebug_first(index); ok && entry && entry->key; entry = entry->next) {
        char *text = keep_escaped(logs, entry->key, &scratch);
        ok = text && id_map_set(table, kdebug_number(entry, NO_TEXT), text);
    }
    out_free(&scratch);
    return ok;
}

/* Keeps track of the file that the chunk belongs to. A list's chunks are its file's. */
static bool enter_file_of(struct kdebug_logs *logs, const struct kdebug_chunk *chunk)
{
    logs->open_tables.count = MIN(logs->open_tables.count, chunk->depth + (chunk->tag != KDEBUG_V3));
    while (logs->open_tables.count <= chunk->depth) {
        bool is_new = chunk->tag == KDEBUG_V3 || logs->open_tables.count == 0;
        uint32_t table = is_new ? (uint32_t)logs->tables.count : *ARRAY_LAST(&logs->open_tables);
        if (is_new && !ARRAY_PUSH(&logs->tables, (struct id_map){0}))
            return false;
        if (!ARRAY_PUSH(&logs->open_tables, table))
            return false;
    }
    return true;
}

void kdebug_logs_add_chunk(struct kdebug_logs *logs, struct kdebug_container *container, enum kdebug_need need)
{
    const struct kdebug_chunk *chunk = &container->chunk;
    if (!enter_file_of(logs, chunk)) {
        kdebug_fail_memory(container->source);
        return;
    }
    if (!kdebug_chunk_is(chunk, TAG_LOG_EVENTS) && !kdebug_chunk_is(chunk, TAG_LOG_STRINGS))
        return;
    struct arena arena = {0};
    uint32_t table = *ARRAY_LAST(&logs->open_tables);
    const struct kdebug_value *document = kdebug_container_document(container, &arena, need);
    bool ok = chunk->tag == TAG_LOG_EVENTS
                  ? add_events(logs, kdebug_member(document, "Events"), table)
                  : add_texts(logs, kdebug_member(document, "StringIndex"), &logs->tables.items[table]);
    arena_free(&arena);
    if (!ok)
        kdebug_fail_memory(container->source);
}

const tks_kdebug_log *kdebug_logs_take(struct kdebug_logs *logs, struct kdebug_source *source)
{
    if (logs->next == logs->raw.count || source->error.status == TKS_ERROR_ARGUMENT)
        return NULL;
    const struct kdebug_raw_log *raw = &logs->raw.items[logs->next++];
    const char *texts[KDEBUG_LOG_TEXTS];
    for (size_t i = 0; i < KDEBUG_LOG_TEXTS; i++) {
        const char *text = raw->texts[i] == NO_TEXT ? "" : id_map_get(&logs->tables.items[raw->table], raw->texts[i]);
        if (!text && logs->missing_texts++ == 0)
            kdebug_warn(source, "MISSING_TEXT", "log messages name texts that the file lacks; those are empty");
        texts[i] = text ? text : "";
    }
    logs->log = (tks_kdebug_log){raw->timestamp, raw->microseconds, raw->minutes_west, raw->pid, raw->tid, raw->level,
                                 texts[0],       texts[1],          texts[2],          texts[3], texts[4], texts[5]};
    return &logs->log;
}

void kdebug_logs_free(struct kdebug_logs *logs)
{
    for (size_t i = 0; i < logs->tables.count; i++)
        id_map_free(&logs->tables.items[i]);
    free(logs->tables.items);
    free(logs->open_tables.items);
    free(logs->raw.items);
    arena_free(&logs->texts);
}

const char *kdebug_log_level_name(uint32_t level)
{
    static const char *const names[] = {"default", "info", "debug", [16] = "error", "fault"};
    return level < COUNT_OF(names) && names[level] ? names[level] : "unknown";
}
