#include "apple/export/job_walk.h"

#include "apple/events/render.h"

static void ignore_warning(void *user, const tks_warning *warning)
{
    (void)user;
    (void)warning;
}

static bool job_is_ok(const void *job)
{
    return export_ok(job);
}

static struct kdebug_walk *open_walk(struct export_job *job, const struct kdebug_visitor *visitor, void *user,
                                     bool is_repeat)
{
    if (!export_ok(job))
        return NULL;
    const tks_export_options *asked = &job->options;
    const tks_options *callbacks = &job->trace->options;
    tks_kdebug_options options = {.size = sizeof options,
                                  .user = callbacks->user,
                                  .on_warning = is_repeat ? ignore_warning : callbacks->on_warning,
                                  .on_progress = callbacks->on_progress,
                                  .from = asked->from,
                                  .to = asked->to,
                                  .timebase_numerator = asked->timebase_numerator,
                                  .timebase_denominator = asked->timebase_denominator};
    tks_kdebug *pass = tks_kdebug_open_trace(job->trace, &options, &job->failure);
    if (!pass)
        return NULL;
    struct kdebug_walk *walk = kdebug_walk_new(pass, visitor, user);
    if (!walk) {
        fail_memory(&job->failure);
        return NULL;
    }
    walk->is_repeat = is_repeat;
    walk->goes_on = job_is_ok;
    walk->goes_on_context = job;
    return walk;
}

struct kdebug_walk *job_walk_open(struct export_job *job, const struct kdebug_visitor *visitor, void *user)
{
    return open_walk(job, visitor, user, false);
}

struct kdebug_walk *job_walk_open_again(struct export_job *job, const struct kdebug_visitor *visitor, void *user)
{
    return open_walk(job, visitor, user, true);
}

struct call_filter {
    struct export_job *job;
    struct kdebug_walk *walk;
    job_call_fn *on_call;
};

static bool give_call_in_range(void *user, size_t set_index, const struct cpu_call *call)
{
    const struct call_filter *filter = user;
    struct kdebug_walk *walk = filter->walk;
    const struct cpu_set *set = &walk->cpu_trace.sets.items[set_index];
    bool is_wanted = true;
    if (export_has_range(filter->job))
        is_wanted = cpu_set_is_on_the_clock(&walk->cpu_trace, set) && kdebug_walk_selects(walk, call->start);
    if (is_wanted)
        filter->on_call(walk->user, set, call);
    return export_goes_on(filter->job);
}

/* Damage after the first record is only a warning. */
static void report_ending(struct export_job *job, const struct kdebug_walk *walk)
{
    const tks_kdebug *pass = walk->pass;
    const tks_error *error = &pass->source.error;
    bool is_late_damage = error->status == TKS_ERROR_INPUT && pass->clock.has_origin;
    if (error->status != TKS_OK && !is_late_damage)
        export_fail_with(job, error);
    else if (is_late_damage && !walk->is_repeat)
        export_warn(job, "DAMAGED", "%s; all before that is exported", error->message);
    else if (export_ok(job) && pass->selection.first_tick > pass->selection.last_tick)
        export_fail_reversed_range(job);
}

bool job_walk_run(struct export_job *job, struct kdebug_walk *walk, job_call_fn *on_call)
{
    if (!export_ok(job))
        return false;
    kdebug_walk_run(walk);
    bool has_profile = export_ok(job) && kdebug_walk_finish_cpu_trace(walk);
    if (has_profile && on_call)
        cpu_profile_walk_calls(&walk->cpu_trace, walk->pass, give_call_in_range,
                               &(struct call_filter){job, walk, on_call});
    kdebug_warn_of_guessed_timebase(walk->pass);
    report_ending(job, walk);
    return export_ok(job);
}

struct kdebug_walk *job_walk_survey(struct export_job *job)
{
    static const struct kdebug_visitor none = {0};
    struct kdebug_walk *walk = job_walk_open(job, &none, NULL);
    if (walk && job_walk_run(job, walk, NULL))
        return walk;
    kdebug_walk_free(walk);
    return NULL;
}

const char *job_walk_event_text(struct export_job *job, tks_kdebug *pass, const struct kdebug_event *event)
{
    char *text = put_begin(&pass->text, KDEBUG_MAX_TEXT);
    if (!text) {
        fail_memory(&job->failure);
        return NULL;
    }
    *put_event(text, &pass->decoder, event) = '\0';
    return text;
}
