/* A unit becomes a symbol table when an address first falls into it. */
#include "apple/symbols/dsym.h"

#ifndef TICKSCOPE_LIBDW

struct dsym *dsym_open(const struct macho_image *image, const struct macho_contents *contents, tks_error *error)
{
    (void)contents;
    fail(error, TKS_ERROR_INPUT, "%s has DWARF, which a build without libdw cannot read", image->input.name);
    return NULL;
}

void dsym_close(struct dsym *dsym)
{
    (void)dsym;
}

bool dsym_table_at(struct dsym *dsym, uint64_t address, const struct symbol_table **table)
{
    (void)dsym;
    (void)address;
    *table = NULL;
    return true;
}

const struct symbol_table *dsym_table_numbered(const struct dsym *dsym, size_t number)
{
    (void)dsym;
    (void)number;
    return NULL;
}

#else

#include "apple/symbols/dwarf_as_elf.h"
#include "apple/symbols/readable_name.h"
#include "base/id_map.h"

#include <dwarf.h>
#include <elfutils/libdw.h>
#include <errno.h>

enum { MAX_SCOPE_DEPTH = 256 };

struct unit {
    Dwarf_Die entry;
    bool is_read;
    struct symbol_table table;
};

struct unit_range {
    uint64_t start, end;
    size_t unit;
};

struct dsym {
    char *elf_bytes;
    Elf *elf;
    Dwarf *dwarf;
    ARRAY(struct unit) units;
    ARRAY(struct unit_range) ranges; /* by start */
    struct id_map paths;             /* from libdw's names of the unit being read to absolute ones */
    struct arena arena;
};

static int by_start(const void *left, const void *right)
{
    return COMPARE(((const struct unit_range *)left)->start, ((const struct unit_range *)right)->start);
}

static bool list_units(struct dsym *dsym)
{
    Dwarf_Die entry;
    uint8_t type;
    for (Dwarf_CU *at = NULL; dwarf_get_units(dsym->dwarf, at, &at, NULL, &type, &entry, NULL) == 0;) {
        if (type != DW_UT_compile)
            continue;
        Dwarf_Addr base, start, end;
        for (ptrdiff_t next = 0; (next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0;)
            if (!ARRAY_PUSH(&dsym->ranges, (struct unit_range){start, end, dsym->units.count}))
                return false;
        if (!ARRAY_PUSH(&dsym->units, (struct unit){.entry = entry}))
            return false;
    }
    ARRAY_SORT(&dsym->ranges, by_start);
    return true;
}

static bool begin_dwarf(struct dsym *dsym, const struct macho_image *image, size_t size, tks_error *error)
{
    elf_version(EV_CURRENT);
    errno = 0;
    dsym->elf = elf_memory(dsym->elf_bytes, size);
    dsym->dwarf = dsym->elf ? dwarf_begin_elf(dsym->elf, DWARF_C_READ, NULL) : NULL;
    if (!dsym->dwarf && errno == ENOMEM)
        return fail_memory(error);
    if (!dsym->dwarf)
        return fail(error, TKS_ERROR_INPUT, "the DWARF of %s cannot be read: %s", image->input.name, dwarf_errmsg(-1));
    return list_units(dsym) || fail_memory(error);
}

struct dsym *dsym_open(const struct macho_image *image, const struct macho_contents *contents, tks_error *error)
{
    struct dsym *dsym = calloc(1, sizeof *dsym);
    if (!dsym) {
        fail_memory(error);
        return NULL;
    }
    size_t size;
    dsym->elf_bytes = dwarf_as_elf(image, contents, &size, error);
    if (dsym->elf_bytes && begin_dwarf(dsym, image, size, error))
        return dsym;
    dsym_close(dsym);
    return NULL;
}

void dsym_close(struct dsym *dsym)
{
    if (!dsym)
        return;
    for (size_t i = 0; i < dsym->units.count; i++)
        symbol_table_free(&dsym->units.items[i].table);
    free(dsym->units.items);
    free(dsym->ranges.items);
    arena_free(&dsym->arena);
    dwarf_end(dsym->dwarf);
    elf_end(dsym->elf);
    free(dsym->elf_bytes);
    free(dsym);
}

struct reading {
    struct dsym *dsym;
    struct symbol_table *table;
    Dwarf_Files *files; /* may be NULL */
    const char *build_folder;
};

static const char *text_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    return dwarf_formstring(dwarf_attr_integrate(entry, name, &attribute));
}

static Dwarf_Word number_of(Dwarf_Die *entry, unsigned name)
{
    Dwarf_Attribute attribute;
    Dwarf_Word value;
    return dwarf_formudata(dwarf_attr(entry, name, &attribute), &value) == 0 ? value : 0;
}

