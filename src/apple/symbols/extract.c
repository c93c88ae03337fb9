#include "apple/symbols/extract.h"

#include "base/text.h"

/* An archive's addresses have 32 bits, and it has at most so many segments. */
static const uint64_t ADDRESS_LIMIT = UINT32_MAX;
enum { MAX_SEGMENTS = 256 };

static uint64_t end_of_segments(const struct symbol_table *extract)
{
    uint64_t end = 0;
    for (size_t i = 0; i < extract->segments.count; i++)
        end += extract->segments.items[i].size;
    return end;
}

bool extract_add_segments(struct symbol_table *extract, const struct symbol_table *image)
{
    for (size_t i = 0; i < image->segments.count && extract->segments.count < MAX_SEGMENTS; i++) {
        struct symbol_segment segment = image->segments.items[i];
        /* It takes 4 GiB, and has no code. */
        if (text_equal(segment.name, "__PAGEZERO") || symbol_table_segment(extract, segment.name))
            continue;
        segment.address = end_of_segments(extract);
        segment.size = MIN(segment.size, ADDRESS_LIMIT - segment.address);
        if (!ARRAY_PUSH(&extract->segments, segment))
            return false;
    }
    return true;
}

/* A stretch of the image's addresses, and what to add to one for its place in the extract. */
struct stretch {
    uint64_t start, end, shift;
};

/* Of the segment in which the function starts, as far as the extract has that. Empty if it has not. */
static struct stretch segment_around(const struct symbol_table *extract, const struct symbol_table *image,
                                     const struct symbol_range *function)
{
    for (size_t i = 0; i < image->segments.count; i++) {
        const struct symbol_segment *segment = &image->segments.items[i];
        if (function->start - segment->address >= segment->size)
            continue;
        const struct symbol_segment *own = symbol_table_segment(extract, segment->name);
        if (own)
            return (struct stretch){segment->address, segment->address + own->size, own->address - segment->address};
    }
    return (struct stretch){0};
}

/* Adds the part of the range that lies in `bounds`. */
static bool add_range(symbol_ranges *to, struct symbol_range range, struct stretch bounds)
{
    uint64_t start = MAX(range.start, bounds.start);
    uint64_t end = MIN(range.end, bounds.end);
    range.start = start + bounds.shift;
    range.end = end + bounds.shift;
    return start >= end || ARRAY_PUSH(to, range);
}

static size_t count_before(const symbol_ranges *ranges, uint64_t address)
{
    size_t count;
    PARTITION_POINT(count, ranges->count, i, ranges->items[i].start < address);
    return count;
}

/* Adds the ranges from number `first` on that start before `end`. */
static bool add_ranges(symbol_ranges *to, const symbol_ranges *from, size_t first, uint64_t end, struct stretch bounds)
{
    for (size_t i = first; i < from->count && from->items[i].start < end; i++)
        if (!add_range(to, from->items[i], bounds))
            return false;
    return true;
}

/* Adds all that starts in `code`, and the line that reaches into it. A function inside another comes along, since its
 * addresses would otherwise seem to be the outer one's. */
static bool add_code(struct symbol_table *extract, const struct symbol_table *table, struct stretch code,
                     struct stretch segment)
{
    size_t first_line = count_before(&table->lines, code.start);
    first_line -= first_line > 0;
    size_t first_function = count_before(&table->functions, code.start);
    size_t first_call = count_before(&table->inlined, code.start);
    return add_ranges(&extract->functions, &table->functions, first_function, code.end, segment) &&
           add_ranges(&extract->inlined, &table->inlined, first_call, code.end, segment) &&
           add_ranges(&extract->lines, &table->lines, first_line, code.end, code);
}

/* The end of the function, or of the last of those that overlap it in a chain. */
static uint64_t end_of_overlaps(const symbol_ranges *functions, size_t first)
{
    uint64_t end = functions->items[first].end;
    for (size_t i = first + 1; i < functions->count && functions->items[i].start < end; i++)
        end = MAX(end, functions->items[i].end);
    return end;
}

bool extract_add_found(struct symbol_table *extract, const struct symbol_table *table, const struct symbol_table *image)
{
    uint64_t added_up_to = 0;
    for (size_t i = 0; i < table->functions.count; i++) {
        const struct symbol_range *function = &table->functions.items[i];
        if (!function->was_found || function->start < added_up_to)
            continue;
        added_up_to = end_of_overlaps(&table->functions, i);
        const struct stretch segment = segment_around(extract, image, function);
        const struct stretch code = {function->start, MIN(added_up_to, segment.end), segment.shift};
        if (!add_code(extract, table, code, segment))
            return false;
    }
    return true;
}
