#include "kdebug/selection.h"

#include "base/text.h"

#include <inttypes.h>

enum { CLASS_FILE_SYSTEM = 3, CLASS_BSD = 4, CLASS_TRACE = 7, CLASS_BYTES = 256 / 8 };

static void add_class(uint8_t *subclasses, uint64_t class)
{
    memset(subclasses + class * CLASS_BYTES, 0xff, CLASS_BYTES);
}

static bool set_classes(struct kdebug_selection *selection, const tks_kdebug_options *options, tks_error *error)
{
    bool has_bsd = false;
    for (size_t i = 0; i < options->class_count; i++) {
        if (options->classes[i] > UINT8_MAX)
            return fail(error, TKS_ERROR_ARGUMENT, "a class is at most 0xff, not 0x%" PRIx64, options->classes[i]);
        add_class(selection->shown, options->classes[i]);
        has_bsd |= options->classes[i] == CLASS_BSD;
    }
    for (size_t i = 0; i < options->subclass_count; i++) {
        uint64_t subclass = options->subclasses[i];
        if (subclass >= KDEBUG_SUBCLASSES)
            return fail(error, TKS_ERROR_ARGUMENT, "a subclass is at most 0xffff, not 0x%" PRIx64, subclass);
        selection->shown[subclass / 8] |= (uint8_t)(1 << subclass % 8);
        has_bsd |= subclass >> 8 == CLASS_BSD;
    }
    memcpy(selection->needed, selection->shown, sizeof selection->needed);
    add_class(selection->needed, CLASS_TRACE);
    if (has_bsd)
        add_class(selection->needed, CLASS_FILE_SYSTEM);
    selection->has_classes = options->class_count + options->subclass_count > 0;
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

bool kdebug_selection_init(struct kdebug_selection *selection, const tks_kdebug_options *options, struct arena *arena,
                           tks_error *error)
{
    uint64_t pid;
    const char *process = options->process;
    selection->has_tid = options->has_tid;
    selection->tid = options->tid;
    selection->has_range = options->from || options->to;
    selection->last_tick = UINT64_MAX;
    selection->pid = INT64_MIN;
    if (process && text_to_u64(process + (process[0] == '-'), &pid) && pid <= INT32_MAX)
        selection->pid = process[0] == '-' ? -(int64_t)pid : (int64_t)pid;
    if (process && !(selection->process = arena_string(arena, process)))
        return fail_memory(error);
    if (!set_classes(selection, options, error) || !set_moment(&selection->from, options->from, error) ||
        !set_moment(&selection->to, options->to, error))
        return false;
    selection->is_active = selection->has_tid || selection->has_classes || selection->has_range || process;
    return true;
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

bool kdebug_selects_process(const struct kdebug_selection *selection, int32_t pid, const char *name)
{
    return !selection->process || selection->pid == pid || text_equal(selection->process, name);
}

bool kdebug_selects(const struct kdebug_selection *selection, const tks_kdebug_record *record,
                    const struct kdebug_process *process)
{
    return kdebug_selects_kind(selection, selection->shown, record) &&
           kdebug_selects_time(selection, record->timestamp) &&
           kdebug_selects_process(selection, kdebug_pid(process), process ? process->name : "");
}
