#include "apple/symbols/archive.h"

#include "apple/symbols/readable_name.h"
#include "base/bytes.h"
#include "base/map.h"

#include <inttypes.h>

/* Offsets in the header. The five counts are those of the tables, which follow the header in this order. */
enum { VERSION = 0, FILE_SIZE = 4, COUNTS = 8, STRINGS_SIZE = 0x54, HEADER_BYTES = 0x60 };
enum { SEGMENTS, SECTIONS, FUNCTIONS, INLINED, LINES, TABLE_COUNT };
static const size_t entry_bytes[TABLE_COUNT] = {32, 24, 24, 36, 20};
/* Offsets in an entry, after its address and size. */
enum { SEGMENT_NAME = 16, DISPLAY_NAME = 12, RAW_NAME = 16, CALL_FILE = 24, CALL_LINE = 28, LINE_FILE = 8, LINE = 12 };

struct strings {
    const char *start;
    uint32_t size;
};

/* An offset of 0 stands for none. */
static const char *string_at(struct strings strings, const uint8_t *field)
{
    uint32_t offset = load32(field);
    return offset > 0 && offset < strings.size && strings.start[offset] ? strings.start + offset : NULL;
}

static struct symbol_range range_of(const uint8_t *entry, size_t order)
{
    uint64_t start = load32(entry);
    return (struct symbol_range){start, start + load32(entry + 4), .order = (uint32_t)order};
}

static const char *name_of(struct strings strings, const uint8_t *entry)
{
    const char *name = string_at(strings, entry + DISPLAY_NAME);
    return name ? name : string_at(strings, entry + RAW_NAME);
}

static bool add_entry(struct symbol_table *table, size_t kind, const uint8_t *entry, size_t order,
                      struct strings strings)
{
    struct symbol_range range = range_of(entry, order);
    switch (kind) {
    case SEGMENTS: {
        struct symbol_segment segment = {.address = load64(entry), .size = load64(entry + 8)};
        memcpy(segment.name, entry + SEGMENT_NAME, SEGMENT_NAME_BYTES);
        return ARRAY_PUSH(&table->segments, segment);
    }
    case FUNCTIONS:
        range.name = name_of(strings, entry);
        return !range.name || ARRAY_PUSH(&table->functions, range);
    case INLINED:
        range.name = name_of(strings, entry);
        range.file = string_at(strings, entry + CALL_FILE);
        range.line = load32(entry + CALL_LINE);
        return !range.name || ARRAY_PUSH(&table->inlined, range);
    case LINES:
        range.file = string_at(strings, entry + LINE_FILE);
        range.line = load32(entry + LINE);
        return !range.file || ARRAY_PUSH(&table->lines, range);
    default:
        return true;
    }
}

/* An interrupted copy leaves zeros where the rest should be. A whole archive ends with a name. */
static bool ends_in_zeros(struct strings strings)
{
    static const char zeros[16];
    return strings.size >= sizeof zeros &&
           memcmp(strings.start + strings.size - sizeof zeros, zeros, sizeof zeros) == 0;
}

bool symbol_archive_parse(const uint8_t *bytes, size_t size, struct symbol_table *table, tks_error *error)
{
    enum { MAX_SEGMENTS = 256 };
    if (size < HEADER_BYTES || load32(bytes + FILE_SIZE) != size)
        return fail(error, TKS_ERROR_INPUT, "is cut off, or is no archive of symbols");
    uint32_t strings_size = load32(bytes + STRINGS_SIZE);
    uint64_t stated_bytes = (uint64_t)HEADER_BYTES + strings_size;
    for (size_t kind = 0; kind < TABLE_COUNT; kind++)
        stated_bytes += (uint64_t)load32(bytes + COUNTS + 4 * kind) * entry_bytes[kind];
    if (stated_bytes > size || load32(bytes + COUNTS) > MAX_SEGMENTS)
        return fail(error, TKS_ERROR_INPUT, "has tables that do not fit it; its version is %" PRIu32,
                    load32(bytes + VERSION));
    const struct strings strings = {(const char *)bytes + size - strings_size, strings_size};
    if (ends_in_zeros(strings))
        return fail(error, TKS_ERROR_INPUT, "ends in zeros where its names should be. Was it copied only in part?");
    const uint8_t *entry = bytes + HEADER_BYTES;
    for (size_t kind = 0; kind < TABLE_COUNT; kind++) {
        size_t count = load32(bytes + COUNTS + 4 * kind);
        for (size_t i = 0; i < count; i++, entry += entry_bytes[kind])
            if (!add_entry(table, kind, entry, i, strings))
                return fail_memory(error);
    }
    symbol_table_sort(table);
    return true;
}

