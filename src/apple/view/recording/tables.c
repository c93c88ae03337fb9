/* A run's tables in the viewer, and the details of a slice, which are the fields of its row. */
#include "apple/analysis/appearance.h"
#include "apple/view/recording/loader.h"
#include "os/folder.h"

#include <math.h>

enum { FRAMES_IN_CELL = 4, FRAMES_IN_DETAILS = 64, SIGNPOSTS_SEARCHED = 1000 };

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

/* The item that this row begins or, among the latest on its lane, ends. NULL if there is none. */
static const struct kept_item *signpost_of_row(const struct recording_lane *lane, size_t row, int64_t time)
{
    const struct kept_item *items = lane->items.items, *ended = NULL;
    size_t end;
    PARTITION_POINT(end, lane->items.count, i, items[i].start <= time);
    for (size_t i = end - MIN(end, SIGNPOSTS_SEARCHED); i < end; i++) {
        if (items[i].row == row)
            return &items[i];
        if (items[i].duration > 0 && items[i].start + items[i].duration == time)
            ended = &items[i];
    }
    return ended;
}

static bool place_row(void *context, size_t index, struct model_place *place)
{
    const struct kept_table *kept = context;
    const struct recorded_row row = kept_row(kept, index);
    struct recorded_item item = {&row, .start = row_time(&row), .thread = row_thread(&row, row.table->thread),
                                 .process = row_process(&row)};
    const struct lane_place lane_place = lane_of_item(kept->use, &item, NO_COLUMN);
    const struct recording_lane *lane = map_get(&kept->loader->lanes_by_place, &lane_place, sizeof lane_place);
    *place = (struct model_place){lane ? lane->track : NULL, item.start, item.start + row_duration(&row)};
    const struct kept_item *signpost =
        lane && kept->use == TABLE_SIGNPOSTS ? signpost_of_row(lane, index, item.start) : NULL;
    if (signpost)
        *place = (struct model_place){lane->track, signpost->start, signpost->start + signpost->duration};
    return row.table->time != NO_COLUMN;
}

static bool add_table(struct recording_loader *loader, struct kept_table *kept)
{
    const struct recorded_table *table = kept->table;
    struct model_column *columns = arena_alloc(&loader->arena, table->columns.count * sizeof *columns);
    for (size_t i = 0; columns && i < table->columns.count; i++) {
        const struct column *column = &table->columns.items[i];
        bool is_number = column->type.form > TYPE_UNKNOWN && column->type.form <= TYPE_FIXED_POINT;
        bool is_time = i == table->time || i == table->duration;
        columns[i] = (struct model_column){
            is_time ? arena_format(&loader->arena, "%s (ns)", column->name) : column->name, is_number || is_time};
    }
    if (loader->arena.failed)
        return false;
    model_add_table(loader->model, (struct model_table){table->name, columns, table->columns.count, kept->row_count,
                                                        kept, write_cell, place_row});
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

static void describe_stack(const char *name, const struct apple_stack *stack, struct model_details *details)
{
    for (size_t i = 0; i < MIN(stack->depth, FRAMES_IN_DETAILS); i++) {
        const struct apple_frame *frame = stack->frames[i];
        if (frame->file)
            model_detail(details, i == 0 ? name : "", "%.200s (%s:%u)", frame->function->name, path_name(frame->file),
                         (unsigned)frame->line);
        else
            model_detail(details, i == 0 ? name : "", "%.200s", frame->function->name);
    }
    if (stack->depth > FRAMES_IN_DETAILS)
        model_detail(details, "", "and %u more", (unsigned)stack->depth - FRAMES_IN_DETAILS);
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
            describe_stack(name, field.stack, details);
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
