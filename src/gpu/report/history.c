/* One kernel through several versions, for people and as JSON. */
#include "gpu/report/diff_tables.h"

#include <math.h>

static const struct gpu_explanation *newest_of(const struct gpu_history *history)
{
    return history->versions[history->count - 1].explanation;
}

/* NaN without a main loop. */
static double iteration_cycles(const struct gpu_explanation *explanation)
{
    return explanation->main_loop != GPU_NONE ? gpu_main_bound(explanation)->cycles : NAN;
}

/* NULL if none stands out. */
static const struct gpu_finding *first_finding(const struct gpu_explanation *explanation)
{
    const struct gpu_finding *first = explanation->findings.items;
    return explanation->findings.count > 0 && first->severity > SEVERITY_LOW ? first : NULL;
}

static const char *change_cell(struct page *page, const struct gpu_diff *diff)
{
    if (!gpu_was_compared(diff))
        return "";
    if (diff->why_not)
        return "not compared";
    return page_format(page, "%s%%%s %-6s", page_change(page, diff->time.change),
                       diff->time.measure == MEASURE_THROUGHPUT ? "*" : "", gpu_verdicts[gpu_diff_verdict(diff)].key);
}

/* To the findings of the newest version. Of an older one, to the instruction of its first, or else to its main loop. */
static void lead_to_version(struct page *page, struct page_block *block, const struct gpu_history *history,
                            size_t number)
{
    const struct gpu_explanation *explanation = history->versions[number - 1].explanation;
    const struct gpu_finding *finding = first_finding(explanation);
    uint32_t row = GPU_NONE;
    if (finding && finding->evidence_count > 0)
        row = finding->evidence->row;
    else if (explanation->main_loop != GPU_NONE)
        row = explanation->loops.items[explanation->main_loop].header;
    if (number < history->count)
        page_lead_to_baseline(page, block, row, number);
    else
        block->section = "findings";
}

static void add_version(struct page *page, const struct gpu_history *history, size_t number)
{
    const struct gpu_version *version = &history->versions[number - 1];
    const struct gpu_explanation *explanation = version->explanation;
    if (!explanation || explanation->why_empty) {
        page_add(page, PAGE_ROW, "%zu\t\t\t\t\t\t%s", number,
                 explanation ? "no wave was traced" : "it lacks this kernel");
        return;
    }
    const struct gpu_bound *bound = gpu_main_bound(explanation);
    const struct gpu_finding *finding = first_finding(explanation);
    int64_t elapsed = gpu_elapsed_cycles(explanation);
    double iteration = iteration_cycles(explanation);
    struct page_block *row = page_add(
        page, PAGE_ROW, "%zu\t%s\t%s\t%s\t%s\t%s\t%s", number, elapsed > 0 ? page_number(page, elapsed) : "not known",
        change_cell(page, &version->since_previous), change_cell(page, &version->since_first),
        isnan(iteration) ? "" : page_number(page, llround(iteration)),
        bound->is_known ? gpu_units[bound->by].key : "not known", finding ? finding->key : "");
    row->bar = (double)elapsed;
    lead_to_version(page, row, history, number);
    if (gpu_was_compared(&version->since_previous) && !version->since_previous.why_not)
        row->tone = gpu_verdicts[gpu_diff_verdict(&version->since_previous)].label;
}

static bool is_by_throughput(const struct gpu_diff *diff)
{
    return gpu_was_compared(diff) && !diff->why_not && diff->time.measure == MEASURE_THROUGHPUT;
}