struct string_pool {
    struct out bytes;
    struct map offsets;
};

static void store32(uint8_t *field, uint64_t value)
{
    const uint32_t narrow = (uint32_t)value;
    memcpy(field, &narrow, sizeof narrow);
}

/* Takes NULL. A lack of memory shows in the pool's bytes. */
static void store_string(uint8_t *field, struct string_pool *pool, const char *text, bool is_symbol)
{
    uint32_t *offset = text ? map_index(&pool->offsets, text, strlen(text)) : NULL;
    pool->bytes.failed |= text && !offset;
    if (offset && *offset == UINT32_MAX) {
        *offset = (uint32_t)pool->bytes.text.count;
        (is_symbol ? out_portable_name : out_text)(&pool->bytes, text);
        out_char(&pool->bytes, '\0');
    }
    store32(field, offset ? *offset : 0);
}

static void write_ranges(struct out *out, struct string_pool *pool, size_t kind, const symbol_ranges *ranges)
{
    enum { LARGEST_ENTRY = 36 };
    for (size_t i = 0; i < ranges->count; i++) {
        const struct symbol_range *range = &ranges->items[i];
        uint8_t entry[LARGEST_ENTRY] = {0};
        store32(entry, range->start);
        store32(entry + 4, range->end - range->start);
        if (kind != LINES)
            store_string(entry + RAW_NAME, pool, range->name, true);
        if (kind != FUNCTIONS) {
            store_string(entry + (kind == LINES ? LINE_FILE : CALL_FILE), pool, range->file, false);
            store32(entry + (kind == LINES ? LINE : CALL_LINE), range->line);
        }
        out_bytes(out, entry, entry_bytes[kind]);
    }
}

void symbol_archive_write(struct out *out, const struct symbol_table *table)
{
    struct out entries = {0};
    struct string_pool pool = {0};
    out_char(&pool.bytes, '\0');
    for (size_t i = 0; i < table->segments.count; i++) {
        const struct symbol_segment *segment = &table->segments.items[i];
        out_bytes(&entries, (const uint64_t[]){segment->address, segment->size}, SEGMENT_NAME);
        out_bytes(&entries, segment->name, SEGMENT_NAME_BYTES);
    }
    write_ranges(&entries, &pool, FUNCTIONS, &table->functions);
    write_ranges(&entries, &pool, INLINED, &table->inlined);
    write_ranges(&entries, &pool, LINES, &table->lines);

    const size_t counts[TABLE_COUNT] = {table->segments.count, 0, table->functions.count, table->inlined.count,
                                        table->lines.count};
    uint8_t header[HEADER_BYTES] = {0};
    store32(header + FILE_SIZE, HEADER_BYTES + entries.text.count + pool.bytes.text.count);
    for (size_t kind = 0; kind < TABLE_COUNT; kind++)
        store32(header + COUNTS + 4 * kind, counts[kind]);
    store32(header + STRINGS_SIZE, pool.bytes.text.count);
    out->failed |= entries.failed || pool.bytes.failed;
    out_bytes(out, header, sizeof header);
    out_bytes(out, entries.text.items, entries.text.count);
    out_bytes(out, pool.bytes.text.items, pool.bytes.text.count);
    out_free(&entries);
    out_free(&pool.bytes);
    map_free(&pool.offsets);
}
