/* Where samples come from: a table of Instruments, the events of a raw trace, or the calls of CPU Trace. */
#include "apple/analysis/appearance.h"
#include "apple/analysis/profile/profile.h"
#include "apple/instruments/items.h"
#include "base/text.h"

/* In the state that kperf gives a sampled thread. */
enum { KPERF_WAITING = 0x04, KPERF_SUSPENDED = 0x10, KPERF_IDLE = 0x40 };

/* A thread that waits only for a core has not blocked, but does not run either. */
bool is_waiting_state(const char *state)
{
    return state[0] && !text_equal(state, "Running") && !text_equal(state, "Unknown");
}

static const struct apple_stack *joined(struct apple_namer *namer, const struct apple_stack *inner,
                                        const struct apple_stack *outer)
{
    if (!inner || !outer)
        return inner ? inner : outer;
    const struct apple_stack *const parts[] = {inner, outer};
    for (size_t part = 0; part < COUNT_OF(parts); part++)
        for (size_t i = 0; i < parts[part]->depth; i++)
            if (i == 0 || !parts[part]->frames[i - 1]->inlined_in)
                namer_push(namer, parts[part]->frames[i]);
    return namer_take_stack(namer);
}

void profile_add_recording(struct apple_profile *profile, struct recording *recording)
{
    const struct recorded_table *table = table_of_samples(recording);
    if (!table)
        return;
    size_t weight = column_named(table, "weight self-duration"), state = column_named(table, "thread-state");
    size_t user_stack = column_named(table, "stack backtrace cp-user-callstack");
    size_t kernel_stack = column_named(table, "cp-kernel-callstack");
    if (weight != NO_COLUMN) {
        bool counts_cycles = text_holds_any_case(table->columns.items[weight].type_name, "cycle");
        profile->unit = counts_cycles ? PROFILE_CYCLES : PROFILE_NANOSECONDS;
    }
    profile->is_exact = text_equal(table->name, PROCESSOR_TRACE_TABLE);
    /* A sample is added one row late, so that its stack is in the cache by then. */
    struct new_sample held = {0};
    bool is_holding = false;
    struct rows rows;
    for (rows_open(&rows, recording, table); rows_next(&rows); is_holding = true) {
        const struct recorded_row *row = &rows.row;
        const struct apple_stack *stack =
            joined(profile->namer, row_stack(row, kernel_stack), row_stack(row, user_stack));
        __builtin_prefetch(stack);
        if (is_holding)
            profile_add(profile, held);
        held = (struct new_sample){row_thread(row, table->thread),
                                   row_process(row),
                                   stack,
                                   row_time(row),
                                   row_number(row, weight, weight == NO_COLUMN),
                                   is_waiting_state(row_text(row, state, ""))};
    }
    if (is_holding)
        profile_add(profile, held);
    rows_close(&rows);
}

void profile_add_event(struct apple_profile *profile, tks_kdebug *pass, const struct kdebug_event *event, int64_t time)
{
    if (kdebug_category_of(event) != CATEGORY_SAMPLE || !kdebug_resolve_frames(&pass->decoder, event))
        return;
    const struct apple_stack *stack = kdebug_sampled_stack(pass, event);
    const struct kdebug_thread *thread = kdebug_thread(&pass->threads, kdebug_sampled_tid(event));
    if (!stack || !thread) {
        kdebug_fail_memory(&pass->source);
        return;
    }
    bool waits = event->pair->has_inner && (event->pair->inner[3] & (KPERF_WAITING | KPERF_SUSPENDED | KPERF_IDLE));
    profile_add(profile, (struct new_sample){thread, NULL, stack, time, 1, waits});
}

/* Adds `node`, its later siblings and all that they call. */
static bool add_calls(struct apple_profile *profile, const struct cpu_profile *calls, tks_kdebug *pass,
                      const struct cpu_node *node)
{
    const struct kdebug_process *process = id_map_get(&pass->threads.processes, (uint32_t)calls->pid);
    for (; node; node = node->next) {
        for (const struct cpu_node *caller = node; caller->parent; caller = caller->parent) {
            const struct kdebug_image *image = cpu_profile_image(calls, pass, caller->address);
            if (!namer_push(profile->namer, kdebug_frame_at(pass->namer, image, caller->address, ADDRESS_EXACT)))
                return false;
        }
        const struct apple_stack *stack = namer_take_stack(profile->namer);
        if (!stack || !profile_add(profile, (struct new_sample){NULL, process, stack, .weight = node->cycles}))
            return false;
        if (!add_calls(profile, calls, pass, node->first_child))
            return false;
    }
    return true;
}

void profile_add_cpu_trace(struct apple_profile *profile, const struct cpu_profile *calls, tks_kdebug *pass)
{
    profile->unit = PROFILE_CYCLES;
    profile->is_exact = profile->lacks_times = true;
    add_calls(profile, calls, pass, calls->root.first_child);
}
