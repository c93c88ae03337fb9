#include "gpu/view/tools/code.h"

#include "base/text.h"
#include "gpu/read/trace.h"
#include "gpu/report/report.h"
#include "gpu/view/source.h"
#include "gpu/view/tools/explanation.h"

#include <inttypes.h>

enum { DEFAULT_INSTRUCTIONS = 60, DEFAULT_LINES = 40, MAX_COUNT = 400, LEAD_IN = 20, MAX_LINE_BYTES = 200 };

static uint32_t before_most_exposed(const struct gpu_explanation *explanation)
{
    uint32_t most = 0;
    for (uint32_t row = 1; row < explanation->rows.count; row++)
        most = row_total(&explanation->rows.items[row]).exposed > row_total(&explanation->rows.items[most]).exposed
                   ? row
                   : most;
    return most - MIN(most, LEAD_IN);
}

bool tool_listing(struct tool_call *call)
{
    const struct gpu_explanation *explanation = tool_explanation(call);
    uint32_t row = explanation ? before_most_exposed(explanation) : 0;
    if (!explanation || (tool_text(call, "address", NULL) && !tool_find_row(call, explanation, &row)))
        return false;
    struct page page = {0};
    size_t end = MIN(row + MIN(tool_number(call, "count", DEFAULT_INSTRUCTIONS), MAX_COUNT), explanation->rows.count);
    page_heading(&page, explanation);
    page_table(&page, "rrrrccl", "Hits\tCycles\tExposed\tPer hit\tAddress\tInstruction\tSource");
    for (; row < end; row++) {
        const struct gpu_row *listed = &explanation->rows.items[row];
        struct gpu_tally total = row_total(listed);
        page_add(&page, PAGE_ROW, "%" PRId64 "\t%" PRId64 "\t%" PRId64 "\t%.1f\t%s", listed->hits, total.cycles,
                 total.exposed, ratio(total.cycles, listed->hits), page_row_cells(&page, explanation, row));
    }
    if (end < explanation->rows.count && explanation->rows.items[end].instruction)
        page_add(&page, PAGE_TEXT, "The listing goes on at %s.", page_address(&page, explanation, (uint32_t)end));
    return tool_answer_with(call, &page);
}

static bool path_ends_with(const char *path, const char *end)
{
    size_t length = strlen(path), end_length = strlen(end);
    if (end_length == 0)
        return true;
    if (length < end_length || !text_equal(path + length - end_length, end))
        return false;
    /* Only whole components count. */
    return length == end_length || end[0] == '/' || path[length - end_length - 1] == '/';
}

/* Its most exposed line, or else call site. */
static const tks_source_frame *find_file(const struct gpu_explanation *explanation, const char *name)
{
    const gpu_groups *lists[] = {&explanation->lines, &explanation->call_sites};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            if (lists[list]->items[i].source->line > 0 && path_ends_with(lists[list]->items[i].source->file, name))
                return lists[list]->items[i].source;
    return NULL;
}

static const char *cost_cells(struct page *page, const struct gpu_explanation *explanation, const char *file,
                              size_t line)
{
    const gpu_groups *lists[] = {&explanation->lines, &explanation->call_sites};
    struct gpu_tally sum = {0};
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            if (lists[list]->items[i].source->file == file && lists[list]->items[i].source->line == (int64_t)line)
                sum = tally_sum(sum, lists[list]->items[i].total);
    return sum.cycles ? page_format(page, "%" PRId64 "\t%" PRId64, sum.cycles, sum.exposed) : "\t";
}

static void add_lines(struct page *page, const struct tool_call *call, const struct gpu_explanation *explanation,
                      const tks_source_frame *hottest, char *text)
{
    size_t count = MIN(tool_number(call, "count", DEFAULT_LINES), MAX_COUNT),
           middle = tool_number(call, "line", (size_t)hottest->line);
    size_t first = middle > count / 2 ? middle - count / 2 : 1, line = 1;
    page_table(page, "rrrc", "Cycles\tExposed\tLine\tText");
    for (size_t length; *text && line < first + count; line++, text += length + (text[length] == '\n')) {
        length = strcspn(text, "\n");
        size_t shown = MIN(length - (length > 0 && text[length - 1] == '\r'), MAX_LINE_BYTES);
        text_clean(text, shown);
        if (line >= first)
            page_add(page, PAGE_ROW, "%s\t%zu\t%.*s", cost_cells(page, explanation, hottest->file, line), line,
                     (int)shown, text);
    }
    if (line <= first)
        page_add(page, PAGE_TEXT, "The file has only %zu lines.", line - 1);
}

bool tool_source(struct tool_call *call)
{
    const struct tool_trace *open = call->open;
    const struct gpu_explanation *explanation = tool_explanation(call);
    if (!explanation)
        return false;
    const tks_source_frame *hottest = find_file(explanation, tool_text(call, "file", ""));
    if (!hottest)
        return fail(call->error, TKS_ERROR_ARGUMENT,
                    explanation->lines.count ? "no executed instruction comes from such a file"
                                             : "the code has no source lines; compile it with -g");
    const char *saved = gpu_reader(open->trace)->inventory.captures.items[open->view].decoded_folder;
    struct page page = {0};
    struct source_file file = read_source(&page.arena, &open->source_roots, saved, hottest->file, call->error);
    page.failed |= page.arena.failed;
    if (file.text) {
        page_add(&page, PAGE_TITLE, "%s (%s)", hottest->file, file.origin);
        if (explanation->summary.dispatch->rank_name[0])
            page_add(&page, PAGE_CODE, "%s", page_dispatch(&page, &explanation->summary));
        page_add(&page, PAGE_TEXT,
                 "A line's cycles include those of the code that is inlined there from the kernel's top level.");
        add_lines(&page, call, explanation, hottest, file.text);
    }
    bool ok = tool_answer_with(call, &page) && file.text;
    free(file.text);
    return ok;
}
