/* The filters of tks_kdebug_options. */
#ifndef APPLE_EVENTS_SELECTION_H
#define APPLE_EVENTS_SELECTION_H

#include "apple/events/choice.h"
#include "apple/events/sieve.h"
#include "apple/file/clock.h"
#include "apple/file/threads.h"

/* What the records of a subclass are good for. */
enum kdebug_use {
    USE_SHOWN = 1,
    USE_AS_PYKDEBUGPARSER = 2, /* it reads these, and learns nothing from the others */
    USE_IN_SHOWN = 4,          /* they add to the text of a shown event of their thread */
    USE_TEACHES = 8,           /* they name threads, processes, strings or images, or tell of a loss */
    USE_IF_CHOSEN = 16,        /* of those that USE_SHOWN lets through, only the chosen ids are shown */
};

struct kdebug_selection {
    bool has_tid, has_range, is_active;
    bool has_classes; /* or single events */
    struct kdebug_choice choice;
    uint64_t tid;
    struct kdebug_process_filter process;

    struct kdebug_moment from, to;
    uint64_t first_tick, last_tick; /* both included */
    uint8_t *uses;                  /* of each subclass, if the selection is active */
    bool uses_vectors;
};

/* `codes` has the names that `options` may use, and learns to print the events that they choose. */
bool kdebug_selection_init(struct kdebug_selection *selection, const tks_kdebug_options *options,
                           struct kdebug_codes *codes, struct arena *arena, tks_error *error);
void kdebug_selection_place(struct kdebug_selection *selection, const struct kdebug_clock *clock);

/* The first passes exactly the records to show, but for their process and `choice`. The second passes those that the
 * decoder needs; `all` is as in tks_kdebug_options. */
struct kdebug_sieve kdebug_sieve_for_records(const struct kdebug_selection *selection);
struct kdebug_sieve kdebug_sieve_for_events(const struct kdebug_selection *selection, bool all);

static inline bool kdebug_has_use(const struct kdebug_selection *selection, uint32_t debugid, enum kdebug_use use)
{
    return selection->uses[debugid >> 16] & use;
}

static inline bool kdebug_selects_time(const struct kdebug_selection *selection, uint64_t timestamp)
{
    return timestamp >= selection->first_tick && timestamp <= selection->last_tick;
}

static inline bool kdebug_shows_id(const struct kdebug_selection *selection, uint32_t debugid)
{
    if (!kdebug_has_use(selection, debugid, USE_SHOWN))
        return false;
    return !kdebug_has_use(selection, debugid, USE_IF_CHOSEN) || kdebug_is_chosen(&selection->choice, debugid);
}

/* All but the process, which threads.h judges. */
static inline bool kdebug_selects(const struct kdebug_selection *selection, const tks_kdebug_record *record)
{
    return kdebug_shows_id(selection, record->debugid) && (!selection->has_tid || record->tid == selection->tid) &&
           kdebug_selects_time(selection, record->timestamp);
}

#endif
