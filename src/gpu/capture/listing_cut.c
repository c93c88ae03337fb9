#include "gpu/capture/listing_cut.h"

#include "gpu/code/operands.h"

#include <inttypes.h>

static bool never_runs_on(const char *text)
{
    return amdgpu_starts_with_any(text, "s_branch|s_endpgm|s_setpc|s_set_pc|s_add_pc|s_rfe|s_code_end");
}

/* A compiler puts nothing after a trap or a call that it knows will not return. */
static bool may_not_return(const char *text)
{
    return amdgpu_starts_with_any(text, "s_trap|s_sethalt|s_swappc|s_swap_pc|s_call");
}

static size_t start_of_last_function(const struct att_listing *listing)
{
    const struct att_listing_row *rows = listing->rows.items;
    size_t first = listing->rows.count;
    while (first > 0 && !att_listing_is_label(&rows[first - 1]) &&
           rows[first - 1].object == ARRAY_LAST(&listing->rows)->object)
        first--;
    return first;
}

/* Whether a path through the last function leads past the last row. Padding after its end lies on no path. */
static bool leads_past_end(const struct att_listing *listing)
{
    uint64_t furthest_target = 0;
    bool is_reached = true;
    for (size_t i = start_of_last_function(listing); i < listing->rows.count; i++) {
        const struct att_listing_row *row = &listing->rows.items[i];
        is_reached |= row->totals.hits > 0 || row->address <= furthest_target;
        if (!is_reached)
            continue;
        uint64_t target;
        if (amdgpu_classify(row->text).class == AMDGPU_BRANCH &&
            amdgpu_branch_target(row->text, row->address, &target) && (int64_t)(target - row->address) > 0)
            furthest_target = MAX(furthest_target, target);
        is_reached = !never_runs_on(row->text);
    }
    const struct att_listing_row *last = ARRAY_LAST(&listing->rows);
    return (is_reached && !may_not_return(last->text)) || furthest_target > last->address;
}

void att_listing_warn_if_cut(const struct att_listing *listing, struct warnings *warnings)
{
    /* The end of JSON is checked as it is read, and damage has had its warning. */
    if (listing->is_json || listing->is_damaged || listing->rows.count == 0)
        return;
    const struct att_listing_row *last = ARRAY_LAST(&listing->rows);
    if (listing->hit_gap_address)
        warn(warnings, "CUT", "%s lacks instructions that ran, first after 0x%" PRIx64 ", so their cycles are missing",
             listing->input.name, listing->hit_gap_address);
    else if (leads_past_end(listing))
        warn(warnings, "CUT",
             "%s is cut short: its last row is at 0x%" PRIx64 " (%s), and that function goes on. The later "
             "instructions and their cycles are missing",
             listing->input.name, last->address, last->text);
}
