#include "apple/symbols/dwarf_as_elf.h"

#ifdef TICKSCOPE_LIBDW

#include "base/text.h"

#include <elf.h>
#include <stddef.h>

enum { NAME_BYTES = 24 };

/* Those that names and lines need. Mach-O cuts a name after 16 bytes. */
static const struct {
    const char *in_macho;
    char in_elf[NAME_BYTES];
} names[] = {
    {"__debug_info", ".debug_info"},         {"__debug_abbrev", ".debug_abbrev"},
    {"__debug_line", ".debug_line"},         {"__debug_line_str", ".debug_line_str"},
    {"__debug_str", ".debug_str"},           {"__debug_str_offs", ".debug_str_offsets"},
    {"__debug_addr", ".debug_addr"},         {"__debug_ranges", ".debug_ranges"},
    {"__debug_rnglists", ".debug_rnglists"},
};

enum { NAMES_SECTION = 1, FIRST_DWARF_SECTION, MAX_SECTIONS = FIRST_DWARF_SECTION + COUNT_OF(names) };

/* All that comes before the DWARF. */
struct head {
    Elf64_Ehdr file;
    Elf64_Shdr sections[MAX_SECTIONS];
    char names[MAX_SECTIONS][NAME_BYTES];
};

static const struct macho_section *section_named(const struct macho_contents *contents, const char *name)
{
    for (size_t i = 0; i < contents->dwarf_sections.count; i++)
        if (text_equal(contents->dwarf_sections.items[i].name, name))
            return &contents->dwarf_sections.items[i];
    return NULL;
}

static void begin_head(struct head *head)
{
    *head = (struct head){.file = {{ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                                   .e_type = ET_EXEC,
                                   .e_version = EV_CURRENT,
                                   .e_shoff = offsetof(struct head, sections),
                                   .e_ehsize = sizeof head->file,
                                   .e_shentsize = sizeof head->sections[0],
                                   .e_shnum = FIRST_DWARF_SECTION,
                                   .e_shstrndx = NAMES_SECTION}};
    head->sections[NAMES_SECTION] =
        (Elf64_Shdr){.sh_type = SHT_STRTAB, .sh_offset = offsetof(struct head, names), .sh_size = sizeof head->names};
}

static char *copy_sections(struct input_reader *reader, const struct macho_contents *contents, size_t *size,
                           tks_error *error)
{
    struct head head;
    begin_head(&head);
    uint64_t offsets[MAX_SECTIONS];
    *size = sizeof head;
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const struct macho_section *section = section_named(contents, names[i].in_macho);
        if (!section)
            continue;
        if (section->offset > reader->size || section->size > reader->size - section->offset) {
            fail(error, TKS_ERROR_INPUT, "the DWARF of %s is cut off", reader->input.name);
            return NULL;
        }
        Elf64_Word number = head.file.e_shnum++;
        memcpy(head.names[number], names[i].in_elf, NAME_BYTES);
        head.sections[number] = (Elf64_Shdr){number * NAME_BYTES, SHT_PROGBITS, .sh_offset = *size, section->size};
        offsets[number] = section->offset;
        /* A zero byte after each ends a string that damage has left open. */
        *size += (size_t)section->size + 1;
    }
    char *bytes = calloc(1, *size);
    bool ok = bytes ? memcpy(bytes, &head, sizeof head) != NULL : fail_memory(error);
    for (size_t i = FIRST_DWARF_SECTION; ok && i < head.file.e_shnum; i++)
        ok =
            input_read_exactly(reader, bytes + head.sections[i].sh_offset, head.sections[i].sh_size, offsets[i], error);
    if (ok)
        return bytes;
    free(bytes);
    return NULL;
}

char *dwarf_as_elf(const struct macho_image *image, const struct macho_contents *contents, size_t *size,
                   tks_error *error)
{
    struct input_reader reader;
    if (!input_open(&reader, image->input, error))
        return NULL;
    char *bytes = copy_sections(&reader, contents, size, error);
    input_close(&reader);
    return bytes;
}

#endif
