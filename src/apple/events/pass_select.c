/* The records and events of a pass that its filters let through. */
#include "apple/events/pass.h"

#include "base/bytes.h"

static void sift(tks_kdebug *pass, struct kdebug_sieve sieve)
{
    pass->count = kdebug_sift(&sieve, pass->records, pass->count, pass->container.batch);
    pass->records = pass->container.batch;
}

static void keep_selected_processes(tks_kdebug *pass)
{
    size_t kept = 0;
    /* A thread's records come in runs. */
    for (const tks_kdebug_record *record = pass->records, *end = record + pass->count; record < end;) {
        uint64_t tid = record->tid;
        bool is_selected = kdebug_selects_process(&pass->threads, kdebug_process_of(&pass->threads, tid));
        for (; record < end && record->tid == tid; record++)
            if (is_selected)
                pass->container.batch[kept++] = *record;
    }
    pass->records = pass->container.batch;
    pass->count = kept;
}

/* After the sieve, which has left the records in the batch. */
static void keep_chosen(tks_kdebug *pass)
{
    tks_kdebug_record *batch = pass->container.batch;
    size_t kept = 0;
    for (size_t i = 0; i < pass->count; i++)
        if (kdebug_shows_id(&pass->selection, batch[i].debugid))
            batch[kept++] = batch[i];
    pass->count = kept;
}

bool kdebug_next_selected(tks_kdebug *pass)
{
    if (!kdebug_next_batch(pass))
        return false;
    if (pass->selection.process.name)
        keep_selected_processes(pass);
    if (pass->selection.is_active)
        sift(pass, kdebug_sieve_for_records(&pass->selection));
    if (pass->selection.choice.count > 0)
        keep_chosen(pass);
    return true;
}

/* Outside the time range, a record matters only if it teaches something or may end an event that began inside. */
static void skip_outside_range(tks_kdebug *pass)
{
    const struct kdebug_selection *selection = &pass->selection;
    const struct kdebug_thread *thread = NULL;
    const tks_kdebug_record *record = pass->records + pass->next, *end = pass->records + pass->count;
    for (; record < end && !kdebug_selects_time(selection, record->timestamp) &&
           !kdebug_has_use(selection, record->debugid, USE_TEACHES);
         record++) {
        if (!thread || thread->tid != record->tid)
            thread = kdebug_thread_find(&pass->threads, record->tid);
        if (thread && thread->open)
            break;
    }
    pass->next = (size_t)(record - pass->records);
}

/* Sets the new batch aside. Meanwhile the pass stands right after the last record before the gap. */
static void stop_at_gap(tks_kdebug *pass)
{
    pass->gaps.count = pass->container.gap_count;
    pass->gaps.before.timestamp = pass->container.time_before_gap;
    pass->gaps.waiting = pass->records;
    pass->gaps.waiting_count = pass->count;
    pass->records = &pass->gaps.before;
    pass->next = pass->count = 1;
    kdebug_abandon_all(&pass->decoder);
}

static void go_on_after_gap(tks_kdebug *pass)
{
    pass->records = pass->gaps.waiting;
    pass->count = pass->gaps.waiting_count;
    pass->next = 0;
    pass->gaps.waiting = NULL;
}

static void refill_for_events(tks_kdebug *pass)
{
    if (UNLIKELY(pass->gaps.waiting)) {
        go_on_after_gap(pass);
        return;
    }
    if (!kdebug_next_batch(pass)) {
        pass->has_ended = true;
        kdebug_abandon_all(&pass->decoder);
        return;
    }
    if (pass->selection.has_tid || pass->selection.has_classes)
        sift(pass, kdebug_sieve_for_events(&pass->selection, pass->codes.all));
    if (UNLIKELY(pass->gaps.count != pass->container.gap_count))
        stop_at_gap(pass);
}

static const struct kdebug_event *decode_some(tks_kdebug *pass)
{
    if (UNLIKELY(pass->selection.has_range))
        skip_outside_range(pass);
    const tks_kdebug_record *next = pass->records + pass->next, *end = pass->records + pass->count;
    const struct kdebug_event *event =
        kdebug_decode(&pass->decoder, &next, pass->selection.has_range && next < end ? next + 1 : end);
    pass->next = (size_t)(next - pass->records);
    return event;
}

const struct kdebug_event *kdebug_next_event(tks_kdebug *pass)
{
    for (;;) {
        const struct kdebug_event *event = NULL;
        if (UNLIKELY(pass->decoder.abandoned))
            event = kdebug_take_abandoned(&pass->decoder);
        else if (LIKELY(pass->next < pass->count))
            event = decode_some(pass);
        else if (pass->has_ended)
            return NULL;
        else
            refill_for_events(pass);
        if (event && (!pass->selection.is_active || kdebug_selects(&pass->selection, &event->pair->first)))
            return event;
    }
}
