/* Own and total weight by function, source line, image or thread. */
#include "apple/analysis/profile/ranking.h"
#include "apple/report/profile/reports.h"

#include <strings.h>

enum { DEFAULT_ROWS = 20, BY_THREAD = BY_IMAGE + 1 };

static const char *const grouping_names[] = {"function", "line", "image", "thread"};

struct stats {
    const struct activity *activity;
    unsigned grouping;
    struct ranking ranking;
    const struct profile_thread **threads; /* the heaviest first */
    size_t row_count, shown;
};

static const struct kdebug_thread *thread_at(const struct stats *stats, size_t row)
{
    return stats->threads[row]->thread;
}

static void write_json_row(struct json_writer *json, const struct stats *stats, size_t index)
{
    if (stats->grouping == BY_THREAD) {
        write_thread_members(json, thread_at(stats, index));
        write_process_members(json, profile_process_of(stats->threads[index]));
        jw_u64(json, "own", stats->threads[index]->weight);
        jw_u64(json, "total", stats->threads[index]->weight);
        return;
    }
    const struct ranked_row *row = stats->ranking.rows.items[index];
    const struct apple_frame *frame = row->frame;
    if (stats->grouping == BY_LINE) {
        jw_string(json, "file", frame ? frame->file : NULL);
        jw_known(json, "line", frame && frame->file ? (int64_t)frame->line : -1);
    }
    if (stats->grouping == BY_IMAGE)
        jw_string(json, "image", frame && frame->function->image[0] ? frame->function->image : NULL);
    else
        write_function_members(json, frame);
    jw_u64(json, "own", row->own);
    jw_u64(json, "total", row->total);
}

static void write_json(struct out *out, const struct stats *stats)
{
    struct json_writer json = {.out = out, .indented_levels = 2};
    jw_object(&json, NULL);
    write_activity_head(&json, stats->activity);
    jw_string(&json, "by", grouping_names[stats->grouping]);
    jw_array(&json, "rows");
    for (size_t i = 0; i < stats->shown; i++) {
        jw_object(&json, NULL);
        write_json_row(&json, stats, i);
        jw_end_object(&json);
    }
    jw_end_array(&json);
    jw_end_object(&json);
    out_char(out, '\n');
}

/* Takes NULL. */
static void out_cell(struct out *out, const char *text)
{
    if (text && text[0])
        out_csv_text(out, text);
    out_char(out, ',');
}

static void out_number_if(struct out *out, bool is_known, uint64_t number)
{
    if (is_known)
        out_u64(out, number);
    out_char(out, ',');
}

static void write_csv_thread(struct out *out, const struct profile_thread *sampled)
{
    const struct kdebug_process *process = profile_process_of(sampled);
    out_number_if(out, sampled->thread, sampled->thread ? sampled->thread->tid : 0);
    out_cell(out, sampled->thread ? sampled->thread->name : NULL);
    out_number_if(out, process, (uint32_t)kdebug_pid(process));
    out_cell(out, process ? process->name : NULL);
    out_number_if(out, true, sampled->weight);
    out_number_if(out, true, sampled->weight);
}

static void write_csv_row(struct out *out, unsigned grouping, const struct ranked_row *row)
{
    const struct apple_frame *frame = row->frame;
    if (grouping == BY_LINE) {
        out_cell(out, frame ? frame->file : NULL);
        out_number_if(out, frame && frame->file, frame ? frame->line : 0);
    }
    if (grouping != BY_IMAGE)
        out_cell(out, frame ? frame->function->name : NULL);
    out_cell(out, frame ? frame->function->image : NULL);
    out_number_if(out, true, row->own);
    out_number_if(out, true, row->total);
}

static void write_csv(struct out *out, const struct stats *stats)
{
    static const char *const headings[] = {"function,image", "file,line,function,image", "image",
                                           "tid,thread,pid,process"};
    out_format(out, "%s,own,total,unit\n", headings[stats->grouping]);
    for (size_t i = 0; i < stats->shown; i++) {
        if (stats->grouping == BY_THREAD)
            write_csv_thread(out, stats->threads[i]);
        else
            write_csv_row(out, stats->grouping, stats->ranking.rows.items[i]);
        out_format(out, "%s\n", profile_unit_name(stats->activity->profile.unit));
    }
}

static const char *weight_and_share(struct page *page, const struct apple_profile *profile, uint64_t weight)
{
    return page_format(page, "%s\t%s", page_weight(page, profile->unit, weight),
                       page_share(page, weight, profile->weight));
}

