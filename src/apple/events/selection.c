#include "apple/events/selection.h"

#include "apple/events/disk.h"
#include "apple/names/signature.h"
#include "base/cpu.h"
#include "base/text.h"

#include <inttypes.h>

enum { CLASS_FILE_SYSTEM = 3, CLASS_BSD = 4, CLASS_TRACE = 7, PER_CLASS = 256 };

static void add_use(uint8_t *uses, size_t first, size_t count, unsigned use)
{
    for (size_t i = first; i < first + count; i++)
        uses[i] |= (uint8_t)use;
}

/* Whether a subclass is shown that has an event of this role. */
static bool shows_role(const uint8_t *uses, enum kdebug_role role)
{
    bool shown = role == ROLE_BSD_CALL && uses[KDEBUG_BSD_CALLS >> 16] & USE_SHOWN;
    for (const struct kdebug_event_kind *kind = kdebug_event_kinds; kind->id; kind++)
        shown |= kind->role == role && uses[kind->id >> 16] & USE_SHOWN;
    return shown;
}

static unsigned use_of_role(const uint8_t *uses, enum kdebug_role role)
{
    switch (role) {
    case ROLE_NONE:
    case ROLE_FAULT:
    case ROLE_SAMPLE:
        return 0;
    case ROLE_LOOKUP:
        return shows_role(uses, ROLE_BSD_CALL) ? USE_IN_SHOWN : 0;
    case ROLE_FAULT_ADDRESS:
        return shows_role(uses, ROLE_FAULT) ? USE_IN_SHOWN : 0;
    case ROLE_USER_STACK:
    case ROLE_USER_FRAMES:
    case ROLE_KERNEL_STACK:
    case ROLE_KERNEL_FRAMES:
        return shows_role(uses, ROLE_SAMPLE) ? USE_IN_SHOWN : 0;
    default:
        return USE_TEACHES;
    }
}

static bool set_uses(uint8_t *uses, const tks_kdebug_options *options, const struct kdebug_choice *choice,
                     tks_error *error)
{
    const uint8_t chosen = USE_SHOWN | USE_AS_PYKDEBUGPARSER;
    bool has_bsd = false;
    if (options->class_count + options->subclass_count == 0 && !kdebug_has_choice(options))
        memset(uses, chosen, KDEBUG_SUBCLASSES);
    for (size_t i = 0; i < options->class_count; i++) {
        if (options->classes[i] > UINT8_MAX)
            return fail(error, TKS_ERROR_ARGUMENT, "a class is at most 0xff, not 0x%" PRIx64, options->classes[i]);
        add_use(uses, (size_t)options->classes[i] * PER_CLASS, PER_CLASS, chosen);
        has_bsd |= options->classes[i] == CLASS_BSD;
    }
    for (size_t i = 0; i < options->subclass_count; i++) {
        uint64_t subclass = options->subclasses[i];
        if (subclass >= KDEBUG_SUBCLASSES)
            return fail(error, TKS_ERROR_ARGUMENT, "a subclass is at most 0xffff, not 0x%" PRIx64, subclass);
        add_use(uses, (size_t)subclass, 1, chosen);
        has_bsd |= subclass / PER_CLASS == CLASS_BSD;
    }
    for (size_t i = 0; i < choice->count; i++)
        if (!(uses[choice->ids[i] >> 16] & USE_SHOWN))
            add_use(uses, choice->ids[i] >> 16, 1, USE_SHOWN | USE_IF_CHOSEN);
    /* A request completes on any thread, and at any later time. */
    if (uses[KDEBUG_DISK_SUBCLASS] & USE_SHOWN)
        add_use(uses, KDEBUG_DISK_SUBCLASS, 1, USE_TEACHES);
    add_use(uses, CLASS_TRACE * PER_CLASS, PER_CLASS, USE_AS_PYKDEBUGPARSER);
    if (has_bsd)
        add_use(uses, CLASS_FILE_SYSTEM * PER_CLASS, PER_CLASS, USE_AS_PYKDEBUGPARSER);
    for (const struct kdebug_event_kind *kind = kdebug_event_kinds; kind->id; kind++)
        add_use(uses, kind->id >> 16, 1, use_of_role(uses, kind->role));
    return true;
}

