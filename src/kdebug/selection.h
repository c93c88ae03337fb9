/* The filters of tks_kdebug_options. */
#ifndef KDEBUG_SELECTION_H
#define KDEBUG_SELECTION_H

#include "kdebug/clock.h"
#include "kdebug/threads.h"
#include "tickscope/kdebug.h"

enum { KDEBUG_SUBCLASSES = 1 << 16 };

struct kdebug_selection {
    bool has_tid, has_classes, has_range, is_active;
    uint64_t tid;
    const char *process;
    int64_t pid; /* `process` as a number, else INT64_MIN */
    struct kdebug_moment from, to;
    uint64_t first_tick, last_tick; /* both included */
    /* A bit for each subclass. Those needed are the ones shown, and those that their text draws on. */
    uint8_t shown[KDEBUG_SUBCLASSES / 8], needed[KDEBUG_SUBCLASSES / 8];
};

bool kdebug_selection_init(struct kdebug_selection *selection, const tks_kdebug_options *options, struct arena *arena,
                           tks_error *error);
void kdebug_selection_place(struct kdebug_selection *selection, const struct kdebug_clock *clock);

static inline bool kdebug_selects_kind(const struct kdebug_selection *selection, const uint8_t *subclasses,
                                       const tks_kdebug_record *record)
{
    uint32_t subclass = record->debugid >> 16;
    return (!selection->has_tid || record->tid == selection->tid) &&
           (!selection->has_classes || subclasses[subclass / 8] >> subclass % 8 & 1);
}

static inline bool kdebug_selects_time(const struct kdebug_selection *selection, uint64_t timestamp)
{
    return timestamp >= selection->first_tick && timestamp <= selection->last_tick;
}

bool kdebug_selects_process(const struct kdebug_selection *selection, int32_t pid, const char *name);
bool kdebug_selects(const struct kdebug_selection *selection, const tks_kdebug_record *record,
                    const struct kdebug_process *process);

#endif
