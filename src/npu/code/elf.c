#include "npu/code/elf.h"

#include "base/bytes.h"
#include "base/out.h"
#include "base/size.h"
#include "base/text.h"
#include "npu/code/decompress.h"

#include <ctype.h>
#include <stdio.h>

enum { HEADER_BYTES = 52, SECTION_HEADER_BYTES = 40, SYMBOL_BYTES = 16, MAX_NAME = 1024 };
enum { TYPE_NOBITS = 8, TYPE_GROUP = 17, SYMBOL_OBJECT = 1, NOTE_COLUMNS = 6, INDEX_IN_FIRST_SECTION = 0xffff };
enum { ABI_AIE2PS = 0x40, ABI_AIE2P = 0x45, ABI_GROUPED = 0x46, ABI_AIE4 = 0x4b, ABI_AIE4A = 0x56, ABI_AIE4Z = 0x69 };

struct table {
    char *bytes;
    size_t size;
};

struct symbols {
    struct table entries, names;
};

static bool damaged(const struct aie_elf *elf, const char *how, tks_error *error)
{
    return fail(error, TKS_ERROR_INPUT, "%s is a damaged ELF: %s", elf->name, how);
}

bool aie_elf_is_aie4(const struct aie_elf *elf)
{
    return elf->os_abi == ABI_AIE4 || elf->os_abi == ABI_AIE4A || elf->os_abi == ABI_AIE4Z;
}

static bool check_kind(const struct aie_elf *elf, tks_error *error)
{
    if (elf->os_abi == ABI_AIE2P)
        return fail(error, TKS_ERROR_INPUT,
                    "%s is an ELF for AIE2P (OS ABI 0x45), which has no uC control code to trace", elf->name);
    return elf->os_abi == ABI_AIE2PS || elf->os_abi == ABI_GROUPED || aie_elf_is_aie4(elf) ||
           fail(error, TKS_ERROR_INPUT, "%s is an ELF with OS ABI 0x%02x, not AI Engine control code", elf->name,
                elf->os_abi);
}

static bool read_at(const struct aie_elf *elf, void *bytes, size_t size, uint64_t offset, tks_error *error)
{
    return input_read_exactly(elf->reader, bytes, size, offset, error);
}

static char *read_stored(const struct aie_elf *elf, const struct aie_section *section, size_t *size, tks_error *error)
{
    *size = section->size;
    if (elf->fetch) {
        char *fetched = elf->fetch(elf->source, section->name, size);
        if (!fetched)
            fail(error, TKS_ERROR_IO, "cannot read the section %s of %s", section->name, elf->name);
        return fetched;
    }
    char *bytes = calloc(*size + 1, 1);
    if (!bytes) {
        fail_memory(error);
        return NULL;
    }
    if (read_at(elf, bytes, *size, section->offset, error))
        return bytes;
    free(bytes);
    return NULL;
}

static bool is_compressed(const struct aie_elf *elf, const struct aie_section *section, const char *bytes, size_t size)
{
    if (!elf->fetch)
        return section->flags & AIE_SECTION_COMPRESSED;
    /* XRT hands out no flags, but JSON never holds the zero bytes of a compression header. */
    return text_starts(section->name, ".dump") && size > 4 && memcmp(bytes + 2, "\0\0", 2) == 0;
}

char *aie_elf_read(const struct aie_elf *elf, const struct aie_section *section, size_t *size, tks_error *error)
{
    char *bytes = read_stored(elf, section, size, error);
    if (!bytes || !is_compressed(elf, section, bytes, *size))
        return bytes;
    char what[sizeof error->message];
    snprintf(what, sizeof what, "the section %s of %s", section->name, elf->name);
    char *unpacked = aie_decompress((const uint8_t *)bytes, *size, size, what, error);
    free(bytes);
    return unpacked;
}

static bool read_table(const struct aie_elf *elf, const struct aie_section *section, struct table *table,
                       tks_error *error)
{
    table->bytes = aie_elf_read(elf, section, &table->size, error);
    return table->bytes != NULL;
}

const struct aie_section *aie_elf_find(const struct aie_elf *elf, const struct aie_instance *instance, const char *name)
{
    size_t length = strlen(name);
    for (size_t i = 0; i < (instance ? instance->section_count : elf->sections.count); i++) {
        const struct aie_section *section = &elf->sections.items[instance ? instance->sections[i] : i];
        if (text_starts(section->name, name) && (!section->name[length] || section->name[length] == '.'))
            return section;
    }
    return NULL;
}

