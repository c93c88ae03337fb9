#include "apple/instruments/items.h"

#include "base/text.h"

#include <strings.h>

const struct recorded_table *table_of_samples(const struct recording *recording)
{
    /* Instruments makes the first of the last, which is enough where that is all that is left. */
    static const char *const names[] = {"time-profile", "cpu-profile", PROCESSOR_TRACE_TABLE, "time-sample"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (recording_table(recording, names[i]))
            return recording_table(recording, names[i]);
    return NULL;
}

static const struct recorded_table *table_of_signposts(const struct recording *recording)
{
    /* Instruments makes the others of the first. */
    static const char *const names[] = {"os-signpost", "os-signpost-interval", "region-of-interest"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (recording_table(recording, names[i]))
            return recording_table(recording, names[i]);
    return NULL;
}

enum table_use use_of_table(const struct recording *recording, const struct recorded_table *table)
{
    static const char *const hidden[] = {"tick",
                                         "time-sample",
                                         "thread-name",
                                         "thread-info",
                                         "process-info",
                                         "kdebug-strings",
                                         "os-signpost-arg",
                                         "os-log-arg",
                                         "roi-metadata",
                                         "global-poi-layout",
                                         "global-roi-layout",
                                         "region-of-interest",
                                         "os-signpost-interval"};
    if (table->time == NO_COLUMN || table->row_count == 0)
        return TABLE_HIDDEN;
    /* Its calls have durations of their own, and lie within each other. */
    if (table == table_of_samples(recording) && !text_equal(table->name, PROCESSOR_TRACE_TABLE))
        return TABLE_SAMPLES;
    if (table == table_of_signposts(recording))
        return TABLE_SIGNPOSTS;
    for (size_t i = 0; i < COUNT_OF(hidden); i++)
        if (text_equal(table->name, hidden[i]))
            return TABLE_HIDDEN;
    if (text_equal(table->name, "life-cycle-period"))
        return TABLE_PHASES;
    return text_equal(table->name, "os-log") ? TABLE_LOGS : TABLE_OTHER;
}

bool is_counter(const struct recorded_table *table, size_t column)
{
    const char *unit = table->columns.items[column].type.unit;
    /* A size in a row of one thread belongs to that event alone. */
    return unit && (table->thread == NO_COLUMN || text_equal(unit, "events"));
}

/* A signpost that has begun. */
struct begun {
    struct begun *next; /* the one before it with the same key, or the next spare one */
    struct recorded_item item;
    struct recorded_row row;
    union slot slots[];
};

struct walk {
    struct recording *recording;
    const struct recorded_table *table;
    item_fn *take;
    void *user;
    size_t name, thread, stack;
    /* For signposts: */
    size_t type, scope, identifier, subsystem, message;
    struct map begun;
    struct begun *spare;
    struct out key;
    struct arena arena;
};

static size_t column_of_form(const struct recorded_table *table, enum type_form first, enum type_form last)
{
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].type.form >= first && table->columns.items[i].type.form <= last)
            return i;
    return NO_COLUMN;
}

static size_t column_of_name(const struct recorded_table *table, enum table_use use)
{
    if (use == TABLE_LOGS)
        return column_named(table, "message");
    if (use == TABLE_SAMPLES || text_equal(table->name, "kdebug"))
        return NO_COLUMN;
    size_t column = column_named(table, "period name call syscall operation state");
    return column != NO_COLUMN ? column : column_of_form(table, TYPE_STRING, TYPE_MESSAGE);
}

static struct recorded_item item_of(const struct walk *walk, const struct recorded_row *row, uint64_t index)
{
    struct recorded_item item = {row,
                                 index,
                                 row_text(row, walk->name, ""),
                                 row_time(row),
                                 row_duration(row),
                                 .thread = row_thread(row, walk->table->thread)};
    if (!item.thread)
        item.thread = row_thread(row, walk->thread);
    item.process = item.thread && item.thread->process ? item.thread->process : row_process(row);
    const struct apple_stack *stack = item.name[0] ? NULL : row_stack(row, walk->stack);
    if (stack && stack->depth > 0)
        item.name = stack->frames[0]->function->name;
    if (!item.name[0])
        item.name = walk->table->name;
    return item;
}

/* A beginning and an end match within their scope: one thread, one process, or the whole system. NULL with an error. */
static struct map_entry *entry_of(struct walk *walk, const struct recorded_item *item)
{
    const char *scope = row_text(item->row, walk->scope, "");
    uint64_t numbers[] = {row_number(item->row, walk->identifier, 0), (uint32_t)kdebug_pid(item->process)};
    if (strcasecmp(scope, "System") == 0)
        numbers[1] = 0;
    else if (strcasecmp(scope, "Thread") == 0 && item->thread)
        numbers[1] = item->thread->tid;
    struct out *key = &walk->key;
    key->text.count = 0;
    out_bytes(key, numbers, sizeof numbers);
    out_format(key, "%.200s\n%.200s", item->name, row_text(item->row, walk->subsystem, ""));
    size_t count = walk->begun.count;
    struct map_entry *entry = key->failed ? NULL : map_put(&walk->begun, key->text.items, key->text.count);
    if (!entry)
        kdebug_fail_memory(&walk->recording->source);
    else if (walk->begun.count > count)
        kdebug_remember(&walk->recording->source, 2 * sizeof *entry + key->text.count, "signposts");
    return entry;
}

