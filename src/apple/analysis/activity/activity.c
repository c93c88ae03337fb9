#include "apple/analysis/activity/gather.h"
#include "apple/analysis/appearance.h"
#include "apple/instruments/rows.h"

static void borrow(struct activity *activity, struct kdebug_source *source, struct kdebug_threads *threads,
                   struct apple_namer *namer)
{
    activity->source = source;
    activity->threads = threads;
    activity->namer = activity->profile.namer = namer;
    activity->name = source->name;
}

static bool read_recording(struct activity *activity, const struct apple_trace *trace, uint32_t run,
                           enum activity_extent extent, tks_error *error)
{
    struct recording *recording = activity->recording = apple_open_recording(trace, run, error);
    if (!recording)
        return false;
    borrow(activity, &recording->source, &recording->threads, &recording->namer);
    activity->is_synthetic = recording->facts.is_synthetic;
    activity->duration = (int64_t)MIN(recording->facts.duration, LATEST_TIME);
    profile_add_recording(&activity->profile, recording);
    if (extent == ALL_ACTIVITY)
        activity_read_tables(activity, &trace->options);
    return true;
}

static bool read_raw(struct activity *activity, const struct apple_trace *trace, enum activity_extent extent,
                     tks_error *error)
{
    tks_kdebug *pass = apple_open_pass(trace, &trace->options, error);
    if (!pass)
        return false;
    borrow(activity, &pass->source, &pass->threads, pass->namer);
    struct kdebug_walk *walk = activity_walk_kdebug(activity, pass, extent == ALL_ACTIVITY ? ~0u : TAKES_SAMPLES);
    activity->walk = walk;
    if (!walk)
        return fail_memory(error);
    if (kdebug_ok(&pass->source) && activity->profile.samples.count == 0 && kdebug_walk_finish_cpu_trace(walk))
        profile_add_cpu_trace(&activity->profile, &walk->profile, pass);
    /* What came before damage is still worth telling. */
    if (pass->source.error.status == TKS_ERROR_INPUT && pass->clock.has_origin) {
        const tks_error damage = pass->source.error;
        pass->source.error = (tks_error){0};
        kdebug_warn(&pass->source, "DAMAGED", "only what came before this is counted: %s", damage.message);
    }
    activity->is_synthetic = kdebug_is_synthetic(walk->machine);
    if (walk->record_count > 0)
        activity->duration = MIN(kdebug_nanoseconds_between(&pass->clock, walk->earliest, walk->latest), LATEST_TIME);
    if (extent == ALL_ACTIVITY)
        kdebug_warn_of_guessed_timebase(pass);
    return true;
}

struct activity *activity_read(const struct apple_trace *trace, uint32_t run, enum activity_extent extent,
                               tks_error *error)
{
    struct activity *activity = calloc(1, sizeof *activity);
    if (!activity) {
        fail_memory(error);
        return NULL;
    }
    bool ok = trace->is_of_instruments ? read_recording(activity, trace, run, extent, error)
                                       : read_raw(activity, trace, extent, error);
    if (ok) {
        profile_finish(&activity->profile);
        activity_sort_totals(activity);
    }
    if (ok && extent == ALL_ACTIVITY && kdebug_ok(activity->source))
        activity_find_main_stretches(activity);
    if (ok && error_hand_over(&activity->source->error, error) == TKS_OK) {
        namer_finish(activity->namer);
        return activity;
    }
    activity_free(activity);
    return NULL;
}

void activity_free(struct activity *activity)
{
    if (!activity)
        return;
    for (size_t i = 0; i < activity->signposts.list.count; i++)
        free(((struct signpost_total *)activity->signposts.list.items[i])->durations.items);
    struct total_list *const lists[] = {&activity->signposts, &activity->calls, &activity->failures,
                                        &activity->wakes,     &activity->disk,  &activity->cpu};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        free((void *)lists[i]->list.items);
        map_free(&lists[i]->by_key);
    }
    free(activity->phases.items);
    free(activity->stretches.items);
    profile_free(&activity->profile);
    arena_free(&activity->arena);
    kdebug_walk_free(activity->walk);
    recording_close(activity->recording);
    free(activity);
}
