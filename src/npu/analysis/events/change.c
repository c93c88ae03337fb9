#include "npu/analysis/events/change.h"

#include <math.h>

/* A core has no caches, so only conflicts with transfers make the same call differ from run to run. */
static const double least_noise_share = 0.005, standard_errors = 2;
/* Smaller groups are stray calls, and are not paired. */
static const double least_group_share = 0.005;

double change_percent(struct call_change change)
{
    return 100 * (change.after - change.before) / change.before;
}

double noise_percent(struct call_change change)
{
    return 100 * change.noise / change.before;
}

int change_direction(struct call_change change)
{
    return fabs(change.after - change.before) > change.noise ? COMPARE(change.after, change.before) : 0;
}

static struct call_change change_of_means(struct spread before, struct spread after)
{
    double variance = before.deviation * before.deviation / (double)before.count +
                      after.deviation * after.deviation / (double)after.count;
    double noise = MAX(standard_errors * sqrt(variance), least_noise_share * spread_mean(before));
    return (struct call_change){spread_mean(before), spread_mean(after), noise};
}

/* Returns how many groups matter. It may be more than `indexes` has room for. */
static size_t list_major_groups(const struct call_list *list, size_t indexes[MAX_PAIRED_GROUPS])
{
    size_t count = 0;
    for (size_t i = 0; i < list->groups.count; i++) {
        if (share_of_cycles(list->groups.items[i].total, list->lengths.total) < least_group_share)
            continue;
        if (count < MAX_PAIRED_GROUPS)
            indexes[count] = i;
        count++;
    }
    return count;
}

/* A full buffer cuts a run anywhere, so two captures hold different mixes of the kernels. Both sides are therefore
 * weighted by the mix of the first. */
static struct core_change compare_cores(const struct core_summary *before, const struct core_summary *after)
{
    struct core_change change = {before, after, .call = change_of_means(before->list.lengths, after->list.lengths)};
    size_t in_before[MAX_PAIRED_GROUPS], in_after[MAX_PAIRED_GROUPS];
    size_t count = list_major_groups(&before->list, in_before);
    if (count == 0 || count > MAX_PAIRED_GROUPS || count != list_major_groups(&after->list, in_after))
        return change;
    struct call_change sum = {0};
    double calls = 0;
    for (size_t i = 0; i < count; i++) {
        struct spread group = before->list.groups.items[in_before[i]];
        struct call_change call = change_of_means(group, after->list.groups.items[in_after[i]]);
        change.groups[i].before = in_before[i];
        change.groups[i].after = in_after[i];
        change.groups[i].call = call;
        sum.before += (double)group.count * call.before;
        sum.after += (double)group.count * call.after;
        sum.noise += (double)group.count * call.noise;
        calls += (double)group.count;
    }
    change.group_count = count;
    change.call = (struct call_change){sum.before / calls, sum.after / calls, sum.noise / calls};
    return change;
}

/* Sets `*first` to the first of them. */
static size_t count_cores_with_calls(const struct event_summary *summary, const struct core_summary **first)
{
    size_t count = 0;
    for (size_t i = 0; i < summary->cores.count; i++)
        if (summary->cores.items[i].list.calls.count > 0 && count++ == 0)
            *first = &summary->cores.items[i];
    return count;
}

static bool fail_without_calls(const struct event_summary *summary, tks_error *error)
{
    const char *remedy = summary->capture->design ? "Call event0() and event1() in the kernel, and trace INSTR_EVENT_0 "
                                                    "and INSTR_EVENT_1 in event-time mode"
                                                  : "Its slots have no names: give --design FILE";
    return fail(error, TKS_ERROR_INPUT, "%s has no kernel calls, so it cannot be compared. %s", summary->capture->name,
                remedy);
}

static bool is_worse(struct call_change a, struct call_change b)
{
    /* A core that has not changed does not hide one that has. */
    static const int ranks[] = {1, 0, 2};
    int order = COMPARE(ranks[change_direction(a) + 1], ranks[change_direction(b) + 1]);
    return order != 0 ? order > 0 : change_percent(a) > change_percent(b);
}

bool compare_summaries(const struct event_summary *before, const struct event_summary *after,
                       struct event_change *change, tks_error *error)
{
    *change = (struct event_change){0};
    const struct core_summary *first_before = NULL, *first_after = NULL;
    size_t count_before = count_cores_with_calls(before, &first_before);
    size_t count_after = count_cores_with_calls(after, &first_after);
    if (!first_before || !first_after)
        return fail_without_calls(first_before ? after : before, error);
    /* A design may run in any columns of the array, so cores pair by the design's own. */
    unsigned shift = (unsigned)(after->capture->column_shift - before->capture->column_shift);
    for (const struct core_summary *core = first_before; core < before->cores.items + before->cores.count; core++) {
        const struct core_summary *partner = event_summary_core_at(after, core->place.column + shift, core->place.row);
        if (count_before == 1 && count_after == 1)
            partner = first_after;
        if (core->list.calls.count == 0 || !partner || partner->list.calls.count == 0)
            continue;
        if (!ARRAY_PUSH(&change->cores, compare_cores(core, partner)))
            return fail_memory(error);
        if (is_worse(ARRAY_LAST(&change->cores)->call, change->cores.items[change->deciding].call))
            change->deciding = change->cores.count - 1;
    }
    change->unpaired_cores = count_before + count_after - 2 * change->cores.count;
    return change->cores.count > 0 || fail(error, TKS_ERROR_INPUT, "no core has kernel calls in both %s and %s",
                                           before->capture->name, after->capture->name);
}
