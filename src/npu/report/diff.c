#include "npu/report/diff.h"

#include "npu/analysis/change.h"
#include "npu/opening/trace.h"
#include "npu/report/caveats.h"
#include "npu/report/json_csv.h"
#include "npu/report/links.h"
#include "npu/report/text.h"

#include <math.h>

enum { DEFAULT_ROWS = 10, MAX_NOTES = 2 * AIE_MAX_CAVEATS + 3 };

struct version {
    const char *name;
    struct aie_timing timing;
    struct aie_change since_previous, since_first; /* of the whole; unset in the first */
};

struct versions {
    struct version *items;
    size_t count;
    size_t baseline;
    struct aie_comparison last; /* of the version at `baseline` and the last one */
};

static double percent_of(struct aie_change change, double seconds)
{
    return 100 * seconds / change.before;
}

static double change_percent(struct aie_change change)
{
    return percent_of(change, change.after - change.before);
}

static const char *tone_of(struct aie_change change)
{
    if (!aie_is_beyond_noise(change))
        return NULL;
    return change.after > change.before ? "worse" : "better";
}

static const tks_aie_program *either_of(const struct aie_program_change *program)
{
    return program->after ? program->after : program->before;
}

static bool has_few_common_layers(const struct aie_program_change *program)
{
    size_t common = 0;
    for (size_t i = 0; i < program->layers.count; i++)
        common += program->layers.items[i].before && program->layers.items[i].after;
    return 2 * common < program->layers.count;
}

/* What the verdict rests on, and the user should know. Returns how many there are. */
static size_t list_notes(struct page *page, const struct versions *versions, const char *notes[MAX_NOTES])
{
    size_t count = 0;
    for (size_t side = 0; side < 2; side++) {
        const char *caveats[AIE_MAX_CAVEATS];
        const struct version *version = &versions->items[side ? versions->count - 1 : versions->baseline];
        size_t own = aie_list_caveats(page, version->timing.report, caveats);
        for (size_t i = 0; i < own; i++)
            notes[count++] = page_format(page, "%s: %s", side ? "After" : "Before", caveats[i]);
    }
    bool lacks_spread = false, lacks_partner = false, may_be_unrelated = false;
    for (size_t i = 0; i < versions->last.programs.count; i++) {
        const struct aie_program_change *program = &versions->last.programs.items[i];
        lacks_spread |= program->runs_before == 1 && program->runs_after == 1;
        may_be_unrelated |= has_few_common_layers(program);
        lacks_partner |= isnan(program->time.noise);
    }
    if (may_be_unrelated)
        notes[count++] = "The two have few layers in common, and may be of different models.";
    if (lacks_spread)
        notes[count++] = "With one run on each side, how far runs differ is not known. As a guess, the noise is 1%.";
    if (lacks_partner)
        notes[count++] = "A kernel that has no finished run on one side is left out of the verdict.";
    return count;
}

static void add_verdict(struct page *page, struct aie_change change)
{
    double percent = change_percent(change), noise = percent_of(change, change.noise);
    if (aie_is_beyond_noise(change))
        page_add(page, PAGE_FINDING, "%.1f%% %s; the noise is %.1f%%", fabs(percent), aie_change_verdict(change), noise)
            ->tone = tone_of(change);
    else
        page_add(page, PAGE_FINDING, "No change beyond the noise: %s%%; the noise is %.1f%%",
                 page_change(page, percent), noise);
}

/* A layer that one side lacks counts as taking no time there. */
static double difference_of(const struct aie_layer_change *layer)
{
    return (layer->after ? layer->time.after : 0) - (layer->before ? layer->time.before : 0);
}

static double size_of_change(const void *layers, size_t index)
{
    const struct aie_layer_change *layer = &((const struct aie_layer_change *)layers)[index];
    bool is_listed = !layer->before || !layer->after || aie_is_beyond_noise(layer->time);
    return is_listed ? fabs(difference_of(layer)) : 0;
}

static const char *time_cell(struct page *page, double seconds)
{
    return isnan(seconds) ? "-" : page_format(page, "%.2f", 1e6 * seconds);
}