static void begin_signpost(struct walk *walk, const struct recorded_item *item)
{
    struct kdebug_source *source = &walk->recording->source;
    size_t slots_size = walk->table->columns.count * sizeof(union slot);
    struct map_entry *entry = entry_of(walk, item);
    struct begun *begun = walk->spare;
    if (begun)
        walk->spare = begun->next;
    else if (kdebug_remember(source, sizeof *begun + slots_size, "signposts"))
        begun = arena_alloc(&walk->arena, sizeof *begun + slots_size);
    if (!entry || !begun) {
        kdebug_fail_memory(source);
        return;
    }
    *begun = (struct begun){entry->value, *item, {walk->recording, walk->table, begun->slots}};
    memcpy(begun->slots, item->row->slots, slots_size);
    begun->item.row = &begun->row;
    begun->item.is_interval = true;
    entry->value = begun;
}

/* One that began before the recording is shown as a moment. */
static void end_signpost(struct walk *walk, const struct recorded_item *end)
{
    struct map_entry *entry = entry_of(walk, end);
    struct begun *begun = entry ? entry->value : NULL;
    if (!begun) {
        walk->take(walk->user, end);
        return;
    }
    entry->value = begun->next;
    begun->item.duration = MAX(end->start - begun->item.start, 0);
    begun->item.end_row_index = end->row_index;
    begun->item.end_message = row_text(end->row, walk->message, NULL);
    walk->take(walk->user, &begun->item);
    begun->next = walk->spare;
    walk->spare = begun;
}

static int by_row(const void *left, const void *right)
{
    return COMPARE((*(struct begun *const *)left)->item.row_index, (*(struct begun *const *)right)->item.row_index);
}

static void give_unfinished(struct walk *walk)
{
    struct kdebug_source *source = &walk->recording->source;
    ARRAY(struct begun *) all = {0};
    for (size_t i = 0; i < walk->begun.capacity; i++)
        for (struct begun *begun = walk->begun.entries[i].value; begun && kdebug_ok(source); begun = begun->next)
            if (!ARRAY_PUSH(&all, begun))
                kdebug_fail_memory(source);
    ARRAY_SORT(&all, by_row);
    for (size_t i = 0; i < all.count && kdebug_ok(source); i++) {
        all.items[i]->item.is_unfinished = true;
        walk->take(walk->user, &all.items[i]->item);
    }
    free((void *)all.items);
}

static void take_signpost(struct walk *walk, struct recorded_item *item)
{
    const char *type = row_text(item->row, walk->type, "");
    if (strcasecmp(type, "Begin") == 0) {
        begin_signpost(walk, item);
    } else if (strcasecmp(type, "End") == 0) {
        end_signpost(walk, item);
    } else {
        /* Among intervals, Instruments gives a moment the length 1. */
        item->is_interval = item->duration > 1;
        item->duration = item->is_interval ? item->duration : 0;
        walk->take(walk->user, item);
    }
}

void recording_walk_items(struct recording *recording, const struct recorded_table *table, item_fn *take, void *user)
{
    enum table_use use = use_of_table(recording, table);
    bool is_kdebug = text_equal(table->name, "kdebug");
    struct walk walk = {.recording = recording,
                        .table = table,
                        .take = take,
                        .user = user,
                        .name = column_of_name(table, use),
                        .thread = column_named(table, "start-thread"),
                        .stack = is_kdebug ? NO_COLUMN : column_of_form(table, TYPE_BACKTRACE, TYPE_TAGGED_BACKTRACE),
                        .type = column_named(table, "event-type"),
                        .scope = column_named(table, "scope"),
                        .identifier = column_named(table, "identifier"),
                        .subsystem = column_named(table, "subsystem"),
                        .message = column_named(table, "message")};
    struct rows rows;
    rows_open(&rows, recording, table);
    for (uint64_t index = 0; rows_next(&rows); index++) {
        struct recorded_item item = item_of(&walk, &rows.row, index);
        if (use == TABLE_SIGNPOSTS)
            take_signpost(&walk, &item);
        else
            take(user, &item);
    }
    rows_close(&rows);
    give_unfinished(&walk);
    map_free(&walk.begun);
    out_free(&walk.key);
    arena_free(&walk.arena);
}
