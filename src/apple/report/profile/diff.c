/* `diff` of profiles. docs/instruments.md gives the method and the members of the JSON. */
#include "apple/analysis/profile/change.h"
#include "apple/report/profile/links.h"
#include "apple/report/profile/reports.h"
#include "family/version_pages.h"

#include <math.h>

enum { DEFAULT_ROWS = 10 };
static const double unrelated_share = 0.2, like_length = 0.05;

static double percent_of(struct weight_change change, double amount)
{
    return 100 * amount / (double)change.before;
}

static const char *verdict_of(struct weight_change change)
{
    if (!is_beyond_noise(change))
        return "same";
    return change.after > change.before ? "slower" : "faster";
}

static const char *tone_of(struct weight_change change)
{
    if (!is_beyond_noise(change))
        return NULL;
    return change.after > change.before ? "worse" : "better";
}

static uint64_t running_weight(const struct activity *activity)
{
    return activity->profile.weight - activity->profile.waiting_weight;
}

bool check_profiles_comparable(const struct activity *const *activities, size_t count, tks_error *error)
{
    for (size_t i = 0; i < count; i++) {
        const struct activity *activity = activities[i];
        if (running_weight(activity) == 0)
            return fail(error, TKS_ERROR_INPUT, "%s has no samples of running threads, so it cannot be compared",
                        activity->name);
        if (activity->profile.unit != activities[0]->profile.unit)
            return fail(error, TKS_ERROR_INPUT, "%s counts %s and %s counts %s, so they cannot be compared",
                        activities[0]->name, profile_unit_name(activities[0]->profile.unit), activity->name,
                        profile_unit_name(activity->profile.unit));
    }
    return true;
}

/* What the verdict rests on, and the user should know. Returns how many there are. */
static size_t list_notes(const struct activity *before, const struct activity *after,
                         const struct profile_change *change, const char *notes[4])
{
    size_t count = 0;
    if (change->common_share < unrelated_share)
        notes[count++] = "The two have few functions in common, and may be of different programs.";
    if (before->profile.unit == PROFILE_SAMPLES)
        notes[count++] = "The traces do not say how often they sampled, so they are taken to have done so alike.";
    double lengths =
        before->duration > 0 && after->duration > 0 ? (double)after->duration / (double)before->duration : 0;
    if (lengths > 0 && fabs(lengths - 1) > like_length)
        notes[count++] = "The recordings differ in length. The verdict holds only if both cover the same work.";
    if (before->profile.is_exact && after->profile.is_exact)
        notes[count++] = "Nothing was sampled, so there is no sampling noise. How far two runs differ is not known.";
    return count;
}

static const char *signed_weight(struct page *page, enum profile_unit unit, double change)
{
    return page_format(page, "%s%s", change < 0 ? "-" : "+", page_weight(page, unit, (uint64_t)fabs(change)));
}

static const char *name_of(struct page *page, const struct apple_frame *frame)
{
    if (!frame || frame->function->is_named)
        return page_function(page, frame);
    return page_format(page, "(code without a name%s%s)", frame->function->image[0] ? " in " : "",
                       frame->function->image);
}

static double own_size(const void *functions, size_t index)
{
    struct weight_change change = ((struct function_change *const *)functions)[index]->own;
    return is_beyond_noise(change) ? fabs(change_of(change)) : 0;
}

static double total_size(const void *functions, size_t index)
{
    struct weight_change change = ((struct function_change *const *)functions)[index]->total;
    return is_beyond_noise(change) ? fabs(change_of(change)) : 0;
}