static const char *bound_cell(struct page *page, const struct aie_layer_change *layer)
{
    if (!layer->before || !layer->after)
        return layer->after ? "(new)" : "(gone)";
    const char *before = tks_aie_verdict_name(layer->before->verdict),
               *after = tks_aie_verdict_name(layer->after->verdict);
    return layer->before->verdict == layer->after->verdict ? after : page_format(page, "%s, now %s", before, after);
}

static void add_layers(struct page *page, const struct aie_program_change *program, size_t top)
{
    size_t count;
    const uint32_t *order = page_rank(page, program->layers.count, size_of_change, program->layers.items, &count);
    if (count == 0) {
        page_add(page, PAGE_TEXT, "No layer changed by more than its noise.");
        return;
    }
    page_table(page, "rrrrrll", "Change us\tChange\tNoise us\tBefore us\tAfter us\tLayer\tBound by");
    for (size_t i = 0; i < MIN(count, top); i++) {
        const struct aie_layer_change *layer = &program->layers.items[order[i]];
        struct aie_change time = layer->time;
        const char *percent =
            isfinite(change_percent(time)) ? page_format(page, "%s%%", page_change(page, change_percent(time))) : "-";
        /* Adding 0 turns the -0 of a tiny gain into 0. */
        double microseconds = round(1e8 * difference_of(layer)) / 100 + 0.0;
        struct page_block *row =
            page_add(page, PAGE_ROW, "%+.2f\t%s\t%s\t%s\t%s\t%.200s\t%s", microseconds, percent,
                     time_cell(page, time.noise), time_cell(page, time.before), time_cell(page, time.after),
                     (layer->after ? layer->after : layer->before)->name, bound_cell(page, layer));
        row->tone = difference_of(layer) > 0 ? "worse" : "better";
        row->bar = fabs(difference_of(layer));
        /* A layer that is gone leads to a run that lacks it. */
        row->link = aie_link(program->place_after, layer->after ? order[i] : AIE_WHOLE_RUN, AIE_TYPICAL_RUN);
    }
    page_rest(page, MIN(count, top), count);
}

static void add_program(struct page *page, const struct aie_program_change *program, bool is_alone, size_t top)
{
    const char *kernel = either_of(program)->kernel;
    page_add(page, PAGE_HEADING, "%s, by layer", kernel[0] ? kernel : "The kernel");
    if (!program->before || !program->after) {
        page_add(page, PAGE_TEXT, "It ran only %s.", program->after ? "after" : "before");
        return;
    }
    if (isnan(program->time.noise)) {
        page_add(page, PAGE_TEXT, "None of its runs finished %s.", program->runs_before ? "after" : "before");
    } else {
        if (!is_alone)
            add_verdict(page, program->time);
        page_add(page, PAGE_TEXT, "A run takes %.2f us before and %.2f us after, as medians of %zu and %zu.",
                 1e6 * program->time.before, 1e6 * program->time.after, program->runs_before, program->runs_after);
    }
    add_layers(page, program, top);
}

static const char *change_cell(struct page *page, struct aie_change change)
{
    return page_format(page, "%s%% %-6s", page_change(page, change_percent(change)), aie_change_verdict(change));
}

/* Of one run of each program that it shares with its neighbour. */
static double time_of(const struct versions *versions, size_t index)
{
    return index == 0 ? versions->items[1].since_previous.before : versions->items[index].since_previous.after;
}

static void add_versions(struct page *page, const struct versions *versions)
{
    page_add(page, PAGE_TITLE, "NPU time of %zu versions", versions->count);
    page_table(page, "rrrrl", "Version\tTime us\tSince previous\tSince first\tResults");
    for (size_t i = 0; i < versions->count; i++) {
        const struct version *version = &versions->items[i];
        page_add(page, PAGE_ROW, "%zu\t%.2f\t%s\t%s\t%s%s", i + 1, 1e6 * time_of(versions, i),
                 i > 0 ? change_cell(page, version->since_previous) : "",
                 i > 0 ? change_cell(page, version->since_first) : "", version->name,
                 version->timing.report->synthetic ? " (synthetic)" : "")
            ->bar = time_of(versions, i);
    }
    page_offer_versions(page, versions->count, versions->baseline);
}

