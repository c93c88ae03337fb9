#include "apple/symbols/macho.h"

#include "base/bytes.h"
#include "base/size.h"
#include "base/text.h"

static const uint32_t MAGIC = 0xfeedfacf, FAT_MAGIC = 0xcafebabe, WIDE_FAT_MAGIC = 0xcafebabf;
static const uint32_t HOLDS_INSTRUCTIONS = 0x80000400; /* either flag of a section */

enum { HEADER_BYTES = 32, COMMANDS_SIZE = 20, MAX_COMMANDS_BYTES = 4 << 20, MAX_FAT_IMAGES = 16 };
enum { LC_SYMTAB = 2, LC_SEGMENT_64 = 0x19, LC_UUID = 0x1b, LC_FUNCTION_STARTS = 0x26 };
enum { SEGMENT_BYTES = 72, SECTION_BYTES = 80, SYMBOL_BYTES = 16, MAX_SECTIONS = 255 };
/* In a symbol's type. */
enum { N_STAB = 0xe0, N_TYPE = 0x0e, N_SECT = 0x0e, N_EXT = 1 };

struct extent {
    uint64_t offset, size;
};

/* What the load commands say. */
struct layout {
    bool has_uuid;
    uint8_t uuid[16];
    struct extent symbols, names, function_starts;
    struct extent code[MAX_SECTIONS + 1]; /* the addresses of each section with instructions, by its number */
    size_t section_count;
};

static bool fail_damaged(const struct input_reader *reader, tks_error *error)
{
    return fail(error, TKS_ERROR_INPUT, "%s is a Mach-O file that is cut off or damaged", reader->input.name);
}

/* A new buffer, which a zero byte follows. */
static uint8_t *read_extent(struct input_reader *reader, struct extent extent, tks_error *error)
{
    if (extent.offset > reader->size || extent.size > reader->size - extent.offset) {
        fail_damaged(reader, error);
        return NULL;
    }
    uint8_t *bytes = malloc(size_clamped(extent.size) + 1);
    if (!bytes) {
        fail_memory(error);
        return NULL;
    }
    bytes[extent.size] = 0;
    if (input_read_exactly(reader, bytes, (size_t)extent.size, extent.offset, error))
        return bytes;
    free(bytes);
    return NULL;
}

static bool take_segment(const uint8_t *command, size_t size, struct layout *layout, struct macho_contents *contents)
{
    struct symbol_segment segment = {.address = load64(command + 24), .size = load64(command + 32)};
    memcpy(segment.name, command + 8, SEGMENT_NAME_BYTES);
    for (size_t at = SEGMENT_BYTES; at + SECTION_BYTES <= size; at += SECTION_BYTES) {
        const uint8_t *fields = command + at;
        struct macho_section section = {.offset = load32(fields + 48), .size = load64(fields + 40)};
        memcpy(section.name, fields, SEGMENT_NAME_BYTES);
        if (++layout->section_count <= MAX_SECTIONS && load32(fields + 64) & HOLDS_INSTRUCTIONS)
            layout->code[layout->section_count] = (struct extent){load64(fields + 32), section.size};
        if (text_equal(segment.name, "__DWARF") && !ARRAY_PUSH(&contents->dwarf_sections, section))
            return false;
    }
    return ARRAY_PUSH(&contents->table.segments, segment);
}

/* False when memory runs out. */
static bool take_command(const uint8_t *command, size_t size, struct layout *layout, struct macho_contents *contents)
{
    uint32_t kind = load32(command);
    if (kind == LC_SEGMENT_64 && size >= SEGMENT_BYTES)
        return take_segment(command, size, layout, contents);
    if (kind == LC_UUID && size >= 24) {
        layout->has_uuid = true;
        memcpy(layout->uuid, command + 8, sizeof layout->uuid);
    } else if (kind == LC_SYMTAB && size >= 24) {
        layout->symbols = (struct extent){load32(command + 8), (uint64_t)load32(command + 12) * SYMBOL_BYTES};
        layout->names = (struct extent){load32(command + 16), load32(command + 20)};
    } else if (kind == LC_FUNCTION_STARTS && size >= 16) {
        layout->function_starts = (struct extent){load32(command + 8), load32(command + 12)};
    }
    return true;
}

/* Leaves `layout` without a UUID if the input is no image. */
static bool read_commands(struct input_reader *reader, struct layout *layout, struct macho_contents *contents,
                          tks_error *error)
{
    uint8_t header[HEADER_BYTES];
    if (reader->size < sizeof header)
        return true;
    if (!input_read_exactly(reader, header, sizeof header, 0, error))
        return false;
    size_t size = load32(header + COMMANDS_SIZE);
    if (load32(header) != MAGIC)
        return true;
    if (size > MAX_COMMANDS_BYTES)
        return fail_damaged(reader, error);
    uint8_t *commands = read_extent(reader, (struct extent){sizeof header, size}, error);
    bool ok = commands != NULL;
    for (size_t at = 0; ok && at + 8 <= size; at += load32(commands + at + 4)) {
        size_t command_size = load32(commands + at + 4);
        if (command_size < 8 || command_size > size - at)
            ok = fail_damaged(reader, error);
        else if (!take_command(commands + at, command_size, layout, contents))
            ok = fail_memory(error);
    }
    free(commands);
    return ok;
}