static void add_functions(struct page *page, const struct profile_change *change, const struct apple_profile *after,
                          bool by_total, size_t top)
{
    enum profile_unit unit = after->unit;
    size_t count;
    const uint32_t *order = page_rank(page, change->functions.count, by_total ? total_size : own_size,
                                      (const void *)change->functions.items, &count);
    page_add(page, PAGE_HEADING,
             by_total ? "By function, with all that it calls" : "By function, without what it calls");
    if (count == 0) {
        page_add(page, PAGE_TEXT, "No function changed by more than its noise.");
        return;
    }
    page_table(page, "rrrrl", "Change\tNoise\tBefore\tAfter\tFunction");
    for (size_t i = 0; i < MIN(count, top); i++) {
        const struct function_change *function = change->functions.items[order[i]];
        struct weight_change weights = by_total ? function->total : function->own;
        struct page_block *row = page_add(
            page, PAGE_ROW, "%s\t%s\t%s\t%s\t%s", signed_weight(page, unit, change_of(weights)),
            page_weight(page, unit, (uint64_t)MIN(noise_of(weights), 1e18)), page_weight(page, unit, weights.before),
            page_weight(page, unit, weights.after), name_of(page, function->frame));
        row->tone = tone_of(weights);
        row->bar = fabs(change_of(weights));
        /* The call tree is that of the later side, so it has no row for a function that is gone. */
        bool is_gone = function->own.after == 0 && function->total.after == 0;
        lead_to_function(row, after, is_gone ? NULL : function->frame, function->own.after);
    }
    page_rest(page, MIN(count, top), count);
}

static void add_pair(struct page *page, const struct activity *before, const struct activity *after,
                     const struct profile_change *change, size_t top)
{
    struct weight_change whole = change->whole;
    enum profile_unit unit = before->profile.unit;
    double percent = percent_of(whole, change_of(whole)), noise = percent_of(whole, noise_of(whole));
    page_add(page, PAGE_TITLE, "CPU time");
    page_add(page, PAGE_TEXT, "Before: %s", page_title_of(page, before));
    page_add(page, PAGE_TEXT, "After: %s", page_title_of(page, after));
    if (is_beyond_noise(whole))
        page_add(page, PAGE_FINDING, "%.1f%% %s; the noise is %.1f%%", fabs(percent), verdict_of(whole), noise)->tone =
            tone_of(whole);
    else
        page_add(page, PAGE_FINDING, "No change beyond the noise: %s%%; the noise is %.1f%%",
                 page_change(page, percent), noise);
    page_add(page, PAGE_TEXT, "Running threads have %s before and %s after.", page_weight(page, unit, whole.before),
             page_weight(page, unit, whole.after));
    const char *notes[4];
    for (size_t i = 0, count = list_notes(before, after, change, notes); i < count; i++)
        page_add(page, PAGE_TEXT, "%s", notes[i]);
    add_functions(page, change, &after->profile, false, top);
    add_functions(page, change, &after->profile, true, top);
}

static const char *change_cell(struct page *page, const struct activity *before, const struct activity *after)
{
    struct weight_change whole = profile_whole_change(&before->profile, &after->profile);
    return page_format(page, "%s%% %-6s", page_change(page, percent_of(whole, change_of(whole))), verdict_of(whole));
}

static void add_versions(struct page *page, const struct activity *const *activities, size_t count)
{
    page_add(page, PAGE_TITLE, "CPU time of %zu versions", count);
    page_table(page, "rrrrl", "Version\tRunning\tSince previous\tSince first\tTrace");
    for (size_t i = 0; i < count; i++) {
        const struct activity *activity = activities[i];
        struct page_block *row =
            page_add(page, PAGE_ROW, "%zu\t%s\t%s\t%s\t%s", i + 1,
                     page_weight(page, activity->profile.unit, running_weight(activity)),
                     i > 0 ? change_cell(page, activities[i - 1], activity) : "",
                     i > 0 ? change_cell(page, activities[0], activity) : "", page_title_of(page, activity));
        row->bar = (double)running_weight(activity);
    }
}

void page_profile_diff(struct page *page, const struct activity *const *activities, size_t count, size_t baseline,
                       size_t top)
{
    if (count > 2) {
        add_versions(page, activities, count);
        page_offer_versions(page, count, baseline);
    }
    const struct activity *before = activities[baseline], *after = activities[count - 1];
    struct profile_change change;
    if (profile_compare(&before->profile, &after->profile, &change))
        add_pair(page, before, after, &change, top ? top : DEFAULT_ROWS);
    else
        page->failed = true;
    profile_change_free(&change);
}

static void write_whole(struct json_writer *json, struct weight_change whole)
{
    jw_string(json, "verdict", verdict_of(whole));
    jw_double(json, "time_change_percent", percent_of(whole, change_of(whole)));
    jw_double(json, "time_noise_percent", percent_of(whole, noise_of(whole)));
    jw_u64(json, "time_before", whole.before);
    jw_u64(json, "time_after", whole.after);
}

