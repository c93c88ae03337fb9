#include "gpu/report/stats.h"

#include "base/text.h"
#include "gpu/read/dispatch_title.h"
#include "gpu/report/page.h"
#include "os/folder.h"

#include <inttypes.h>
#include <stdio.h>

enum { TITLE_WIDTH = 160, MIN_TEXT_WIDTH = 24, MAX_TEXT_WIDTH = 72 };
static const double HOT_PERCENT = 10;
enum column { SHARE, LATENCY, STALL, IDLE, HITS, PER_HIT, ADDRESS, TEXT, SOURCE, COLUMN_COUNT };

/* A row of the table, or the records of one category that have no instruction. */
struct entry {
    const tks_gpu_instruction *instruction;
    unsigned category;
    tks_gpu_totals totals;
    size_t place;
};

struct line {
    const char *cells[COLUMN_COUNT];
    enum page_emphasis emphasis;
};

struct sheet {
    const tks_gpu_stats_table *table;
    struct stats_layout layout;
    bool has_several_objects;
    ARRAY(struct entry) entries;
    ARRAY(struct line) lines;
    size_t widths[COLUMN_COUNT];
    struct arena arena;
};

/* Latency, not stall: a barrier on RDNA4 waits without stalling. */
static int by_latency(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    return a->totals.latency != b->totals.latency ? COMPARE(b->totals.latency, a->totals.latency)
                                                  : COMPARE(a->place, b->place);
}

static bool rank(struct sheet *sheet)
{
    const tks_gpu_stats_table *table = sheet->table;
    for (size_t i = 0; i < table->row_count + table->unplaced_count; i++) {
        struct entry entry = {.place = i};
        if (i < table->row_count) {
            entry.instruction = table->rows[i].instruction;
            entry.totals = table->rows[i].totals;
            sheet->has_several_objects |=
                entry.instruction->function->code_object != table->rows->instruction->function->code_object;
        } else {
            entry.category = (unsigned)(i - table->row_count);
            entry.totals = table->unplaced[entry.category];
        }
        if (entry.totals.hits > 0 && !ARRAY_PUSH(&sheet->entries, entry))
            return false;
    }
    ARRAY_SORT(&sheet->entries, by_latency);
    return true;
}

static double percent(int64_t part, int64_t whole)
{
    return whole ? 100 * (double)part / (double)whole : 0;
}

static const char *source_cell(struct arena *arena, const tks_source_frame *source, bool whole_path)
{
    if (!source)
        return whole_path ? "(no source line)" : "";
    const char *file = whole_path ? source->file : path_name(source->file);
    if (source->line <= 0)
        return arena_format(arena, "%s%s", file, source->line == 0 ? " (no single line)" : "");
    return arena_format(arena, "%s:%" PRId64, file, source->line);
}

static void describe_entry(struct sheet *sheet, const struct entry *entry, struct line *line)
{
    const tks_gpu_instruction *instruction = entry->instruction;
    struct arena *arena = &sheet->arena;
    if (!instruction) {
        line->cells[TEXT] = arena_format(arena, "%s (instruction not known)", tks_gpu_category_name(entry->category));
    } else if (sheet->layout.by == TKS_GPU_BY_LINE) {
        line->cells[TEXT] = source_cell(arena, instruction->source, true);
    } else if (sheet->layout.by == TKS_GPU_BY_FUNCTION) {
        line->cells[TEXT] = instruction->function->name[0] ? instruction->function->name : "(no symbol)";
    } else {
        line->cells[ADDRESS] = sheet->has_several_objects
                                   ? arena_format(arena, "%" PRIu64 ":0x%" PRIx64, instruction->function->code_object,
                                                  instruction->address)
                                   : arena_format(arena, "0x%" PRIx64, instruction->address);
        line->cells[TEXT] = instruction->text;
        line->cells[SOURCE] = source_cell(arena, instruction->source, false);
    }
}

static struct line line_of(struct sheet *sheet, tks_gpu_totals totals)
{
    struct arena *arena = &sheet->arena;
    double share = percent(totals.latency, sheet->table->total.latency);
    return (struct line){{arena_format(arena, "%.1f%%", share), arena_string(arena, grouped(totals.latency).text),
                          arena_string(arena, grouped(totals.stall).text),
                          arena_string(arena, grouped(totals.idle).text),
                          arena_string(arena, grouped((int64_t)totals.hits).text),
                          arena_format(arena, "%.1f", (double)totals.latency / (double)totals.hits), "", "", ""},
                         share >= HOT_PERCENT ? PAGE_ALARM : PAGE_PLAIN};
}

static bool add_line(struct sheet *sheet, struct line line)
{
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        if (!line.cells[column])
            return false;
        sheet->widths[column] = MAX(sheet->widths[column], strlen(line.cells[column]));
    }
    return ARRAY_PUSH(&sheet->lines, line);
}

static bool add_rest(struct sheet *sheet, size_t shown)
{
    uint64_t sums[4] = {0};
    for (size_t i = shown; i < sheet->entries.count; i++) {
        const tks_gpu_totals *totals = &sheet->entries.items[i].totals;
        sums[0] += totals->hits;
        sums[1] += (uint64_t)totals->latency;
        sums[2] += (uint64_t)totals->stall;
        sums[3] += (uint64_t)totals->idle;
    }
    struct line line = line_of(sheet, (tks_gpu_totals){sums[0], (int64_t)sums[1], (int64_t)sums[2], (int64_t)sums[3]});
    line.emphasis = PAGE_PLAIN;
    line.cells[TEXT] = arena_format(&sheet->arena, "%zu more (--top 0 shows all)", sheet->entries.count - shown);
    return add_line(sheet, line);
}