static char *name_at(struct aie_elf *elf, const struct table *names, size_t offset)
{
    const char *text = names->bytes + MIN(offset, names->size);
    char *name = arena_text(&elf->arena, text, strnlen(text, MAX_NAME));
    if (name)
        text_clean(name, strlen(name));
    return name;
}

static bool name_sections(struct aie_elf *elf, const uint8_t *headers, size_t names_index, tks_error *error)
{
    struct table names;
    if (names_index >= elf->sections.count)
        return damaged(elf, "it has no section names", error);
    bool ok = read_table(elf, &elf->sections.items[names_index], &names, error);
    for (size_t i = 0; ok && i < elf->sections.count; i++) {
        elf->sections.items[i].name = name_at(elf, &names, load32(headers + i * SECTION_HEADER_BYTES));
        ok = elf->sections.items[i].name || fail_memory(error);
    }
    free(names.bytes);
    return ok;
}

static bool check_unpacked_size(const struct aie_elf *elf, uint64_t file_size, tks_error *error)
{
    uint64_t total = 0;
    for (size_t i = 0; i < elf->sections.count; i++) {
        const struct aie_section *section = &elf->sections.items[i];
        uint8_t header[AIE_COMPRESSION_HEADER] = {0};
        if (section->flags & AIE_SECTION_COMPRESSED && section->size >= sizeof header &&
            !read_at(elf, header, sizeof header, section->offset, error))
            return false;
        total += aie_unpacked_size(header);
    }
    return total <= UNPACK_FREE_BYTES || total / UNPACK_MAX_RATIO <= file_size ||
           fail(error, TKS_ERROR_INPUT, "the compressed sections of %s grow by more than the limit of %d times",
                elf->name, UNPACK_MAX_RATIO);
}

static bool read_sections(struct aie_elf *elf, const uint8_t *header, uint64_t file_size, tks_error *error)
{
    uint64_t offset = load32(header + 32), count = load16(header + 48), names_index = load16(header + 50);
    uint8_t first[SECTION_HEADER_BYTES];
    if (!offset || load16(header + 46) != sizeof first || offset + sizeof first > file_size)
        return damaged(elf, "its section headers are missing or cut short", error);
    if (!read_at(elf, first, sizeof first, offset, error))
        return false;
    count = count ? count : load32(first + 20);
    names_index = names_index == INDEX_IN_FIRST_SECTION ? load32(first + 24) : names_index;
    if (offset + count * sizeof first > file_size)
        return damaged(elf, "its section headers are cut short", error);
    size_t size = size_clamped(count * sizeof first);
    uint8_t *headers = arena_alloc(&elf->arena, size);
    if (!headers || !ARRAY_RESERVE(&elf->sections, (size_t)count))
        return fail_memory(error);
    if (!read_at(elf, headers, size, offset, error))
        return false;
    uint64_t total = 0;
    for (const uint8_t *at = headers; at < headers + size; at += sizeof first) {
        struct aie_section section = {.name = "",
                                      .type = load32(at + 4),
                                      .flags = load32(at + 8),
                                      .offset = load32(at + 16),
                                      .size = load32(at + 20),
                                      .link = load32(at + 24),
                                      .info = load32(at + 28)};
        if (section.type == TYPE_NOBITS || at == headers)
            section.offset = section.size = 0;
        total += section.size;
        if ((uint64_t)section.offset + section.size > file_size || total > file_size)
            return damaged(elf, "a section reaches past the end of the file", error);
        elf->sections.items[elf->sections.count++] = section;
    }
    return check_unpacked_size(elf, file_size, error) && name_sections(elf, headers, (size_t)names_index, error);
}

static const uint8_t *symbol_at(const struct symbols *symbols, size_t index)
{
    return index < symbols->entries.size / SYMBOL_BYTES ? (const uint8_t *)symbols->entries.bytes + index * SYMBOL_BYTES
                                                        : NULL;
}

/* "_Z3DPUPc" is "DPU". */
static char *unmangle(char *name)
{
    if (!name || !text_starts(name, "_Z") || !isdigit((unsigned char)name[2]))
        return name;
    char *plain;
    unsigned long length = strtoul(name + 2, &plain, 10);
    if (length > strlen(plain))
        return name;
    plain[length] = '\0';
    text_clean(plain, length);
    return plain;
}

