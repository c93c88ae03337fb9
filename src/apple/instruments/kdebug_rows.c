#include "apple/instruments/kdebug_rows.h"

struct kdebug_columns kdebug_columns_of(const struct recorded_table *table)
{
    return (struct kdebug_columns){.cpu = column_named(table, "core-index core"),
                                   .class = column_named(table, "class"),
                                   .subclass = column_named(table, "subclass"),
                                   .code = column_named(table, "code"),
                                   .function = column_named(table, "function"),
                                   .arguments = {column_named(table, "arg1"), column_named(table, "arg2"),
                                                 column_named(table, "arg3"), column_named(table, "arg4")}};
}

tks_kdebug_record kdebug_record_of(const struct recorded_row *row, const struct kdebug_columns *columns)
{
    const struct kdebug_thread *thread = row_thread(row, row->table->thread);
    tks_kdebug_record record = {.timestamp = (uint64_t)row_time(row),
                                .tid = thread ? thread->tid : 0,
                                .cpu = (uint32_t)row_number(row, columns->cpu, 0)};
    record.debugid = (uint32_t)(row_number(row, columns->class, 0) << 24);
    record.debugid |= (uint32_t)(row_number(row, columns->subclass, 0) & 0xff) << 16;
    record.debugid |= (uint32_t)(row_number(row, columns->code, 0) & 0x3fff) << 2;
    record.debugid |= (uint32_t)(row_number(row, columns->function, 0) & 3);
    for (size_t i = 0; i < COUNT_OF(record.arguments); i++)
        record.arguments[i] = row_number(row, columns->arguments[i], 0);
    return record;
}