static void add_remarks(struct page *page, const struct gpu_history *history)
{
    bool has_throughput = false;
    for (size_t i = 0; i < history->count; i++) {
        const struct gpu_version *version = &history->versions[i];
        const struct gpu_diff *diff = &version->since_previous;
        has_throughput |= is_by_throughput(diff) || is_by_throughput(&version->since_first);
        if (diff->why_not)
            page_add(page, PAGE_TEXT, "Version %zu: %s", i + 1, diff->why_not);
        for (size_t k = 0; k < diff->notes.count; k++)
            page_add(page, PAGE_TEXT, "Version %zu: %s", i + 1, diff->notes.items[k]);
    }
    if (has_throughput)
        page_add(page, PAGE_TEXT, "A change with * is that of the throughput of the traced SIMDs.");
    if (history->is_guessed)
        page_add(page, PAGE_TEXT, "That all versions ran on the same GPU is a guess.");
}

void page_history(struct page *page, const struct gpu_history *history)
{
    page_add(page, PAGE_TITLE, "%s", page_dispatch(page, &newest_of(history)->summary));
    for (size_t i = 0; i < history->count; i++)
        if (history->versions[i].explanation)
            page_add(page, PAGE_TEXT, "Version %zu: %s", i + 1, page_origin(page, history->versions[i].explanation));
    page_table(page, "rrrrrll", "Version\tCycles\tSince previous\tSince first\tIteration\tBound by\tFirst finding");
    for (size_t i = 0; i < history->count; i++)
        add_version(page, history, i + 1);
    page_add(page, PAGE_TEXT,
             "Cycles are those of the whole dispatch, and Iteration those of one pass of the main loop.");
    add_remarks(page, history);
}

void page_brief_history(struct page *page, const struct gpu_history *history)
{
    page_add(page, PAGE_TITLE, "%s", page_dispatch(page, &newest_of(history)->summary));
    const char *list = "";
    for (size_t i = 0; i < history->count; i++) {
        const struct gpu_diff *diff = &history->versions[i].since_previous;
        if (!gpu_was_compared(diff))
            continue;
        const char *change = diff->why_not ? "not compared"
                                           : page_format(page, "%s%% %s", page_change(page, diff->time.change),
                                                         gpu_verdicts[gpu_diff_verdict(diff)].key);
        list = page_format(page, "%s%sversion %zu %s", list, list[0] ? ", " : "", i + 1, change);
    }
    page_add(page, PAGE_TEXT, "Each against the one before: %s.", list);
}

static void write_change(struct json_writer *json, const char *key, const struct gpu_diff *diff)
{
    if (!gpu_was_compared(diff)) {
        jw_string(json, key, NULL);
        return;
    }
    jw_object(json, key);
    jw_string(json, "why_not", diff->why_not);
    if (!diff->why_not) {
        write_time_json(json, diff);
        jw_double(json, "change_percent", diff->change);
    }
    jw_end_object(json);
}

static void write_version(struct json_writer *json, const struct gpu_version *version)
{
    const struct gpu_explanation *explanation = version->explanation;
    const struct gpu_bound *bound = gpu_main_bound(explanation);
    const struct gpu_finding *finding = first_finding(explanation);
    int64_t elapsed = gpu_elapsed_cycles(explanation);
    write_head_json(json, explanation);
    jw_known(json, "elapsed_cycles", elapsed > 0 ? elapsed : -1);
    jw_double(json, "cycles_per_iteration", iteration_cycles(explanation));
    jw_string(json, "bound_by", bound->is_known ? gpu_units[bound->by].key : NULL);
    jw_string(json, "first_finding", finding ? finding->key : NULL);
    write_change(json, "since_previous", &version->since_previous);
    write_change(json, "since_first", &version->since_first);
}

void write_history_json(struct json_writer *json, const struct gpu_history *history)
{
    jw_string(json, "kernel", gpu_kernel_of(newest_of(history)));
    jw_bool(json, "pairing_guessed", history->is_guessed);
    jw_array(json, "versions");
    for (size_t i = 0; i < history->count; i++) {
        if (!history->versions[i].explanation)
            continue;
        jw_object(json, NULL);
        jw_u64(json, "version", i + 1);
        write_version(json, &history->versions[i]);
        jw_end_object(json);
    }
    jw_end_array(json);
}
