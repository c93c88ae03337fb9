/* The log messages of a pass that its filters let through. */
#include "apple/events/pass.h"

static void take_log_chunk(void *user, tks_kdebug *pass, const struct kdebug_chunk *chunk)
{
    (void)user;
    (void)chunk;
    kdebug_logs_add_chunk(&pass->logs, &pass->container, KDEBUG_REQUIRED);
}

void kdebug_logs_read(tks_kdebug *pass)
{
    if (pass->has_ended)
        return;
    pass->has_ended = true;
    pass->on_chunk = take_log_chunk;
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
    if (selection->has_tid && log->tid != selection->tid)
        return false;
    if (!kdebug_filter_takes(&selection->process, log->pid, log->process))
        return false;
    if (selection->from.kind != MOMENT_NONE && is_before(log, &selection->from, &pass->clock))
        return false;
    return selection->to.kind == MOMENT_NONE || is_before(log, &selection->to, &pass->clock);
}

const tks_kdebug_log *kdebug_logs_next(tks_kdebug *pass)
{
    const tks_kdebug_log *log;
    while ((log = kdebug_logs_take(&pass->logs, &pass->source)))
        if (is_selected(pass, log))
            return log;
    return NULL;
}