static void fill_page(struct page *page, const struct versions *versions, size_t top)
{
    const struct aie_comparison *last = &versions->last;
    if (versions->count > 2)
        add_versions(page, versions);
    page_add(page, PAGE_TITLE, "NPU time");
    page_add(page, PAGE_TEXT, "Before: %s", versions->items[versions->baseline].name);
    page_add(page, PAGE_TEXT, "After: %s", versions->items[versions->count - 1].name);
    add_verdict(page, last->whole);
    const char *notes[MAX_NOTES];
    for (size_t i = 0, count = list_notes(page, versions, notes); i < count; i++)
        page_add(page, PAGE_TEXT, "%s", notes[i]);
    page_add(page, PAGE_TEXT, "%s", aie_assumptions_of(page, either_of(last->programs.items)));
    for (size_t i = 0; i < last->programs.count; i++)
        add_program(page, &last->programs.items[i], last->programs.count == 1, top);
}

static void write_change(struct json_writer *json, struct aie_change change)
{
    jw_string(json, "verdict", aie_change_verdict(change));
    jw_double(json, "time_change_percent", change_percent(change));
    jw_double(json, "time_noise_percent", percent_of(change, change.noise));
    jw_double(json, "time_before_us", 1e6 * change.before);
    jw_double(json, "time_after_us", 1e6 * change.after);
}

static void write_program(struct json_writer *json, const struct aie_program_change *program)
{
    jw_object(json, NULL);
    jw_string(json, "kernel", either_of(program)->kernel);
    aie_write_assumptions(json, either_of(program));
    write_change(json, program->time);
    jw_u64(json, "runs_before", program->runs_before);
    jw_u64(json, "runs_after", program->runs_after);
    jw_array(json, "layers");
    for (size_t i = 0; i < program->layers.count; i++) {
        const struct aie_layer_change *layer = &program->layers.items[i];
        jw_object(json, NULL);
        jw_string(json, "name", (layer->after ? layer->after : layer->before)->name);
        write_change(json, layer->time);
        jw_string(json, "bound_by_before", layer->before ? tks_aie_verdict_name(layer->before->verdict) : NULL);
        jw_string(json, "bound_by_after", layer->after ? tks_aie_verdict_name(layer->after->verdict) : NULL);
        jw_end_object(json);
    }
    jw_end_array(json);
    jw_end_object(json);
}

/* `change` is NULL for the first version. */
static void write_since(struct json_writer *json, const char *key, const struct aie_change *change)
{
    if (!change) {
        jw_string(json, key, NULL);
        return;
    }
    jw_object(json, key);
    write_change(json, *change);
    jw_end_object(json);
}

static void write_versions(struct json_writer *json, const struct versions *versions)
{
    jw_array(json, "versions");
    for (size_t i = 0; i < versions->count; i++) {
        const struct version *version = &versions->items[i];
        jw_object(json, NULL);
        jw_u64(json, "version", i + 1);
        jw_string(json, "path", version->name);
        jw_bool(json, "synthetic", version->timing.report->synthetic);
        jw_double(json, "time_us", 1e6 * time_of(versions, i));
        write_since(json, "since_previous", i > 0 ? &version->since_previous : NULL);
        write_since(json, "since_first", i > 0 ? &version->since_first : NULL);
        jw_end_object(json);
    }
    jw_end_array(json);
}

/* False when memory runs out. */
static bool write_json(struct out *out, const struct versions *versions)
{
    struct json_writer json = {.out = out, .indented_levels = 4};
    struct page texts = {0};
    const char *notes[MAX_NOTES];
    jw_object(&json, NULL);
    jw_string(&json, "kind", "NPU results");
    write_change(&json, versions->last.whole);
    jw_strings(&json, "notes", notes, list_notes(&texts, versions, notes));
    write_versions(&json, versions);
    jw_array(&json, "programs");
    for (size_t i = 0; i < versions->last.programs.count; i++)
        write_program(&json, &versions->last.programs.items[i]);
    jw_end_array(&json);
    jw_end_object(&json);
    out_char(out, '\n');
    bool ok = !texts.failed;
    page_free(&texts);
    return ok;
}

