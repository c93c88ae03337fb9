/* A run's tables in the viewer, and the details of a slice, which are the fields of its row. */
#include "apple/analysis/appearance.h"
#include "apple/view/recording/loader.h"
#include "apple/view/stack_facts.h"
#include "model/row_details.h"

#include <math.h>

enum { FRAMES_IN_CELL = 4, FRAMES_IN_DETAILS = 64 };

static void out_for_people(struct out *out, struct field field)
{
    if (field.kind == FIELD_THREAD)
        out_printable(out, kdebug_thread_title(field.thread).text);
    else if (field.kind == FIELD_STACK)
        out_stack(out, field.stack, FRAMES_IN_CELL);
    else if (field.kind == FIELD_TEXT)
        out_printable(out, field.text);
    else
        out_field(out, field);
}

static double write_cell(void *context, size_t index, size_t column, struct out *text)
{
    const struct recorded_row row = kept_row(context, index);
    struct field field = row_field(&row, column);
    out_for_people(text, field);
    if (field.kind == FIELD_REAL)
        return field.real;
    if (field.kind == FIELD_NEGATIVE)
        return (double)(int64_t)field.number;
    return field.kind == FIELD_NUMBER || field.kind == FIELD_ADDRESS ? (double)field.number : NAN;
}

static void describe_row(void *context, size_t index, struct model_row_details *details)
{
    const struct recorded_row row = kept_row(context, index);
    for (size_t i = 0; i < row.table->columns.count; i++) {
        struct field field = row_field(&row, i);
        if (field.kind == FIELD_STACK)
            describe_stack(row.table->columns.items[i].name, field.stack, ALL_FRAMES, &details->more);
    }
    recording_lead_row(context, index, details);
    if (details->has_place && !details->has_slice && !details->lead)
        details->lead = "Its time (this row has no slice)";
}

/* NULL if it has none, or none that is known. */
static const char *unit_of_column(const struct kept_table *kept, size_t index)
{
    const struct recorded_table *table = kept->table;
    const struct column *column = &table->columns.items[index];
    if (index == table->time || index == table->duration || column->type.form == TYPE_TIME)
        return "ns";
    bool is_weight = kept->use == TABLE_SAMPLES && index == column_named(table, "weight");
    return is_weight && kept->loader->profile.unit == PROFILE_NANOSECONDS ? "ns" : column->type.unit;
}

static bool add_table(struct recording_loader *loader, struct kept_table *kept)
{
    const struct recorded_table *table = kept->table;
    struct model_column *columns = arena_alloc(&loader->arena, table->columns.count * sizeof *columns);
    for (size_t i = 0; columns && i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        bool is_number = column->type.form > TYPE_UNKNOWN && column->type.form <= TYPE_FIXED_POINT;
        const char *unit = unit_of_column(kept, i);
        columns[i] = (struct model_column){
            unit ? arena_format(&loader->arena, "%s (%s)", column->name, unit) : column->name, is_number || unit};
    }
    if (loader->arena.failed)
        return false;
    model_add_table(loader->model,
                    (struct model_table){table->name, columns, table->columns.count, kept->row_count, kept, write_cell,
                                         recording_place_row, .describe = describe_row});
    return true;
}

bool recording_add_tables(struct recording_loader *loader)
{
    static const enum table_use order[] = {TABLE_SAMPLES, TABLE_SIGNPOSTS, TABLE_LOGS,
                                           TABLE_PHASES,  TABLE_OTHER,     TABLE_HIDDEN};
    for (size_t place = 0; place < COUNT_OF(order); place++)
        for (size_t i = 0; i < loader->tables.count; i++)
            if (loader->tables.items[i].use == order[place] && !add_table(loader, &loader->tables.items[i]))
                return false;
    return true;
}

void recording_describe(void *context, const struct model_track *track, size_t level, const struct model_item *item,
                        struct model_details *details)
{
    (void)level;
    const struct recording_loader *loader = context;
    if (!loader->is_complete || track->spec.kind == MODEL_COUNTER)
        return;
    const struct recording_lane *lane = loader->lanes.items[track->spec.tag - 1];
    const struct kept_item *kept = &lane->items.items[item->detail];
    const struct recorded_row row = kept_row(lane->kept, kept->row);
    struct out text = {0};
    for (size_t i = 0; i < row.table->columns.count; i++) {
        const char *name = row.table->columns.items[i].name;
        struct field field = row_field(&row, i);
        if (field.kind == FIELD_STACK)
            describe_stack(name, field.stack, FRAMES_IN_DETAILS, details);
        if (field.kind == FIELD_STACK || i == row.table->time || i == row.table->duration)
            continue;
        text.text.count = 0;
        out_for_people(&text, field);
        details->arena.failed |= !out_string(&text);
        if (!text.failed && text.text.count > 0)
            model_detail(details, name, "%s", text.text.items);
    }
    out_free(&text);
    if (kept->is_unfinished || (kept->end_message && kept->end_message[0]))
        model_detail(details, "end", "%s", kept->is_unfinished ? "not in the trace" : kept->end_message);
}
