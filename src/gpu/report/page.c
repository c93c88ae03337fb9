#include "gpu/report/page.h"

#include "gpu/read/dispatch_title.h"
#include "os/folder.h"

#include <inttypes.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

enum { MAX_TEXT_BYTES = 4096, TITLE_WIDTH = 160, INSTRUCTION_WIDTH = 48 };

static const char *format_list(struct page *page, const char *format, va_list arguments)
{
    char text[MAX_TEXT_BYTES];
    vsnprintf(text, sizeof text, format, arguments);
    const char *kept = arena_string(&page->arena, text);
    page->failed |= !kept;
    return kept ? kept : "";
}

const char *page_format(struct page *page, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *text = format_list(page, format, arguments);
    va_end(arguments);
    return text;
}

struct page_block *page_add(struct page *page, enum page_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    struct page_block block = {kind, .text = format_list(page, format, arguments)};
    va_end(arguments);
    page->failed |= !ARRAY_PUSH(&page->blocks, block);
    return page->failed ? &page->spare : ARRAY_LAST(&page->blocks);
}

struct page_block *page_table(struct page *page, const char *sides, const char *headings)
{
    struct page_block *table = page_add(page, PAGE_TABLE, "%s", headings);
    table->sides = sides;
    return table;
}

void page_rest(struct page *page, size_t shown, size_t count)
{
    if (shown < count)
        page_add(page, PAGE_TEXT, "and %s more", page_number(page, (int64_t)(count - shown)));
}

const char *page_number(struct page *page, int64_t number)
{
    return page_format(page, "%s", grouped(number).text);
}

const char *page_percent(struct page *page, double share)
{
    return isnan(share) ? "-" : page_format(page, "%.1f%%", 100 * share);
}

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
    out_clipped(&line, page_instruction(page, explanation, row), INSTRUCTION_WIDTH);
    if (*source)
        out_format(&line, " (%s)", source);
    page->failed |= !out_string(&line);
    const char *text = page_format(page, "%s", page->failed ? "" : line.text.items);
    out_free(&line);
    return text;
}

const char *page_place(struct page *page, const struct gpu_explanation *explanation, struct gpu_place place)
{
    const struct gpu_wave *wave = &explanation->waves.items[place.wave];
    return page_format(page, "SE %u CU %u SIMD %u slot %u, from cycle %s", wave->engine, wave->cu, wave->simd,
                       wave->slot, grouped(place.begin).text);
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

struct weighed {
    double weight;
    uint32_t index;
};

static int heaviest_first(const void *left, const void *right)
{
    const struct weighed *a = left, *b = right;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->index, b->index);
}

const uint32_t *page_rank(struct page *page, size_t count, double (*weight)(const void *items, size_t index),
                          const void *items, size_t *ranked)
{
    struct weighed *all = calloc(count + 1, sizeof *all);
    uint32_t *order = all ? arena_alloc(&page->arena, (count + 1) * sizeof *order) : NULL;
    *ranked = 0;
    page->failed |= !order;
    for (uint32_t i = 0; order && i < count; i++) {
        all[*ranked] = (struct weighed){weight(items, i), i};
        *ranked += all[*ranked].weight > 0;
    }
    array_sort(all, *ranked, sizeof *all, heaviest_first);
    for (size_t i = 0; i < *ranked; i++)
        order[i] = all[i].index;
    free(all);
    return order;
}

/* Returns the block after its rows. A column that no row fills is left out. */
static const struct page_block *out_table(struct out *out, const struct page_block *table, const struct page_block *end)
{
    const struct page_block *after = table + 1;
    size_t columns = strlen(table->sides), kept = 0;
    bool is_filled[GRID_MAX_COLUMNS] = {0};
    char sides[GRID_MAX_COLUMNS + 1] = "";
    for (; after != end && after->kind == PAGE_ROW; after++) {
        const char *cell = after->text;
        for (size_t column = 0, length; column < columns; column++, cell += length + (cell[length] == '\t'))
            is_filled[column] |= (length = strcspn(cell, "\t")) > 0;
    }
    for (size_t column = 0; column < columns; column++)
        if (is_filled[column])
            sides[kept++] = table->sides[column];
    struct grid grid = {.sides = sides};
    for (const struct page_block *row = table; row != after; row++) {
        const char *cell = row->text;
        for (size_t column = 0, length; column < columns; column++, cell += length + (cell[length] == '\t')) {
            length = strcspn(cell, "\t");
            if (is_filled[column])
                grid_cell(&grid, "%.*s", (int)length, cell);
        }
    }
    out_grid(out, &grid, 2);
    return after;
}

void out_page(struct out *out, const struct page *page)
{
    const struct page_block *first = page->blocks.items, *end = first ? first + page->blocks.count : NULL;
    for (const struct page_block *block = first; block != end;) {
        bool follows_table = block != first && block[-1].kind == PAGE_ROW;
        bool heads = block->kind <= PAGE_FINDING && block != first && block[-1].kind != PAGE_HEADING;
        if (heads || (block->kind == PAGE_TABLE && (follows_table || (block != first && block[-1].kind == PAGE_TEXT))))
            out_char(out, '\n');
        if (block->kind == PAGE_TABLE) {
            block = out_table(out, block, end);
            continue;
        }
        size_t indent = block->kind <= PAGE_HEADING ? 0 : 2 + 3 * (size_t)block->indent;
        out_repeat(out, ' ', indent);
        if (block->kind == PAGE_TEXT || block->kind == PAGE_FINDING) {
            out_wrapped(out, block->text, indent);
        } else {
            out_clipped(out, block->text, TITLE_WIDTH);
            out_char(out, '\n');
        }
        block++;
    }
}

void page_free(struct page *page)
{
    free(page->blocks.items);
    arena_free(&page->arena);
    *page = (struct page){0};
}