static bool add_image(struct input input, macho_images *images, tks_error *error)
{
    struct input_reader reader;
    if (!input_open(&reader, input, error))
        return false;
    struct layout layout = {0};
    struct macho_contents contents = {0};
    bool ok = read_commands(&reader, &layout, &contents, error);
    struct macho_image image = {input, .has_dwarf = contents.dwarf_sections.count > 0};
    memcpy(image.uuid, layout.uuid, sizeof image.uuid);
    if (ok && layout.has_uuid && !ARRAY_PUSH(images, image))
        ok = fail_memory(error);
    macho_contents_free(&contents);
    input_close(&reader);
    return ok;
}

static uint64_t big_endian(const uint8_t *at, size_t size)
{
    return size == 4 ? __builtin_bswap32(load32(at)) : __builtin_bswap64(load64(at));
}

bool macho_find_images(struct input file, macho_images *images, tks_error *error)
{
    enum { FAT_HEADER_BYTES = 8, ENTRY_BYTES = 20, WIDE_ENTRY_BYTES = 32 };
    struct input_reader reader;
    if (!input_open(&reader, file, error))
        return false;
    uint8_t start[FAT_HEADER_BYTES + MAX_FAT_IMAGES * WIDE_ENTRY_BYTES] = {0};
    bool ok = input_read_exactly(&reader, start, (size_t)MIN(sizeof start, reader.size), 0, error);
    input_close(&reader);
    if (!ok)
        return false;
    if (load32(start) == MAGIC)
        return add_image(file, images, error);
    uint64_t magic = big_endian(start, 4), count = big_endian(start + 4, 4);
    /* Java's class files have the same magic, and then a version above this count. */
    if ((magic != FAT_MAGIC && magic != WIDE_FAT_MAGIC) || count > MAX_FAT_IMAGES)
        return true;
    size_t field_bytes = magic == FAT_MAGIC ? 4 : 8;
    for (size_t i = 0; ok && i < count; i++) {
        const uint8_t *place = start + FAT_HEADER_BYTES + i * (magic == FAT_MAGIC ? ENTRY_BYTES : WIDE_ENTRY_BYTES) + 8;
        uint64_t offset = big_endian(place, field_bytes), size = big_endian(place + field_bytes, field_bytes);
        ok = add_image(input_of_part(file.name, file, offset, size), images, error);
    }
    return ok;
}

/* Until end_functions(), each reaches to the end of its section. */
static bool add_functions(const uint8_t *symbols, const struct layout *layout, struct macho_contents *contents)
{
    for (const uint8_t *symbol = symbols; symbol < symbols + layout->symbols.size; symbol += SYMBOL_BYTES) {
        uint8_t type = symbol[4];
        struct extent section = layout->code[symbol[5]];
        uint64_t address = load64(symbol + 8);
        bool is_code = !(type & N_STAB) && (type & N_TYPE) == N_SECT && address - section.offset < section.size;
        if (!is_code || load32(symbol) >= layout->names.size)
            continue;
        const char *name = (const char *)contents->names + load32(symbol);
        /* Of several names for one address, the last in order is taken, which is then an exported one. */
        struct symbol_range function = {address, section.offset + section.size, name + (name[0] == '_'),
                                        .order = type & N_EXT};
        if (function.name[0] && !ARRAY_PUSH(&contents->table.functions, function))
            return false;
    }
    return true;
}

/* The next start in a list of distances, each in LEB128. UINT64_MAX at the end. */
static uint64_t next_start(const uint8_t **at, uint64_t start)
{
    uint64_t distance = 0;
    for (unsigned shift = 0; **at && shift < 64; shift += 7) {
        uint8_t byte = *(*at)++;
        distance |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80)
            break;
    }
    return distance > 0 && distance < UINT64_MAX - start ? start + distance : UINT64_MAX;
}

/* A stripped file still lists where each function starts. Without that, one whose name is gone would be taken for the
 * end of the function before it. */
static void end_functions(struct symbol_table *table, const uint8_t *starts)
{
    const struct symbol_segment *text = symbol_table_segment(table, "__TEXT");
    uint64_t start = text ? text->address : UINT64_MAX;
    for (size_t i = 0; i < table->functions.count; i++) {
        struct symbol_range *function = &table->functions.items[i];
        while (start <= function->start && start != UINT64_MAX)
            start = next_start(&starts, start);
        function->end = MIN(function->end, start);
        if (i + 1 < table->functions.count)
            function->end = MIN(function->end, function[1].start);
    }
}

static bool read_functions(struct input_reader *reader, const struct layout *layout, struct macho_contents *contents,
                           tks_error *error)
{
    contents->names = read_extent(reader, layout->names, error);
    uint8_t *symbols = contents->names ? read_extent(reader, layout->symbols, error) : NULL;
    uint8_t *starts = symbols ? read_extent(reader, layout->function_starts, error) : NULL;
    bool ok = starts && (add_functions(symbols, layout, contents) || fail_memory(error));
    if (ok) {
        symbol_table_sort(&contents->table);
        end_functions(&contents->table, starts);
    }
    free(symbols);
    free(starts);
    return ok;
}

bool macho_read(const struct macho_image *image, struct macho_contents *contents, tks_error *error)
{
    struct input_reader reader;
    if (!input_open(&reader, image->input, error))
        return false;
    struct layout layout = {0};
    bool ok = read_commands(&reader, &layout, contents, error) && read_functions(&reader, &layout, contents, error);
    input_close(&reader);
    return ok;
}

void macho_contents_free(struct macho_contents *contents)
{
    symbol_table_free(&contents->table);
    free(contents->dwarf_sections.items);
    free(contents->names);
    *contents = (struct macho_contents){0};
}