static void write_weights(struct json_writer *json, const char *key, struct weight_change weights)
{
    jw_object(json, key);
    jw_u64(json, "before", weights.before);
    jw_u64(json, "after", weights.after);
    jw_double(json, "change", change_of(weights));
    jw_double(json, "noise", noise_of(weights));
    jw_string(json, "verdict", verdict_of(weights));
    jw_end_object(json);
}

static void write_functions(struct json_writer *json, const struct profile_change *change)
{
    jw_array(json, "functions");
    for (size_t i = 0; i < change->functions.count; i++) {
        const struct function_change *function = change->functions.items[i];
        const struct apple_function *named = function->frame ? function->frame->function : NULL;
        jw_object(json, NULL);
        jw_string(json, "function", named && named->is_named ? named->name : NULL);
        jw_string(json, "image", named && named->image[0] ? named->image : NULL);
        write_weights(json, "own", function->own);
        write_weights(json, "total", named && named->is_named ? function->total : function->own);
        jw_end_object(json);
    }
    jw_end_array(json);
}

static void write_since(struct json_writer *json, const char *key, const struct activity *before,
                        const struct activity *after)
{
    if (before == after) {
        jw_string(json, key, NULL);
        return;
    }
    jw_object(json, key);
    write_whole(json, profile_whole_change(&before->profile, &after->profile));
    jw_end_object(json);
}

static bool write_json(struct out *out, const struct activity *const *activities, size_t count)
{
    const struct activity *before = activities[count - 2], *after = activities[count - 1];
    struct profile_change change;
    bool ok = profile_compare(&before->profile, &after->profile, &change);
    struct json_writer json = {.out = out, .indented_levels = 2};
    const char *notes[4];
    jw_object(&json, NULL);
    jw_string(&json, "kind", "profile");
    jw_string(&json, "unit", profile_unit_name(after->profile.unit));
    write_whole(&json, change.whole);
    jw_strings(&json, "notes", notes, list_notes(before, after, &change, notes));
    jw_array(&json, "versions");
    for (size_t i = 0; i < count; i++) {
        jw_object(&json, NULL);
        jw_u64(&json, "version", i + 1);
        write_activity_head(&json, activities[i]);
        write_since(&json, "since_previous", activities[i - (i > 0)], activities[i]);
        write_since(&json, "since_first", activities[0], activities[i]);
        jw_end_object(&json);
    }
    jw_end_array(&json);
    write_functions(&json, &change);
    jw_end_object(&json);
    out_char(out, '\n');
    profile_change_free(&change);
    return ok;
}

static void add_slowdown(const struct activity *before, const struct activity *after, double *slowdown)
{
    struct weight_change whole = profile_whole_change(&before->profile, &after->profile);
    if (is_beyond_noise(whole))
        *slowdown = MAX(*slowdown, percent_of(whole, change_of(whole)));
}

static bool give(const struct activity *const *activities, size_t count, const struct report_request *request,
                 struct report_sink *sink, double *slowdown, tks_error *error)
{
    if (!check_profiles_comparable(activities, count, error))
        return false;
    for (size_t i = 1; i < count; i++) {
        add_slowdown(activities[i - 1], activities[i], slowdown);
        add_slowdown(activities[0], activities[i], slowdown);
    }
    if (request->format == REPORT_JSON)
        return write_json(sink->out, activities, count) || fail_memory(error);
    struct page page = {0};
    page_profile_diff(&page, activities, count, count - 2, request->top);
    return report_give_page(sink, &page, error);
}

bool profile_versions(tks_trace *const *traces, size_t count, const struct report_request *request,
                      struct report_sink *sink, double *slowdown, tks_error *error)
{
    struct activity **activities = (struct activity **)calloc(count, sizeof *activities);
    if (!activities)
        return fail_memory(error);
    bool ok = count >= 2;
    for (size_t i = 0; ok && i < count; i++) {
        activities[i] = activity_read(traces[i]->state, 0, ONLY_THE_PROFILE, error);
        ok = activities[i] != NULL;
    }
    if (ok)
        ok = give((const struct activity *const *)activities, count, request, sink, slowdown, error);
    for (size_t i = 0; i < count; i++)
        activity_free(activities[i]);
    free((void *)activities);
    return ok;
}