static bool set_moment(struct kdebug_moment *moment, const char *text, tks_error *error)
{
    return !text || kdebug_moment_parse(text, moment) ||
           fail(error, TKS_ERROR_ARGUMENT,
                "\"%s\" is not a time. Give ticks (8858370405), a time after the first record (1.5s, 20ms) or a date "
                "(2025-07-24 09:40:00.25)",
                text);
}

bool kdebug_selection_init(struct kdebug_selection *selection, const tks_kdebug_options *options,
                           struct kdebug_codes *codes, struct arena *arena, tks_error *error)
{
    uint64_t pid;
    const char *process = options->process;
    selection->has_tid = options->has_tid;
    selection->tid = options->tid;
    selection->has_range = options->from || options->to;
    selection->last_tick = UINT64_MAX;
    selection->process.pid = INT64_MIN;
    if (process && text_to_u64(process + (process[0] == '-'), &pid) && pid <= INT32_MAX)
        selection->process.pid = process[0] == '-' ? -(int64_t)pid : (int64_t)pid;
    selection->process.name = process ? arena_string(arena, process) : NULL;
    if (process && !selection->process.name)
        return fail_memory(error);

    if (kdebug_has_choice(options) && !kdebug_choose(&selection->choice, options, codes, arena, error))
        return false;
    selection->has_classes = options->class_count + options->subclass_count > 0 || kdebug_has_choice(options);
    selection->is_active = selection->has_tid || selection->has_classes || selection->has_range || process;
    if (!selection->is_active)
        return true;
    selection->uses_vectors = cpu_has_vectors();
    selection->uses = arena_alloc(arena, KDEBUG_SIEVE_TABLE_BYTES);
    if (!selection->uses)
        return fail_memory(error);
    if (!set_uses(selection->uses, options, &selection->choice, error))
        return false;
    return set_moment(&selection->from, options->from, error) && set_moment(&selection->to, options->to, error);
}

void kdebug_selection_place(struct kdebug_selection *selection, const struct kdebug_clock *clock)
{
    if (selection->from.kind != MOMENT_NONE)
        selection->first_tick = kdebug_moment_ticks(&selection->from, clock);
    if (selection->to.kind == MOMENT_NONE)
        return;
    uint64_t end = kdebug_moment_ticks(&selection->to, clock);
    selection->last_tick = end ? end - 1 : 0;
    selection->first_tick = end ? selection->first_tick : 1;
}

static struct kdebug_sieve sieve_for(const struct kdebug_selection *selection, uint8_t of_selected, uint8_t of_any)
{
    return (struct kdebug_sieve){.table = selection->uses,
                                 .tid = selection->tid,
                                 .wanted_of_tid = of_selected | of_any,
                                 .wanted_of_others = selection->has_tid ? of_any : of_selected | of_any,
                                 .last_tick = UINT64_MAX,
                                 .uses_vectors = selection->uses_vectors};
}

struct kdebug_sieve kdebug_sieve_for_records(const struct kdebug_selection *selection)
{
    struct kdebug_sieve sieve = sieve_for(selection, USE_SHOWN, 0);
    sieve.first_tick = selection->first_tick;
    sieve.last_tick = selection->last_tick;
    return sieve;
}

struct kdebug_sieve kdebug_sieve_for_events(const struct kdebug_selection *selection, bool all)
{
    return all ? sieve_for(selection, USE_SHOWN | USE_IN_SHOWN, USE_TEACHES)
               : sieve_for(selection, USE_AS_PYKDEBUGPARSER, 0);
}