/* An instance's symbol has the symbol number of its kernel where a section number belongs. */
static bool add_instance(struct aie_elf *elf, const struct symbols *symbols, size_t symbol_index,
                         const uint32_t *sections, size_t section_count, tks_error *error)
{
    const uint8_t *symbol = symbol_at(symbols, symbol_index);
    const uint8_t *kernel = symbol ? symbol_at(symbols, load16(symbol + 14)) : NULL;
    if (!kernel)
        return damaged(elf, "an instance has no kernel", error);
    if (elf->instances.count == AIE_MAX_INSTANCES)
        return fail(error, TKS_ERROR_INPUT, "%s has more than the limit of %d instances", elf->name, AIE_MAX_INSTANCES);
    for (size_t i = 0; i < section_count; i++) {
        if (sections[i] >= elf->sections.count)
            return damaged(elf, "an instance names a section that is not there", error);
        struct aie_section *section = &elf->sections.items[sections[i]];
        if (section->is_owned && (text_starts(section->name, ".dump") || text_starts(section->name, ".ctrltext")))
            return damaged(elf, "a section of code or its map is in more than one group", error);
        section->is_owned = true;
    }
    struct aie_instance instance = {.kernel = unmangle(name_at(elf, &symbols->names, load32(kernel))),
                                    .name = name_at(elf, &symbols->names, load32(symbol)),
                                    .sections = arena_copy(&elf->arena, sections, section_count * sizeof *sections),
                                    .section_count = section_count};
    if (instance.kernel && instance.name)
        instance.label = arena_format(&elf->arena, "%s:%s", instance.kernel, instance.name);
    return (instance.label && instance.sections && ARRAY_PUSH(&elf->instances, instance)) || fail_memory(error);
}

/* A group is a word of flags, then the numbers of its sections. */
static bool add_group(struct aie_elf *elf, const struct symbols *symbols, const struct aie_section *section,
                      tks_error *error)
{
    struct table group;
    if (!read_table(elf, section, &group, error))
        return false;
    const uint32_t *words = (const uint32_t *)(void *)group.bytes;
    size_t count = group.size / sizeof *words;
    bool ok = count > 0 ? add_instance(elf, symbols, section->info, words + 1, count - 1, error)
                        : damaged(elf, "a group is empty", error);
    free(group.bytes);
    return ok;
}

static bool add_groups(struct aie_elf *elf, const struct symbols *symbols, tks_error *error)
{
    for (size_t i = 0; i < elf->sections.count; i++) {
        const struct aie_section *section = &elf->sections.items[i];
        if (section->type == TYPE_GROUP && !add_group(elf, symbols, section, error))
            return false;
    }
    return true;
}

/* Without section headers, go by aiebu's numbering: the k-th instance symbol owns .dump.k. */
static bool add_numbered_dumps(struct aie_elf *elf, const struct symbols *symbols, tks_error *error)
{
    const uint8_t *symbol;
    for (size_t i = 0; (symbol = symbol_at(symbols, i)); i++) {
        if ((symbol[12] & 0xf) != SYMBOL_OBJECT)
            continue;
        char name[32];
        snprintf(name, sizeof name, ".dump.%zu", elf->instances.count);
        const struct aie_section *dump = aie_elf_find(elf, NULL, name);
        uint32_t index = dump ? (uint32_t)(dump - elf->sections.items) : 0;
        if (!add_instance(elf, symbols, i, &index, dump != NULL, error))
            return false;
    }
    return true;
}

static bool add_only_program(struct aie_elf *elf, tks_error *error)
{
    uint32_t *all = arena_alloc(&elf->arena, elf->sections.count * sizeof *all);
    for (uint32_t i = 0; all && i < elf->sections.count; i++)
        all[i] = i;
    return (all && ARRAY_PUSH(&elf->instances, (struct aie_instance){"", "", "", all, elf->sections.count})) ||
           fail_memory(error);
}

static bool add_named_instances(struct aie_elf *elf, tks_error *error)
{
    const struct aie_section *entries = aie_elf_find(elf, NULL, ".symtab");
    const struct aie_section *names = aie_elf_find(elf, NULL, ".strtab");
    if (!entries || !names)
        return true;
    if (elf->fetch && !aie_elf_find(elf, NULL, ".group"))
        return true;
    struct symbols symbols = {0};
    bool ok = read_table(elf, entries, &symbols.entries, error) && read_table(elf, names, &symbols.names, error);
    if (ok)
        ok = elf->fetch ? add_numbered_dumps(elf, &symbols, error) : add_groups(elf, &symbols, error);
    free(symbols.entries.bytes);
    free(symbols.names.bytes);
    return ok;
}

static bool find_instances(struct aie_elf *elf, tks_error *error)
{
    elf->has_dwarf = aie_elf_find(elf, NULL, ".debug_line") != NULL;
    if (!add_named_instances(elf, error))
        return false;
    return elf->instances.count > 0 || add_only_program(elf, error);
}

