#include "apple/instruments/recording.h"

#include "base/text.h"

enum { TABLE_COST = 512 };

static struct recorded_table *new_table(struct recording *recording, uint32_t run, const char *name)
{
    if (recording->tables.count == MAX_TABLES) {
        kdebug_warn(&recording->source, "TOO_MANY", "%s is left out: the limit is %d tables", name, MAX_TABLES);
        return NULL;
    }
    struct recorded_table *table = arena_alloc(&recording->arena, sizeof *table);
    if (!table || !ARRAY_PUSH(&recording->tables, table)) {
        kdebug_fail_memory(&recording->source);
        return NULL;
    }
    table->name = name;
    table->run = run;
    table->time = table->duration = table->thread = table->process = NO_COLUMN;
    return table;
}

struct recorded_table *recording_add_table(struct recording *recording, uint32_t run, const char *name)
{
    const char *kept = namer_text(&recording->namer, name);
    if (!kept || !kdebug_remember(&recording->source, TABLE_COST, "tables"))
        return NULL;
    const uint64_t key[] = {run, (uintptr_t)kept};
    struct map_entry *entry = map_put(&recording->tables_by_name, key, sizeof key);
    if (!entry) {
        kdebug_fail_memory(&recording->source);
        return NULL;
    }
    if (!entry->value)
        entry->value = new_table(recording, run, kept);
    return entry->value;
}

static void take_role(struct recorded_table *table, size_t index)
{
    const struct column *column = &table->columns.items[index];
    enum type_form form = column->type.form;
    /* XML may leave the types out. */
    bool has_no_type = !column->type_name[0];
    size_t *role = NULL;
    if (form == TYPE_TIME || (has_no_type && column_named(table, "time start timestamp") == index))
        role = &table->time;
    else if (text_equal(column->name, "duration"))
        role = &table->duration;
    else if (form == TYPE_THREAD || (has_no_type && text_equal(column->name, "thread")))
        role = &table->thread;
    else if (form == TYPE_PROCESS || (has_no_type && text_equal(column->name, "process")))
        role = &table->process;
    if (role && *role == NO_COLUMN)
        *role = index;
}

size_t recording_add_column(struct recording *recording, struct recorded_table *table, const char *name,
                            const char *type_name)
{
    struct column column = {namer_text(&recording->namer, name), namer_text(&recording->namer, type_name),
                            engineering_type_named(type_name)};
    if (!column.name || !column.type_name)
        return NO_COLUMN;
    for (size_t i = 0; i < table->columns.count; i++)
        if (table->columns.items[i].name == column.name)
            return i;
    if (table->columns.count == MAX_COLUMNS) {
        kdebug_warn(&recording->source, "TOO_MANY", "%s of %s is left out: the limit is %d columns", column.name,
                    table->name, MAX_COLUMNS);
        return NO_COLUMN;
    }
    if (!ARRAY_PUSH(&table->columns, column)) {
        kdebug_fail_memory(&recording->source);
        return NO_COLUMN;
    }
    take_role(table, table->columns.count - 1);
    return table->columns.count - 1;
}

void recorded_table_free(struct recorded_table *table)
{
    free(table->columns.items);
    free((void *)table->stores.items);
    free(table->slots.items);
}

const struct recorded_table *recording_table(const struct recording *recording, const char *name)
{
    for (size_t i = 0; i < recording->tables.count; i++)
        if (recording->tables.items[i]->row_count > 0 && text_equal(recording->tables.items[i]->name, name))
            return recording->tables.items[i];
    return NULL;
}

size_t column_named(const struct recorded_table *table, const char *names)
{
    for (const char *name = names; *name; name += strspn(name, " ")) {
        size_t length = strcspn(name, " ");
        for (size_t i = 0; i < table->columns.count; i++) {
            const char *own = table->columns.items[i].name;
            if (strncmp(own, name, length) == 0 && !own[length])
                return i;
        }
        name += length;
    }
    return NO_COLUMN;
}
