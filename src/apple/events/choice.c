#include "apple/events/choice.h"

#include "apple/names/groups.h"
#include "base/text.h"

#include <inttypes.h>

struct chooser {
    const struct kdebug_named *names;
    size_t name_count;
    ARRAY(uint32_t) ids;
    bool lacks_memory;
};

typedef bool matches_fn(const char *event, const char *word, size_t length);

static bool is_event(const char *event, const char *word, size_t length)
{
    return strncmp(event, word, length) == 0 && event[length] == '\0';
}

static bool has_prefix(const char *event, const char *word, size_t length)
{
    return strncmp(event, word, length) == 0;
}

static bool is_variant(const char *call, const char *word, size_t length)
{
    if (strncmp(call, word, length) != 0)
        return false;
    const char *rest = call + length;
    return !rest[0] || text_equal(rest, "_nocancel") || text_equal(rest, "_dprotected_np");
}

/* xnu has put "sys_" before the names of some calls. */
static bool is_call(const char *event, const char *word, size_t length)
{
    if (text_starts(event, "BSC_sys_") && is_variant(event + strlen("BSC_sys_"), word, length))
        return true;
    return text_starts(event, "BSC_") && is_variant(event + strlen("BSC_"), word, length);
}

static void add_id(struct chooser *chooser, uint32_t id)
{
    if (!ARRAY_PUSH(&chooser->ids, id))
        chooser->lacks_memory = true;
}

/* False if nothing matches. */
static bool add_matches(struct chooser *chooser, matches_fn *matches, const char *word, size_t length)
{
    bool found = false;
    for (size_t i = 0; i < chooser->name_count; i++) {
        if (matches(chooser->names[i].name, word, length)) {
            add_id(chooser, chooser->names[i].id);
            found = true;
        }
    }
    return found;
}

/* A group may name calls that are newer than our tables, and that only a codes file has. */
static void add_words(struct chooser *chooser, matches_fn *matches, const char *words)
{
    while (words && *words) {
        size_t length = strcspn(words, " ");
        add_matches(chooser, matches, words, length);
        words += length + (words[length] == ' ');
    }
}

static bool add_group(struct chooser *chooser, const char *name)
{
    const struct kdebug_group *group = kdebug_groups;
    while (group->name && !text_equal(group->name, name))
        group++;
    if (!group->name)
        return false;
    add_words(chooser, is_call, group->calls);
    add_words(chooser, is_event, group->events);
    add_words(chooser, has_prefix, group->prefix);
    for (size_t i = 0; i < KDEBUG_GROUP_SUBCLASSES && group->subclasses[i]; i++)
        for (uint32_t code = 0; code <= UINT16_MAX; code += 4)
            add_id(chooser, (uint32_t)group->subclasses[i] << 16 | code);
    return true;
}

static bool add_all(struct chooser *chooser, const tks_kdebug_options *options, tks_error *error)
{
    for (size_t i = 0; i < options->event_id_count; i++) {
        if (options->event_ids[i] > UINT32_MAX)
            return fail(error, TKS_ERROR_ARGUMENT, "an event id is at most 0xffffffff, not 0x%" PRIx64,
                        options->event_ids[i]);
        add_id(chooser, (uint32_t)options->event_ids[i] & ~3u);
    }
    for (size_t i = 0; i < options->event_count; i++)
        if (!add_matches(chooser, is_event, options->events[i], strlen(options->events[i])))
            return fail(error, TKS_ERROR_ARGUMENT, "no event is called \"%s\"; `tickscope kdebug events` lists them",
                        options->events[i]);
    for (size_t i = 0; i < options->syscall_count; i++)
        if (!add_matches(chooser, is_call, options->syscalls[i], strlen(options->syscalls[i])))
            return fail(error, TKS_ERROR_ARGUMENT,
                        "no system call is called \"%s\"; `tickscope kdebug events BSC_` lists them, with that prefix",
                        options->syscalls[i]);
    for (size_t i = 0; i < options->group_count; i++)
        if (!add_group(chooser, options->groups[i]))
            return fail(error, TKS_ERROR_ARGUMENT, "no group of events is called \"%s\"", options->groups[i]);
    return !chooser->lacks_memory || fail_memory(error);
}

/* What no table prints gets its name and its raw arguments. False when memory runs out. */
static bool make_printable(struct kdebug_codes *codes, const struct kdebug_choice *choice)
{
    static const struct kdebug_event_kind kind = {.text = "{name}({0:hex}, {1:hex}, {2:hex}, {3:hex}){raw_end}"};
    struct kdebug_signature *raw = kdebug_compile_event(&kind, &codes->arena);
    for (size_t i = 0; raw && i < choice->count; i++) {
        uint32_t id = choice->ids[i];
        if (kdebug_is_printed(codes, id))
            continue;
        const struct kdebug_signature *known = kdebug_signature_of(codes, id);
        struct kdebug_signature *signature = known ? arena_copy(&codes->arena, known, sizeof *known) : raw;
        if (!signature || !id_map_set(&codes->signatures, id, signature))
            return false;
        signature->pieces = raw->pieces;
    }
    return raw;
}

static int by_id(const void *a, const void *b)
{
    return COMPARE(*(const uint32_t *)a, *(const uint32_t *)b);
}

bool kdebug_choose(struct kdebug_choice *choice, const tks_kdebug_options *options, struct kdebug_codes *codes,
                   struct arena *arena, tks_error *error)
{
    struct chooser chooser = {0};
    chooser.names = kdebug_codes_list(codes, arena, &chooser.name_count);
    if (!chooser.names)
        return fail_memory(error);
    bool ok = add_all(&chooser, options, error);
    if (ok) {
        ARRAY_SORT(&chooser.ids, by_id);
        choice->count = chooser.ids.count;
        choice->ids = arena_copy(arena, chooser.ids.items, choice->count * sizeof *choice->ids);
    }
    free(chooser.ids.items);
    if (!ok)
        return false;
    return (choice->ids && make_printable(codes, choice)) || fail_memory(error);
}

bool kdebug_is_chosen(const struct kdebug_choice *choice, uint32_t debugid)
{
    uint32_t id = debugid & ~3u;
    return choice->count > 0 && bsearch(&id, choice->ids, choice->count, sizeof id, by_id);
}