/* Leaves the comparison in `versions->last`. */
static bool compare(struct versions *versions, size_t before, size_t after, struct aie_change *whole, double *slowdown,
                    tks_error *error)
{
    aie_comparison_free(&versions->last);
    versions->baseline = before;
    if (!aie_compare(&versions->items[before].timing, &versions->items[after].timing, &versions->last, error))
        return false;
    *whole = versions->last.whole;
    *slowdown = MAX(*slowdown, versions->last.slowdown);
    return true;
}

static bool read_versions(struct versions *versions, tks_trace *const *traces, double *slowdown, tks_error *error)
{
    for (size_t i = 0; i < versions->count; i++) {
        struct version *version = &versions->items[i];
        struct aie_reader *reader = npu_results_of(traces[i]);
        version->name = reader->name;
        if (!aie_timing_read(&version->timing, reader, NULL, NULL, error))
            return false;
        if (i == 0)
            continue;
        if (!compare(versions, 0, i, &version->since_first, slowdown, error))
            return false;
        if (!compare(versions, i - 1, i, &version->since_previous, slowdown, error))
            return false;
    }
    return true;
}

static bool give(const struct versions *versions, const struct report_request *request, struct report_sink *sink,
                 tks_error *error)
{
    if (request->format == REPORT_JSON)
        return write_json(sink->out, versions) || fail_memory(error);
    struct page page = {0};
    fill_page(&page, versions, request->top ? request->top : DEFAULT_ROWS);
    return report_give_page(sink, &page, error);
}

static void free_versions(struct versions *versions)
{
    for (size_t i = 0; i < versions->count; i++)
        aie_timing_free(&versions->items[i].timing);
    aie_comparison_free(&versions->last);
    free(versions->items);
}

/* Neighbours have been compared, but a version between them may share no program with the last one. */
static bool fill_page_against(struct page *page, struct versions *versions, size_t baseline, tks_error *error)
{
    struct aie_change whole;
    double slowdown = 0;
    tks_error failure = {0};
    if (compare(versions, baseline, versions->count - 1, &whole, &slowdown, &failure)) {
        fill_page(page, versions, SIZE_MAX);
        return true;
    }
    if (failure.status == TKS_ERROR_MEMORY)
        return fail_memory(error);
    add_versions(page, versions);
    page_add(page, PAGE_TEXT, "These two cannot be compared: %s", failure.message);
    return true;
}

bool aie_page_versions(struct version_pages *pages, tks_trace *const *traces, size_t count, tks_error *error)
{
    struct versions versions = {.items = calloc(count, sizeof *versions.items), .count = count};
    if (!versions.items)
        return fail_memory(error);
    double slowdown = 0;
    bool ok = read_versions(&versions, traces, &slowdown, error);
    for (size_t i = 0; ok && i + 1 < count; i++)
        ok = fill_page_against(&pages->items[i], &versions, i, error);
    free_versions(&versions);
    return ok;
}

bool aie_report_versions(tks_trace *const *traces, size_t count, const struct report_request *request,
                         struct report_sink *sink, double *slowdown, tks_error *error)
{
    if (count < 2)
        return fail(error, TKS_ERROR_ARGUMENT, "a comparison needs two sets of results");
    struct versions versions = {.items = calloc(count, sizeof *versions.items), .count = count};
    if (!versions.items)
        return fail_memory(error);
    bool ok = read_versions(&versions, traces, slowdown, error) && give(&versions, request, sink, error);
    for (size_t i = 0; ok && i < count; i++)
        ok = aie_require_all_usable(versions.items[i].timing.report, error);
    free_versions(&versions);
    return ok;
}
