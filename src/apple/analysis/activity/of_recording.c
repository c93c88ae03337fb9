/* The activity in the tables of Instruments. What it has no table of may still be in its kdebug records. */
#include "apple/analysis/activity/gather.h"
#include "apple/instruments/items.h"
#include "apple/instruments/kdebug_pass.h"
#include "base/text.h"

static struct activity_place place_of(const struct recorded_item *item)
{
    return (struct activity_place){item->thread, item->start, item->start + item->duration};
}

static const char *text_in(const struct recorded_item *item, const char *names)
{
    return row_text(item->row, column_named(item->row->table, names), NULL);
}

static void take_phase(void *user, const struct recorded_item *item)
{
    struct activity *activity = user;
    const struct kdebug_process *process = item->process ? item->process : activity->recording->facts.target;
    const struct activity_phase phase = {namer_text(activity->namer, item->name), process, place_of(item)};
    if (phase.name && kdebug_remember(activity->source, 2 * sizeof phase, "phases") &&
        !ARRAY_PUSH(&activity->phases, phase))
        kdebug_fail_memory(activity->source);
}

static void take_signpost(void *user, const struct recorded_item *item)
{
    const char *subsystem = text_in(item, "subsystem"), *category = text_in(item, "category");
    activity_add_signpost(user, (struct new_signpost){item->name, subsystem ? subsystem : "", category ? category : "",
                                                      place_of(item), item->is_interval, item->is_unfinished});
}

static const char *describe_call(const void *item)
{
    return text_in(item, "signature path note");
}

static void take_call(void *user, const struct recorded_item *item)
{
    struct new_call call = {item->name, item->process, place_of(item), .describe = describe_call, .call = item};
    call.is_of_mach = text_starts(item->name, "MSC_");
    if (call.is_of_mach || text_starts(item->name, "BSC_"))
        call.name += strlen("BSC_");
    /* A call that does not fail may still leave EJUSTRETURN or ERESTART, which are below 0. */
    int32_t error = (int32_t)row_number(item->row, column_named(item->row->table, "errno"), 0);
    call.error = MAX(error, 0);
    activity_add_call(user, call);
}

static void take_state(void *user, const struct recorded_item *item)
{
    const struct kdebug_thread *waker =
        row_thread(item->row, column_named(item->row->table, "made-runnable-by-thread"));
    if (text_equal(item->name, "Running"))
        activity_add_run(user, place_of(item));
    else if (text_equal(item->name, "Blocked"))
        activity_add_wait(user, place_of(item));
    else if (text_equal(item->name, "Runnable") && waker)
        activity_add_wake(user, waker, place_of(item), true);
}

static void take_transfer(void *user, const struct recorded_item *item)
{
    bool is_read = text_holds_any_case(item->name, "read") || text_holds_any_case(item->name, "page in");
    uint64_t bytes = row_number(item->row, column_named(item->row->table, "bytes size"), 0);
    activity_add_transfer(user,
                          (struct new_transfer){item->process, text_in(item, "path"), is_read, bytes, place_of(item)});
}

/* False if there is no such table. */
static bool walk_named(struct activity *activity, const char *name, item_fn *take)
{
    const struct recorded_table *table = recording_table(activity->recording, name);
    if (table)
        recording_walk_items(activity->recording, table, take, activity);
    return table != NULL;
}

static void walk_kdebug(struct activity *activity, const tks_kdebug_options *options, unsigned taken)
{
    tks_error error = {0};
    tks_kdebug *pass = kdebug_pass_of_recording(activity->recording, options, &error);
    struct kdebug_walk *walk = pass ? activity_walk_kdebug(activity, pass, taken) : NULL;
    if (walk)
        error = walk->pass->source.error;
    else if (pass)
        fail_memory(&error);
    if (kdebug_ok(activity->source))
        activity->source->error = error;
    kdebug_walk_free(walk);
}

void activity_read_tables(struct activity *activity, const tks_kdebug_options *options)
{
    struct recording *recording = activity->recording;
    unsigned missing = TAKES_SIGNPOSTS;
    for (size_t i = 0; i < recording->tables.count; i++) {
        if (use_of_table(recording, recording->tables.items[i]) == TABLE_SIGNPOSTS) {
            recording_walk_items(recording, recording->tables.items[i], take_signpost, activity);
            missing = 0;
        }
    }
    walk_named(activity, "life-cycle-period", take_phase);
    if (!walk_named(activity, "syscall", take_call) && !walk_named(activity, "fs-syscall", take_call))
        missing |= TAKES_CALLS;
    if (!walk_named(activity, "thread-state", take_state))
        missing |= TAKES_SCHEDULING;
    if (!walk_named(activity, "disk-io-routine", take_transfer))
        missing |= TAKES_DISK;
    if (missing && recording_table(recording, "kdebug") && kdebug_ok(activity->source))
        walk_kdebug(activity, options, missing);
}