static bool lay_out(struct sheet *sheet)
{
    static const char *const subjects[] = {"Instruction", "Line", "Function"};
    bool ok = add_line(sheet, (struct line){{"Share", "Latency", "Stall", "Idle", "Hits", "Per hit", "",
                                             subjects[sheet->layout.by], ""},
                                            PAGE_FAINT});
    size_t shown = MIN(sheet->layout.top, sheet->entries.count);
    for (size_t i = 0; ok && i < shown; i++) {
        struct line line = line_of(sheet, sheet->entries.items[i].totals);
        describe_entry(sheet, &sheet->entries.items[i], &line);
        ok = add_line(sheet, line);
    }
    if (!ok || (shown < sheet->entries.count && !add_rest(sheet, shown)))
        return false;
    static const char *const optional_headings[] = {[ADDRESS] = "Address", [SOURCE] = "Source"};
    size_t others = 0;
    for (size_t column = 0; column < COLUMN_COUNT; column++) {
        if (optional_headings[column] && sheet->widths[column]) {
            sheet->lines.items[0].cells[column] = optional_headings[column];
            sheet->widths[column] = MAX(sheet->widths[column], strlen(optional_headings[column]));
        }
        others += column != TEXT && sheet->widths[column] ? sheet->widths[column] + 2 : 0;
    }
    /* Only an instruction is cut to fit: the end of a path or a name tells it from its neighbours. */
    size_t width = sheet->layout.width;
    if (sheet->layout.by == TKS_GPU_BY_INSTRUCTION && width) {
        size_t room = width - MIN(width, others + 2);
        sheet->widths[TEXT] = MIN(sheet->widths[TEXT], MAX(room, MIN_TEXT_WIDTH));
    } else if (sheet->widths[SOURCE]) {
        sheet->widths[TEXT] = MIN(sheet->widths[TEXT], MAX_TEXT_WIDTH);
    }
    return true;
}

static void write_line(struct page *page, const struct sheet *sheet, const struct line *line)
{
    struct out *out = &page->verbatim;
    page_emphasise(page, line->emphasis);
    for (size_t column = 0; column < TEXT; column++)
        if (sheet->widths[column])
            out_format(out, "  %*s", (int)sheet->widths[column], line->cells[column]);
    out_text(out, "  ");
    size_t written = out_clipped(out, line->cells[TEXT], sheet->widths[TEXT]);
    if (line->cells[SOURCE][0]) {
        out_repeat(out, ' ', sheet->widths[TEXT] - MIN(written, sheet->widths[TEXT]) + 2);
        out_text(out, line->cells[SOURCE]);
    }
    page_emphasise(page, PAGE_PLAIN);
    out_char(out, '\n');
}

static void write_heading(struct page *page, const tks_gpu_stats_table *table, struct stats_layout layout)
{
    const tks_gpu_summary *summary = table->summary;
    struct out *out = &page->verbatim;
    page_dispatch_line(page, summary, layout.width ? layout.width : TITLE_WIDTH);
    out_format(out, "  %s", chip_label(summary));
    if (summary->dispatch->form != TKS_GPU_TOTALS)
        out_format(out, ", %s wave%s", grouped((int64_t)summary->waves).text, summary->waves == 1 ? "" : "s");
    out_format(out, ", %s instructions", grouped((int64_t)table->total.hits).text);
    if (summary->dispatch->process[0]) {
        out_text(out, ", prefix ");
        out_printable(out, summary->dispatch->process);
    }
    if (layout.with_path) {
        out_text(out, ", in ");
        out_printable(out, summary->dispatch->path);
    }
    out_text(out, summary->load_address_guessed ? ", load address guessed\n" : "\n");
    if (summary->why_empty) {
        out_text(out, "  ");
        out_wrapped(out, summary->why_empty, 2);
    } else {
        out_format(out, "  %s cycles of latency (%.0f%% of it stall), and %s idle between instructions\n",
                   grouped(table->total.latency).text, percent(table->total.stall, table->total.latency),
                   grouped(table->total.idle).text);
    }
    if (summary->warning_count > 0) {
        page_emphasise(page, PAGE_ALARM);
        out_format(out, "  Incomplete or in doubt: see the warning%s on standard error",
                   summary->warning_count == 1 ? "" : "s");
        page_emphasise(page, PAGE_PLAIN);
        out_char(out, '\n');
    }
}

void page_stats(struct page *page, const tks_gpu_stats_table *table, struct stats_layout layout)
{
    struct sheet sheet = {.table = table, .layout = layout};
    page->failed |= !rank(&sheet) || !lay_out(&sheet);
    write_heading(page, table, layout);
    if (!page->failed && sheet.entries.count > 0) {
        out_char(&page->verbatim, '\n');
        for (size_t i = 0; i < sheet.lines.count; i++)
            write_line(page, &sheet, &sheet.lines.items[i]);
    }
    if (layout.by == TKS_GPU_BY_LINE && table->row_count == 1 && !table->rows->instruction->source)
        out_text(&page->verbatim, "\n  The code has no line table: compile it with -g or -gline-tables-only.\n");
    free(sheet.entries.items);
    free(sheet.lines.items);
    arena_free(&sheet.arena);
}
