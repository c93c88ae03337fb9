#include "query/report_analyses.h"

#include "api/reports.h"
#include "base/text.h"
#include "family/reply.h"

/* A page is gone once a report has given it, so each section is kept as the JSON of its blocks. */
struct section {
    struct out blocks;
    struct json_writer json;
    struct report_sink sink;
};

struct kept_reports {
    struct section findings, diff;
    tks_error no_diff;
};

static bool keep_page(void *user, const struct page *page)
{
    struct section *section = user;
    write_page_blocks(&section->json, page, NULL, NULL);
    return !section->blocks.failed;
}

static void begin_section(struct section *section)
{
    section->json.out = &section->blocks;
    section->json.is_for_people = true;
    section->sink = (struct report_sink){.take_page = keep_page, .user = section};
}

static void keep_text(struct section *section, const char *start, const char *end)
{
    struct page page = {0};
    page_add(&page, PAGE_TEXT, "%s%s", start, end);
    if (!report_give_page(&section->sink, &page, NULL))
        section->blocks.failed = true;
}

static bool report_on_versions(struct section *section, tks_trace *trace, const struct analysis_wish *wish,
                               tks_error *error)
{
    ARRAY(tks_trace *) traces = {0};
    const struct report_request request = {0};
    double slowdown;
    bool ok = ARRAY_APPEND(&traces, (const void *)wish->baselines, wish->baseline_count) && ARRAY_PUSH(&traces, trace);
    if (ok)
        ok = report_comparison(traces.items, traces.count, &request, &section->sink, &slowdown, error);
    else
        fail_memory(error);
    free((void *)traces.items);
    return ok;
}

static void refuse(struct kept_reports *kept, const tks_error *reason)
{
    /* A report may fail after it has given its pages, and the baselines were then used. */
    if (kept->diff.blocks.text.count == 0)
        kept->no_diff = *reason;
    keep_text(&kept->diff, BASELINE_UNUSABLE, reason->message);
}

static void compare(struct kept_reports *kept, tks_trace *trace, const struct analysis_wish *wish)
{
    tks_error failure = {0};
    if (!trace->family->reports->diff) {
        fail(&kept->no_diff, TKS_ERROR_ARGUMENT, "%s cannot be compared.", trace->family->title);
        keep_text(&kept->diff, kept->no_diff.message, "");
    } else if (wish->baseline_failure) {
        refuse(kept, wish->baseline_failure);
    } else if (wish->baseline_count == 0) {
        keep_text(&kept->diff, BASELINE_MISSING, "");
    } else if (!report_on_versions(&kept->diff, trace, wish, &failure)) {
        refuse(kept, &failure);
    }
}

static void free_reports(void *analysis)
{
    struct kept_reports *kept = analysis;
    out_free(&kept->findings.blocks);
    out_free(&kept->diff.blocks);
    free(kept);
}

static void *run_reports(tks_trace *trace, struct model *model, const struct analysis_wish *wish)
{
    struct kept_reports *kept = calloc(1, sizeof *kept);
    if (!kept) {
        model->out_of_memory = true;
        return NULL;
    }
    begin_section(&kept->findings);
    begin_section(&kept->diff);
    const struct report_request request = {0};
    tks_error failure = {0};
    if (!report_explanation(trace, &request, &kept->findings.sink, &failure))
        keep_text(&kept->findings, failure.message, "");
    compare(kept, trace, wish);
    if (kept->findings.blocks.failed || kept->diff.blocks.failed)
        model->out_of_memory = true;
    if (!model->out_of_memory && !model->cancelled)
        return kept;
    free_reports(kept);
    return NULL;
}

static bool write_section(struct request *request)
{
    const struct kept_reports *kept = request->analysis;
    bool wants_diff = text_equal(request_text(request, "section"), "diff");
    const struct section *section = wants_diff ? &kept->diff : &kept->findings;
    jw_array(&request->json, "blocks");
    out_bytes(request->json.out, section->blocks.text.items, section->blocks.text.count);
    jw_end_array(&request->json);
    return true;
}

static const char *why_no_diff(const void *analysis)
{
    const struct kept_reports *kept = analysis;
    return kept->no_diff.status ? kept->no_diff.message : NULL;
}

static const struct report_section sections[] = {{"findings", "Findings"}, {"diff", "Diff"}, {0}};

const struct family_analyses report_analyses = {sections, run_reports, free_reports, write_section, why_no_diff};
