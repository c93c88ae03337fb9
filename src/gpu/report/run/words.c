#include "gpu/report/run/words.h"

#include "base/text.h"
#include "gpu/read/trace.h"
#include "text/layout.h"

#include <inttypes.h>

enum { KERNEL_WIDTH = 60, KERNEL_WIDTH_IN_VIEWER = 200, MAX_CELL_WIDTH = 45 };

/* Frees `text`. */
static const char *keep(struct page *page, struct out *text)
{
    const char *written = out_string(text);
    page->failed |= !written;
    const char *kept = page_format(page, "%s", or_empty(written));
    out_free(text);
    return kept;
}

/* The kernels of a C++ library all start alike, so the return type and the namespaces go before the end is cut. */
static void write_unqualified(struct out *out, const char *name)
{
    static const char letters[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_";
    static const char anonymous[] = "(anonymous namespace)";
    const char *at = text_starts(name, "void ") ? name + strlen("void ") : name;
    while (*at) {
        size_t word = text_starts(at, anonymous) ? strlen(anonymous) : strspn(at, letters);
        if (word > 0 && text_starts(at + word, "::")) {
            at += word + strlen("::");
            continue;
        }
        out_bytes(out, at, MAX(word, 1));
        at += MAX(word, 1);
    }
}

const char *page_kernel_name(struct page *page, const char *name)
{
    struct out shorter = {0}, text = {0};
    size_t width = page->is_for_viewer ? KERNEL_WIDTH_IN_VIEWER : KERNEL_WIDTH;
    if (text_character_count(name) > width) {
        write_unqualified(&shorter, name);
        name = keep(page, &shorter);
    }
    out_clipped(&text, name[0] ? name : "no kernel seen", width);
    return keep(page, &text);
}

const char *page_dispatch_on_rank(struct page *page, const tks_gpu_dispatch *dispatch)
{
    return page_format(page, "dispatch %" PRIu64 "%s%s", dispatch->number, dispatch->rank_name[0] ? " on " : "",
                       dispatch->rank_name);
}

/* People paste these flags into a shell, and a file's name may hold anything. */
static const char *shell_word(struct page *page, const char *word)
{
    static const char plain[] = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+./";
    bool is_plain = word[0] && word[strspn(word, plain)] == '\0';
    if (is_plain)
        return word;
    struct out text = {0};
    out_char(&text, '\'');
    for (const char *at = word; *at; at++) {
        if (*at == '\'')
            out_text(&text, "'\\'");
        out_char(&text, *at);
    }
    out_char(&text, '\'');
    return keep(page, &text);
}

const char *page_pick(struct page *page, const tks_trace *trace, const tks_gpu_dispatch *dispatch,
                      const struct report_request *request)
{
    const char *dashes = request->is_for_tools ? "" : "--", *comma = request->is_for_tools ? "," : "";
    const char *pick = page_format(page, "%sdispatch %" PRIu64, dashes, dispatch->number);
    if (!dispatch->rank_name[0])
        return pick;
    pick = page_format(page, "%sagent %" PRIu64 "%s %s", dashes, dispatch->agent, comma, pick);
    struct out printable = {0};
    out_printable(&printable, gpu_reader(trace)->ranks.items[dispatch->rank].full_process);
    const char *process = keep(page, &printable);
    if (request->is_for_tools)
        return page_format(page, "process \"%s\", %s", process, pick);
    return page_format(page, "--process %s %s", shell_word(page, process), pick);
}

const char *page_outlier_cell(struct page *page, double percent, const tks_gpu_dispatch *dispatch, bool is_rank)
{
    const char *who = is_rank ? dispatch->rank_name : page_dispatch_on_rank(page, dispatch);
    /* A table would cut off the end, and the agent tells the most. */
    if (text_character_count(who) > MAX_CELL_WIDTH && dispatch->agent != 0) {
        who = page_format(page, "agent %" PRIu64, dispatch->agent);
        if (!is_rank)
            who = page_format(page, "dispatch %" PRIu64 " on %s", dispatch->number, who);
    }
    return page_format(page, "%+.0f%% %s", percent, who);
}

/* Whether the list has no outlier of this one's rank that goes before it. */
static bool leads_its_rank(const gpu_outlier_list *list, size_t index)
{
    const struct gpu_outlier *own = &list->items[index];
    for (size_t i = 0; i < list->count && own->kernel != GPU_NONE; i++)
        if (list->items[i].rank == own->rank && (i < index || list->items[i].kernel == GPU_NONE))
            return false;
    return true;
}

size_t list_slow_ranks(const struct gpu_outliers *outliers, const struct gpu_outlier *named[RUN_MAX_NAMED])
{
    size_t count = 0;
    for (size_t i = 0; i < outliers->ranks.count; i++) {
        if (!leads_its_rank(&outliers->ranks, i))
            continue;
        if (count < RUN_MAX_NAMED)
            named[count] = &outliers->ranks.items[i];
        count++;
    }
    return count;
}