/* The symbol says more than the plain name, if it can be demangled. */
static const char *name_of(Dwarf_Die *entry)
{
    const char *symbol = text_of(entry, DW_AT_linkage_name);
    if (!symbol)
        symbol = text_of(entry, DW_AT_MIPS_linkage_name);
    const char *plain = text_of(entry, DW_AT_name);
    return symbol && !(plain && stays_mangled(symbol)) ? symbol : plain;
}

/* Takes NULL. A lack of memory shows in the arena. */
static const char *absolute_path(const struct reading *reading, const char *file)
{
    if (!file || file[0] == '/' || !reading->build_folder || reading->build_folder[0] != '/')
        return file;
    struct dsym *dsym = reading->dsym;
    char *path = id_map_get(&dsym->paths, (uintptr_t)file);
    if (path)
        return path;
    path = arena_format(&dsym->arena, "%s/%s", reading->build_folder, file);
    dsym->arena.failed |= !path || !id_map_set(&dsym->paths, (uintptr_t)file, path);
    return path;
}

static bool add_scope(const struct reading *reading, Dwarf_Die *entry, bool is_inlined, unsigned depth)
{
    struct symbol_range scope = {.name = name_of(entry), .order = depth};
    if (is_inlined && reading->files) {
        scope.file =
            absolute_path(reading, dwarf_filesrc(reading->files, number_of(entry, DW_AT_call_file), NULL, NULL));
        scope.line = (uint32_t)number_of(entry, DW_AT_call_line);
    }
    symbol_ranges *scopes = is_inlined ? &reading->table->inlined : &reading->table->functions;
    Dwarf_Addr base;
    for (ptrdiff_t next = 0; scope.name && (next = dwarf_ranges(entry, next, &base, &scope.start, &scope.end)) > 0;)
        if (!ARRAY_PUSH(scopes, scope))
            return false;
    return true;
}

static bool add_children(const struct reading *reading, Dwarf_Die *parent, unsigned depth)
{
    Dwarf_Die entry;
    if (depth > MAX_SCOPE_DEPTH || dwarf_child(parent, &entry) != 0)
        return true;
    do {
        int tag = dwarf_tag(&entry);
        bool is_scope = tag == DW_TAG_subprogram || tag == DW_TAG_inlined_subroutine;
        if (is_scope && !add_scope(reading, &entry, tag == DW_TAG_inlined_subroutine, depth))
            return false;
        /* Swift and Rust put functions inside modules and types. */
        if (!add_children(reading, &entry, depth + 1))
            return false;
    } while (dwarf_siblingof(&entry, &entry) == 0);
    return true;
}

static bool add_lines(const struct reading *reading, Dwarf_Die *unit)
{
    Dwarf_Lines *lines;
    size_t count;
    if (dwarf_getsrclines(unit, &lines, &count) != 0)
        return true;
    for (size_t i = 0; i + 1 < count; i++) {
        Dwarf_Line *row = dwarf_onesrcline(lines, i);
        struct symbol_range range = {0};
        bool is_end = true;
        int line = 0;
        dwarf_lineendsequence(row, &is_end);
        dwarf_lineno(row, &line);
        dwarf_lineaddr(row, &range.start);
        dwarf_lineaddr(dwarf_onesrcline(lines, i + 1), &range.end);
        range.line = (uint32_t)line;
        range.file = absolute_path(reading, dwarf_linesrc(row, NULL, NULL));
        if (!is_end && range.file && range.start < range.end && !ARRAY_PUSH(&reading->table->lines, range))
            return false;
    }
    return true;
}

static bool read_unit(struct dsym *dsym, struct unit *unit)
{
    struct reading reading = {dsym, &unit->table, .build_folder = text_of(&unit->entry, DW_AT_comp_dir)};
    if (dwarf_getsrcfiles(&unit->entry, &reading.files, NULL) != 0)
        reading.files = NULL;
    unit->is_read = true;
    bool ok = add_children(&reading, &unit->entry, 0) && add_lines(&reading, &unit->entry);
    symbol_table_sort(&unit->table);
    id_map_free(&dsym->paths);
    dsym->paths = (struct id_map){0};
    return ok && !dsym->arena.failed;
}

bool dsym_table_at(struct dsym *dsym, uint64_t address, const struct symbol_table **table)
{
    size_t count;
    PARTITION_POINT(count, dsym->ranges.count, i, dsym->ranges.items[i].start <= address);
    *table = NULL;
    if (count == 0 || address >= dsym->ranges.items[count - 1].end)
        return true;
    struct unit *unit = &dsym->units.items[dsym->ranges.items[count - 1].unit];
    *table = &unit->table;
    return unit->is_read || read_unit(dsym, unit);
}

const struct symbol_table *dsym_table_numbered(const struct dsym *dsym, size_t number)
{
    return dsym && number < dsym->units.count ? &dsym->units.items[number].table : NULL;
}

#endif