static bool read_columns(struct aie_elf *elf, tks_error *error)
{
    const struct aie_section *section = aie_elf_find(elf, NULL, ".note.xrt.configuration");
    if (!section)
        return true;
    /* XRT may not hand out a note, and the partition's width can be had from elsewhere. */
    bool is_optional = elf->fetch != NULL;
    struct table note;
    if (!read_table(elf, section, &note, is_optional ? NULL : error))
        return is_optional;
    const uint8_t *at = (const uint8_t *)note.bytes;
    if (note.size >= 20 && load32(at + 8) == NOTE_COLUMNS && memcmp(at + 12, "XRT", 4) == 0)
        elf->columns = load32(at + 16);
    free(note.bytes);
    return true;
}

static bool read_header(struct aie_elf *elf, uint8_t header[HEADER_BYTES], tks_error *error)
{
    if (!read_at(elf, header, (size_t)MIN(HEADER_BYTES, elf->reader->size), 0, error))
        return false;
    if (memcmp(header, "\177ELF", 4) != 0)
        return fail(error, TKS_ERROR_INPUT,
                    "%s is not an ELF file; expected AI Engine control code or a core's program", elf->name);
    if (elf->reader->size < HEADER_BYTES)
        return damaged(elf, "its header is cut short", error);
    if (header[4] != 1 || header[5] != 1)
        return fail(error, TKS_ERROR_INPUT, "%s is a %s ELF; those of the AI Engine are 32-bit and little-endian",
                    elf->name, header[4] != 1 ? "64-bit" : "big-endian");
    elf->os_abi = header[7];
    elf->abi_version = header[8];
    return true;
}

static bool open_header(struct aie_elf *elf, struct input input, uint8_t header[HEADER_BYTES], tks_error *error)
{
    *elf = (struct aie_elf){.name = input.name};
    elf->reader = arena_alloc(&elf->arena, sizeof *elf->reader);
    if (!elf->reader)
        return fail_memory(error);
    return input_open(elf->reader, input, error) && read_header(elf, header, error);
}

bool aie_elf_open_sections(struct aie_elf *elf, struct input input, tks_error *error)
{
    uint8_t header[HEADER_BYTES] = {0};
    return open_header(elf, input, header, error) && read_sections(elf, header, elf->reader->size, error);
}

bool aie_elf_open(struct aie_elf *elf, struct input input, tks_error *error)
{
    uint8_t header[HEADER_BYTES] = {0};
    if (!open_header(elf, input, header, error) || !check_kind(elf, error))
        return false;
    if (!read_sections(elf, header, elf->reader->size, error))
        return false;
    return read_columns(elf, error) && find_instances(elf, error);
}

bool aie_elf_adopt(struct aie_elf *elf, uint8_t os_abi, aie_fetch_fn *fetch, const void *source, tks_error *error)
{
    *elf = (struct aie_elf){
        .name = "the kernel's ELF", .fetch = fetch, .source = source, .os_abi = os_abi ? os_abi : ABI_GROUPED};
    struct table names = {0};
    bool ok = check_kind(elf, error) && read_table(elf, &(struct aie_section){.name = ".shstrtab"}, &names, error);
    for (size_t at = 0; ok && at < names.size; at += strlen(names.bytes + at) + 1) {
        struct aie_section section = {.name = name_at(elf, &names, at)};
        ok = (section.name && ARRAY_PUSH(&elf->sections, section)) || fail_memory(error);
    }
    free(names.bytes);
    return ok && read_columns(elf, error) && find_instances(elf, error);
}

void aie_elf_close(struct aie_elf *elf)
{
    if (elf->reader)
        input_close(elf->reader);
    free(elf->sections.items);
    free(elf->instances.items);
    arena_free(&elf->arena);
    *elf = (struct aie_elf){0};
}

bool aie_instance_matches(const struct aie_instance *instance, const char *wanted)
{
    return !wanted || !instance->label[0] || text_equal(wanted, instance->label) ||
           text_equal(wanted, instance->kernel);
}

bool aie_elf_require_kernel(const struct aie_elf *elf, const char *wanted, tks_error *error)
{
    for (size_t i = 0; i < elf->instances.count; i++)
        if (aie_instance_matches(&elf->instances.items[i], wanted))
            return true;
    struct out known = {0};
    for (size_t i = 0; i < elf->instances.count; i++)
        out_format(&known, "%s%s", i ? ", " : "", elf->instances.items[i].label);
    const char *text = out_string(&known);
    fail(error, TKS_ERROR_INPUT, "%s has no kernel \"%s\"; it has %s", elf->name, wanted, text ? text : "others");
    out_free(&known);
    return false;
}
