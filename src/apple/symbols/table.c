#include "apple/symbols/table.h"

#include "base/text.h"

/* Ranges may lie within each other, so a search goes back over this many from the last that starts in time. */
enum { FUNCTIONS_SEARCHED = 16, INLINED_SEARCHED = 1 << 14 };

static int outer_first(const void *left, const void *right)
{
    const struct symbol_range *a = left, *b = right;
    if (a->start != b->start)
        return COMPARE(a->start, b->start);
    return a->end != b->end ? COMPARE(b->end, a->end) : COMPARE(a->order, b->order);
}

/* Of several names for one function, the last is found. An underscore sorts before the small letters, so that is the
 * name that programs call: memset, and not _platform_memset. */
static int aliases_by_name(const void *left, const void *right)
{
    const struct symbol_range *a = left, *b = right;
    return a->start == b->start && a->end == b->end ? strcmp(a->name, b->name) : outer_first(left, right);
}

void symbol_table_sort(struct symbol_table *table)
{
    ARRAY_SORT(&table->functions, aliases_by_name);
    ARRAY_SORT(&table->inlined, outer_first);
    ARRAY_SORT(&table->lines, outer_first);
}

void symbol_table_free(struct symbol_table *table)
{
    free(table->segments.items);
    free(table->functions.items);
    free(table->inlined.items);
    free(table->lines.items);
    *table = (struct symbol_table){0};
}

const struct symbol_segment *symbol_table_segment(const struct symbol_table *table, const char *name)
{
    for (size_t i = 0; i < table->segments.count; i++)
        if (text_equal(table->segments.items[i].name, name))
            return &table->segments.items[i];
    return NULL;
}

static size_t count_up_to(const symbol_ranges *ranges, uint64_t address)
{
    size_t count;
    PARTITION_POINT(count, ranges->count, i, ranges->items[i].start <= address);
    return count;
}

static const struct symbol_range *innermost_at(const symbol_ranges *ranges, uint64_t address, size_t searched)
{
    size_t end = count_up_to(ranges, address);
    for (size_t i = end; i > 0 && end - i < searched; i--)
        if (address < ranges->items[i - 1].end)
            return &ranges->items[i - 1];
    return NULL;
}

bool symbol_table_find(const struct symbol_table *table, uint64_t address, struct symbol_hit *hit)
{
    hit->function = innermost_at(&table->functions, address, FUNCTIONS_SEARCHED);
    if (!hit->function)
        return false;
    hit->offset = address - hit->function->start;
    hit->line = innermost_at(&table->lines, address, 1);
    hit->inlined_count = 0;
    size_t end = count_up_to(&table->inlined, address);
    for (size_t i = end; i > 0 && end - i < INLINED_SEARCHED && hit->inlined_count < SYMBOL_MAX_INLINED; i--) {
        const struct symbol_range *call = &table->inlined.items[i - 1];
        if (call->start < hit->function->start)
            break;
        if (address < call->end)
            hit->inlined[hit->inlined_count++] = call;
    }
    return true;
}
