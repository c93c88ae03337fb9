/* What a report on a dispatch starts with: its name, its size and its verdict. */
#include "gpu/report/report.h"

const char *gpu_caveat(const struct gpu_explanation *explanation)
{
    if (explanation->summary.placed_records >= explanation->summary.records)
        return NULL;
    return "Among records without an instruction, matrix instructions count as vector ones and hide too little, so "
           "the exposed shares are off. Their waits and barriers cannot be told apart, and their loops are not found.";
}

void page_size(struct page *page, const struct gpu_explanation *explanation)
{
    const tks_gpu_summary *summary = &explanation->summary;
    page_add(page, PAGE_TEXT, "%s, %s, %s, %s cycles of wave time%s",
             summary->chip[0] ? summary->chip
                              : page_format(page, "%s family", summary->family[0] ? summary->family : "unknown"),
             page_count(page, explanation->waves.count, "traced wave", "traced waves"),
             page_count(page, summary->records, "instruction", "instructions"),
             page_number(page, explanation->total.cycles),
             summary->load_address_guessed ? "; the load address is a guess" : "");
    if (explanation->silent_waves)
        page_add(page, PAGE_TEXT, "Left out: %s more wave%s of %s cycles, whose instructions were not traced.",
                 page_number(page, explanation->silent_waves), explanation->silent_waves == 1 ? "" : "s",
                 page_number(page, explanation->silent_cycles));
    if (gpu_caveat(explanation)) {
        double share = ratio((int64_t)(summary->records - summary->placed_records), (int64_t)summary->records);
        page_add(page, PAGE_TEXT, "The instructions of %s of the records are not known. %s %s",
                 page_percent(page, share), gpu_caveat(explanation), gpu_remedy_for_code(explanation));
    }
}

void page_heading(struct page *page, const struct gpu_explanation *explanation)
{
    page_add(page, PAGE_TITLE, "%s", page_dispatch(page, &explanation->summary));
    if (explanation->why_empty)
        page_add(page, PAGE_TEXT, "%s", explanation->why_empty);
    else
        page_size(page, explanation);
}

void page_verdict(struct page *page, const struct gpu_explanation *explanation, enum page_kind kind)
{
    bool has_loop = explanation->main_loop != GPU_NONE;
    struct page_block *verdict =
        page_add(page, kind, "The %s %s", has_loop ? "main loop" : "kernel", gpu_main_bound(explanation)->verdict);
    if (has_loop) {
        const struct gpu_loop *loop = &explanation->loops.items[explanation->main_loop];
        verdict->link = gpu_link_to(explanation, loop->header, loop->typical);
    }
}

void page_heading_and_verdict(struct page *page, const struct gpu_explanation *explanation)
{
    page_add(page, PAGE_TITLE, "%s", page_dispatch(page, &explanation->summary));
    page_verdict(page, explanation, PAGE_TEXT);
    page_size(page, explanation);
}
