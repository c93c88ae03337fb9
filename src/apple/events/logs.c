#include "apple/events/logs.h"

#include "apple/events/pass.h"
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

static bool add_texts(struct kdebug_logs *logs, const struct kdebug_value *index, struct id_map *table)
{
    struct out escaped = {0};
    bool ok = true;
    for (const struct kdebug_value *entry = kdebug_first(index); ok && entry && entry->key; entry = entry->next) {
        size_t size = strlen(entry->key);
        char *room = put_begin(&escaped, size * PUT_ESCAPED_GROWTH);
        char *text =
            room ? arena_text(&logs->texts, room, (size_t)(put_escaped(room, entry->key, size, "\n\t") - room)) : NULL;
        ok = text && id_map_set(table, kdebug_number(entry, NO_TEXT), text);
    }
    out_free(&escaped);
    return ok;
}

/* Keeps track of the file that the chunk belongs to. A list's chunks are its file's. */
static bool enter_file_of(struct kdebug_logs *logs, const struct kdebug_chunk *chunk)
{
    logs->open_tables.count = MIN(logs->open_tables.count, chunk->depth + (chunk->tag != KDEBUG_V3));
    while (logs->open_tables.count <= chunk->depth) {
        bool is_new = chunk->tag == KDEBUG_V3 || logs->open_tables.count == 0;
        uint32_t table = is_new ? (uint32_t)logs->tables.count : *ARRAY_LAST(&logs->open_tables);
        if ((is_new && !ARRAY_PUSH(&logs->tables, (struct id_map){0})) || !ARRAY_PUSH(&logs->open_tables, table))
            return false;
    }
    return true;
}

void kdebug_logs_take_chunk(void *required, tks_kdebug *pass, const struct kdebug_chunk *chunk)
{
    struct kdebug_logs *logs = &pass->logs;
    bool ok = enter_file_of(logs, chunk);
    if (ok && (kdebug_chunk_is(chunk, TAG_LOG_EVENTS) || kdebug_chunk_is(chunk, TAG_LOG_STRINGS))) {
        struct arena arena = {0};
        uint32_t table = *ARRAY_LAST(&logs->open_tables);
        const struct kdebug_value *document =
            kdebug_chunk_document(pass, &arena, required ? KDEBUG_REQUIRED : KDEBUG_OPTIONAL);
        ok = chunk->tag == TAG_LOG_EVENTS
                 ? add_events(logs, kdebug_member(document, "Events"), table)
                 : add_texts(logs, kdebug_member(document, "StringIndex"), &logs->tables.items[table]);
        arena_free(&arena);
    }
    if (!ok)
        kdebug_fail_memory(&pass->source);
}

void kdebug_logs_read(tks_kdebug *pass)
{
    if (pass->has_ended)
        return;
    pass->has_ended = true;
    pass->on_chunk = kdebug_logs_take_chunk;
    pass->hook_user = pass;
    /* Relative times count from the first record. */
    if (kdebug_next_batch(pass))
        kdebug_read_chunks(pass);
    if (!pass->clock.has_origin && pass->logs.raw.count > 0) {
        kdebug_clock_set_origin(&pass->clock, pass->logs.raw.items[0].timestamp);
        kdebug_place_time_range(pass);
    }
}

/* A message has a date of its own, which holds even where the clocks differ. */
static bool is_before(const tks_kdebug_log *log, const struct kdebug_moment *moment, const struct kdebug_clock *clock)
{
    return moment->kind == MOMENT_DATE ? log->microseconds < moment->amount
                                       : log->timestamp < kdebug_moment_ticks(moment, clock);
}

static bool is_selected(const tks_kdebug *pass, const tks_kdebug_log *log)
{
    const struct kdebug_selection *selection = &pass->selection;
    return (!selection->has_tid || log->tid == selection->tid) &&
           kdebug_filter_takes(&selection->process, log->pid, log->process) &&
           (selection->from.kind == MOMENT_NONE || !is_before(log, &selection->from, &pass->clock)) &&
           (selection->to.kind == MOMENT_NONE || is_before(log, &selection->to, &pass->clock));
}

const tks_kdebug_log *kdebug_logs_next(tks_kdebug *pass)
{
    struct kdebug_logs *logs = &pass->logs;
    while (logs->next < logs->raw.count && pass->source.error.status != TKS_ERROR_ARGUMENT) {
        const struct kdebug_raw_log *raw = &logs->raw.items[logs->next++];
        const char *texts[KDEBUG_LOG_TEXTS];
        for (size_t i = 0; i < KDEBUG_LOG_TEXTS; i++) {
            const char *text =
                raw->texts[i] == NO_TEXT ? "" : id_map_get(&logs->tables.items[raw->table], raw->texts[i]);
            if (!text && logs->missing_texts++ == 0)
                kdebug_warn(&pass->source, "MISSING_TEXT",
                            "log messages name texts that the file lacks; those are empty");
            texts[i] = text ? text : "";
        }
        logs->log =
            (tks_kdebug_log){raw->timestamp, raw->microseconds, raw->minutes_west, raw->pid, raw->tid, raw->level,
                             texts[0],       texts[1],          texts[2],          texts[3], texts[4], texts[5]};
        if (is_selected(pass, &logs->log))
            return &logs->log;
    }
    return NULL;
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
