/* Events that are chosen one by one: by id, by name, as a system call or in a group. */
#ifndef APPLE_EVENTS_CHOICE_H
#define APPLE_EVENTS_CHOICE_H

#include "apple/names/codes.h"
#include "tickscope/kdebug.h"

struct kdebug_choice {
    const uint32_t *ids; /* sorted */
    size_t count;
};

static inline bool kdebug_has_choice(const tks_kdebug_options *options)
{
    return options->event_id_count + options->event_count + options->syscall_count + options->group_count > 0;
}

/* Finds the ids, which go in `arena`, and makes `codes` print them all. Fails for an unknown name. */
bool kdebug_choose(struct kdebug_choice *choice, const tks_kdebug_options *options, struct kdebug_codes *codes,
                   struct arena *arena, tks_error *error);
bool kdebug_is_chosen(const struct kdebug_choice *choice, uint32_t debugid);

#endif
