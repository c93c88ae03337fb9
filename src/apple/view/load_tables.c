/* The viewer's tables of events and logs. */
#include "apple/view/load_steps.h"
#include "apple/view/stack_facts.h"
#include "model/row_details.h"

#include <inttypes.h>
#include <math.h>

static const struct model_column event_columns[] = {{"Start (ms)", true}, {"Duration (µs)", true}, {"CPU", true},
                                                    {"Process", false},   {"Thread", false},       {"Event", false},
                                                    {"Details", false}};

static double event_cell(void *context, size_t index, size_t column, struct out *text)
{
    const struct loader *loader = context;
    const struct row *row = &loader->rows.items[index];
    switch (column) {
    case EVENT_START:
        return cell_start(loader, text, row->start);
    case EVENT_DURATION:
        return row->is_unfinished || row->end == row->start ? NAN : cell_duration(loader, text, row->end - row->start);
    case EVENT_CPU:
        return cell_count(text, row->cpu);
    case EVENT_PROCESS:
        return cell_text(text, lane_process(row->lane));
    case EVENT_THREAD:
        return cell_text(text, lane_name(loader, row->lane).text);
    default:
        return cell_text(text, column == EVENT_NAME ? row->name->text : row->text);
    }
}

static bool event_place(void *context, size_t index, struct model_place *place)
{
    const struct loader *loader = context;
    *place = place_of_event(loader, &loader->rows.items[index]);
    return true;
}

/* NULL if the profile has not exactly one sample of the row's thread at its time. */
static const struct apple_stack *stack_of_sample(const struct loader *loader, const struct row *row)
{
    const struct apple_profile *profile = &loader->profile;
    const struct kdebug_clock *clock = &loader->pass->clock;
    const struct profile_sample *samples = profile->samples.items;
    uint64_t since_origin = (uint64_t)kdebug_nanoseconds_between(clock, clock->origin, row->start);
    int64_t time = (int64_t)(since_origin + (uint64_t)loader->view.shift);
    const struct apple_stack *stack = NULL;
    size_t first;
    PARTITION_POINT(first, profile->samples.count, i, samples[i].time < time);
    for (size_t i = first; i < profile->samples.count && samples[i].time == time; i++) {
        if (profile->threads.items[samples[i].thread]->thread != row->lane->thread)
            continue;
        if (stack)
            return NULL;
        stack = profile->namer->stacks.items[samples[i].stack];
    }
    return stack;
}

static void describe_event(void *context, size_t index, struct model_row_details *details)
{
    const struct loader *loader = context;
    const struct row *row = &loader->rows.items[index];
    if (row->name->prototype)
        model_detail(&details->more, "Prototype", "%s", row->name->prototype);
    if (row->is_unfinished)
        model_detail(&details->more, "End", "not in the trace");
    model_detail(&details->more, "Start (ticks)", "%" PRIu64, row->start);
    const struct apple_stack *stack = row->category == CATEGORY_SAMPLE ? stack_of_sample(loader, row) : NULL;
    if (stack)
        describe_stack("Stack", stack, ALL_FRAMES, &details->more);
    if (row->category != CATEGORY_PLUMBING)
        model_find_row_slice(details, detail_of(DETAIL_ROW, index));
    else
        details->lead = "Its time (the kernel's bookkeeping has no slices)";
}

static const struct model_column log_columns[] = {{"Time (ms)", true}, {"Thread", true},     {"Process", false},
                                                  {"Level", false},    {"Subsystem", false}, {"Message", false}};

static double log_cell(void *context, size_t index, size_t column, struct out *text)
{
    const struct loader *loader = context;
    const struct log_row *row = &loader->logs.items[index];
    const char *const texts[] = {row->log.process, kdebug_log_level_name(row->log.level), row->log.subsystem,
                                 row->log.message};
    if (column == 0)
        return cell_start(loader, text, row->time);
    if (column == 1)
        return cell_count(text, row->log.tid);
    return cell_text(text, texts[column - 2]);
}

static bool log_place(void *context, size_t index, struct model_place *place)
{
    const struct loader *loader = context;
    int64_t time = loader_time(loader, loader->logs.items[index].time);
    *place = (struct model_place){loader->log_track, time, time};
    return true;
}

static void describe_log_row(void *context, size_t index, struct model_row_details *details)
{
    const struct loader *loader = context;
    const tks_kdebug_log *log = &loader->logs.items[index].log;
    model_detail(&details->more, "Sender", "%s", log->sender);
    model_detail(&details->more, "Category", "%s", log->category);
    model_find_row_slice(details, (int64_t)index);
}

void loader_add_tables(struct loader *loader)
{
    const struct model_table tables[] = {
        {EVENTS_TITLE, event_columns, COUNT_OF(event_columns), loader->rows.count, loader, event_cell, event_place,
         .describe = describe_event},
        {"Logs", log_columns, COUNT_OF(log_columns), loader->logs.count, loader, log_cell, log_place,
         .describe = describe_log_row},
    };
    for (size_t i = 0; i < COUNT_OF(tables); i++)
        if (tables[i].row_count > 0)
            model_add_table(loader->model, tables[i]);
}