static void add_row(struct page *page, const struct stats *stats, size_t index)
{
    const struct apple_profile *profile = &stats->activity->profile;
    if (stats->grouping == BY_THREAD) {
        const struct profile_thread *sampled = stats->threads[index];
        page_add(page, PAGE_ROW, "%s\t%s", weight_and_share(page, profile, sampled->weight),
                 sampled->thread ? page_thread(page, sampled->thread) : process_label(sampled->process));
        return;
    }
    const struct ranked_row *row = stats->ranking.rows.items[index];
    const char *image = row->frame ? row->frame->function->image : "";
    const char *place = stats->grouping == BY_LINE ? page_line(page, row->frame) : image;
    if (stats->grouping == BY_IMAGE && !image[0])
        place = row->frame ? "(unknown image)" : "(no stack)";
    page_add(page, PAGE_ROW, "%s\t%s\t%s\t%s", weight_and_share(page, profile, row->own),
             weight_and_share(page, profile, row->total), place,
             stats->grouping == BY_IMAGE ? "" : page_function(page, row->frame));
}

static void note_missing_lines(struct page *page, const struct stats *stats)
{
    uint64_t weight = 0;
    for (size_t i = 0; i < stats->ranking.rows.count; i++) {
        const struct ranked_row *row = stats->ranking.rows.items[i];
        weight += row->frame && row->frame->file ? 0 : row->own;
    }
    if (weight > 0)
        page_add(page, PAGE_TEXT,
                 "%s of it has no source line, and is listed by function. Lines need a build with debug information.",
                 page_share(page, weight, stats->activity->profile.weight));
}

static void add_page(struct page *page, const struct stats *stats)
{
    const struct apple_profile *profile = &stats->activity->profile;
    page_add(page, PAGE_TITLE, "%s", page_title_of(page, stats->activity));
    if (profile->samples.count == 0) {
        page_add(page, PAGE_TEXT, "%s", why_no_samples(stats->activity));
        return;
    }
    const char *waiting = "";
    if (profile->waiting_weight > 0)
        waiting = page_format(page, " %s of that is of threads that were waiting.",
                              page_share(page, profile->waiting_weight, profile->weight));
    page_add(page, PAGE_TEXT, "The profile has %s.%s", page_weight(page, profile->unit, profile->weight), waiting);
    page_profile_caveats(page, stats->activity);
    if (stats->grouping == BY_LINE)
        note_missing_lines(page, stats);
    if (stats->grouping == BY_THREAD)
        page_table(page, "rrl", "Own\tShare\tThread");
    else
        page_table(page, "rrrrll",
                   stats->grouping == BY_LINE ? "Own\tShare\tTotal\tShare\tLine\tFunction"
                                              : "Own\tShare\tTotal\tShare\tImage\tFunction");
    for (size_t i = 0; i < stats->shown; i++)
        add_row(page, stats, i);
    page_rest(page, stats->shown, stats->row_count);
}

static int heavier_thread_first(const void *left, const void *right)
{
    const struct profile_thread *a = *(const void *const *)left, *b = *(const void *const *)right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->place, b->place);
}

static bool add_up(struct stats *stats, struct arena *arena)
{
    const struct apple_profile *profile = &stats->activity->profile;
    if (stats->grouping == BY_THREAD) {
        stats->row_count = profile->threads.count;
        stats->threads =
            (const struct profile_thread **)id_map_sorted(&profile->threads_by_owner, arena, heavier_thread_first);
        return stats->threads != NULL;
    }
    struct weighed_stacks weighed;
    bool ok =
        profile_weigh(profile, WHOLE_PROFILE, &weighed) && profile_rank(&weighed, stats->grouping, &stats->ranking);
    weighed_stacks_free(&weighed);
    stats->row_count = stats->ranking.rows.count;
    return ok;
}

static bool give(struct stats *stats, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    size_t top = request->top ? request->top : request->format == REPORT_PAGES ? DEFAULT_ROWS : SIZE_MAX;
    stats->shown = MIN(stats->row_count, top);
    if (request->format == REPORT_PAGES) {
        struct page page = {0};
        add_page(&page, stats);
        return report_give_page(sink, &page, error);
    }
    (request->format == REPORT_JSON ? write_json : write_csv)(sink->out, stats);
    if (request->format == REPORT_CSV && stats->activity->is_synthetic)
        report_note(sink, "this trace is synthetic");
    if (stats->row_count == 0)
        report_note(sink, why_no_samples(stats->activity));
    return true;
}

bool profile_stats(tks_trace *trace, const struct report_request *request, struct report_sink *sink, tks_error *error)
{
    struct stats stats = {0};
    while (request->by && stats.grouping < COUNT_OF(grouping_names) &&
           strcasecmp(request->by, grouping_names[stats.grouping]) != 0)
        stats.grouping++;
    if (stats.grouping == COUNT_OF(grouping_names))
        return fail(error, TKS_ERROR_ARGUMENT,
                    "an Apple trace is added up by function, line, image or thread, not by %s", request->by);
    struct activity *activity = activity_read(trace->state, 0, ONLY_THE_PROFILE, error);
    if (!activity)
        return false;
    stats.activity = activity;
    bool ok = add_up(&stats, &activity->arena) ? give(&stats, request, sink, error) : fail_memory(error);
    ranking_free(&stats.ranking);
    activity_free(activity);
    return ok;
}
