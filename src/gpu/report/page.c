#include "gpu/report/page.h"

#include "base/text.h"
#include "gpu/code/chip.h"
#include "gpu/read/dispatch_title.h"
#include "os/folder.h"

#include <inttypes.h>

enum { INSTRUCTION_WIDTH = 48, INSTRUCTION_WIDTH_IN_VIEWER = 200 };

const char *page_source(struct page *page, const tks_source_frame *source)
{
    if (!source)
        return "";
    const char *file = path_name(source->file);
    return source->line > 0 ? page_format(page, "%.200s:%" PRId64, file, source->line)
                            : page_format(page, "%.200s%s", file, source->line == 0 ? " (no single line)" : "");
}

static const tks_gpu_instruction *instruction_of(const struct gpu_explanation *explanation, uint32_t row)
{
    return row != GPU_NONE ? explanation->rows.items[row].instruction : NULL;
}

const char *page_address(struct page *page, const struct gpu_explanation *explanation, uint32_t row)
{
    const tks_gpu_instruction *instruction = instruction_of(explanation, row);
    return !instruction ? ""
           : explanation->has_several_objects
               ? page_format(page, "%" PRIu64 ":0x%" PRIx64, instruction->function->code_object, instruction->address)
               : page_format(page, "0x%" PRIx64, instruction->address);
}

const char *page_instruction(struct page *page, const struct gpu_explanation *explanation, uint32_t row)
{
    const tks_gpu_instruction *instruction = instruction_of(explanation, row);
    return instruction       ? page_format(page, "%.200s", instruction->text)
           : row == GPU_NONE ? ""
                             : page_format(page, "%s (instruction not known)",
                                           tks_gpu_category_name(explanation->rows.items[row].category));
}

const char *page_row_source(struct page *page, const struct gpu_explanation *explanation, uint32_t row)
{
    const tks_gpu_instruction *instruction = instruction_of(explanation, row);
    return page_source(page, instruction ? instruction->source : NULL);
}

const char *page_row_cells(struct page *page, const struct gpu_explanation *explanation, uint32_t row)
{
    return page_format(page, "%s\t%s\t%s", page_address(page, explanation, row),
                       page_instruction(page, explanation, row), page_row_source(page, explanation, row));
}

const char *page_row_line(struct page *page, const struct gpu_explanation *explanation, uint32_t row)
{
    const char *address = page_address(page, explanation, row), *source = page_row_source(page, explanation, row);
    struct out line = {0};
    out_format(&line, "%s%s", address, *address ? " " : "");
    out_clipped(&line, page_instruction(page, explanation, row),
                page->is_for_viewer ? INSTRUCTION_WIDTH_IN_VIEWER : INSTRUCTION_WIDTH);
    if (*source)
        out_format(&line, " (%s)", source);
    page->failed |= !out_string(&line);
    const char *text = page_format(page, "%s", page->failed ? "" : line.text.items);
    out_free(&line);
    return text;
}

const char *page_simd(struct page *page, const struct gpu_explanation *explanation, const struct gpu_wave *wave)
{
    const char *family = explanation->summary.family;
    bool is_rdna = family[0] && !text_equal(family, amdgpu_isa_name(AMDGPU_GFX9));
    return page_format(page, "SE %u %s %u SIMD %u", wave->engine, is_rdna ? "WGP" : "CU", wave->cu, wave->simd);
}

const char *page_place(struct page *page, const struct gpu_explanation *explanation, struct gpu_place place)
{
    const struct gpu_wave *wave = &explanation->waves.items[place.wave];
    int64_t shift = page->lane_shift ? page->lane_shift(page->viewer, place.wave) : 0;
    return page_format(page, "%s slot %u, from cycle %s", page_simd(page, explanation, wave), wave->slot,
                       grouped(place.begin + shift).text);
}

const char *page_dispatch(struct page *page, const tks_gpu_summary *summary)
{
    struct out title = {0};
    out_dispatch_title(&title, summary->dispatch, summary, 0);
    page->failed |= !out_string(&title);
    const char *text = page_format(page, "%s", title.failed ? "" : title.text.items);
    out_free(&title);
    return text;
}

const char *page_origin(struct page *page, const struct gpu_explanation *explanation)
{
    const tks_gpu_dispatch *dispatch = explanation->summary.dispatch;
    const char *text = page_format(page, "%s%s", dispatch->path, dispatch->synthetic ? " (synthetic)" : "");
    if (dispatch->number)
        text = page_format(page, "%s, dispatch %" PRIu64, text, dispatch->number);
    if (dispatch->process[0])
        text = page_format(page, "%s, process %s", text, dispatch->process);
    if (dispatch->agent)
        text = page_format(page, "%s, agent %" PRIu64, text, dispatch->agent);
    if (explanation->gpu_node)
        text = page_format(page, "%s, GPU node %" PRIu64, text, explanation->gpu_node);
    return text;
}

void page_drop_links(struct page *page)
{
    for (size_t i = 0; i < page->blocks.count; i++)
        page->blocks.items[i].link = (struct page_link){0};
}

void page_dispatch_line(struct page *page, const tks_gpu_summary *summary, size_t width)
{
    page_emphasise(page, PAGE_STRONG);
    out_dispatch_title(&page->verbatim, summary->dispatch, summary, width);
    page_emphasise(page, PAGE_PLAIN);
    out_char(&page->verbatim, '\n');
}
