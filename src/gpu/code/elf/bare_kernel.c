#include "gpu/code/bare_kernel.h"

#include "gpu/code/object.h"

#include <elf.h>
#include <stddef.h>
#include <stdio.h>
#include <string.h>

enum { NO_SECTION, CODE, DESCRIPTOR, SYMBOLS, NAMES, SECTION_COUNT };

/* The start of the object that is made. The names follow it, and then the whole image. */
struct tables {
    Elf64_Ehdr header;
    Elf64_Shdr sections[SECTION_COUNT];
    Elf64_Sym no_symbol, function, descriptor;
};

static bool lies_within(uint64_t offset, uint64_t size, uint64_t whole)
{
    return offset <= whole && size <= whole - offset;
}

static bool find_sections(struct input_reader *reader, struct bare_kernel *kernel, tks_error *error)
{
    Elf64_Ehdr header;
    Elf64_Shdr sections[2];
    if (reader->size < sizeof header)
        return true;
    if (!input_read_exactly(reader, &header, sizeof header, 0, error))
        return false;
    bool is_signed = memcmp(header.e_ident, ELFMAG, SELFMAG) == 0;
    bool is_blank = memcmp(header.e_ident, "\0\0\0\0", SELFMAG) == 0;
    if (!(is_signed || is_blank) || header.e_ident[EI_DATA] != ELFDATANONE)
        return true;
    if (!lies_within(header.e_shoff, sizeof sections, reader->size))
        return true;
    if (!input_read_exactly(reader, sections, sizeof sections, header.e_shoff, error))
        return false;
    kernel->code = (struct bare_section){sections[0].sh_offset, sections[0].sh_size};
    kernel->descriptor = (struct bare_section){sections[1].sh_offset, sections[1].sh_size};
    kernel->is_found = sections[0].sh_size > 0 &&
                       lies_within(sections[0].sh_offset, sections[0].sh_size, reader->size) &&
                       lies_within(sections[1].sh_offset, sections[1].sh_size, reader->size);
    return true;
}

bool bare_kernel_find(struct input image, struct bare_kernel *kernel, tks_error *error)
{
    *kernel = (struct bare_kernel){0};
    struct input_reader reader;
    bool ok = input_open(&reader, image, error) && find_sections(&reader, kernel, error);
    input_close(&reader);
    return ok;
}

/* In the image, an address equals its offset. */
static Elf64_Shdr moved_section(struct bare_section section, uint64_t flags, size_t image_at)
{
    return (Elf64_Shdr){.sh_type = SHT_PROGBITS,
                        .sh_flags = flags,
                        .sh_addr = section.offset,
                        .sh_offset = image_at + section.offset,
                        .sh_size = section.size};
}

static Elf64_Sym symbol_for(const struct tables *tables, Elf64_Section section, unsigned type, size_t name_at)
{
    return (Elf64_Sym){.st_name = (Elf64_Word)name_at,
                       .st_info = (unsigned char)ELF64_ST_INFO(STB_GLOBAL, type),
                       .st_shndx = section,
                       .st_value = tables->sections[section].sh_addr,
                       .st_size = tables->sections[section].sh_size};
}

static struct tables make_tables(const struct bare_kernel *kernel, unsigned elf_machine, size_t descriptor_name_at,
                                 size_t names_size)
{
    size_t image_at = sizeof(struct tables) + names_size;
    struct tables tables = {
        .header = {.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
                   .e_type = ET_DYN,
                   .e_machine = AMDGPU_ELF_MACHINE,
                   .e_version = EV_CURRENT,
                   .e_shoff = offsetof(struct tables, sections),
                   .e_flags = elf_machine,
                   .e_ehsize = sizeof(Elf64_Ehdr),
                   .e_shentsize = sizeof(Elf64_Shdr),
                   .e_shnum = SECTION_COUNT,
                   .e_shstrndx = NAMES},
        .sections = {[CODE] = moved_section(kernel->code, SHF_ALLOC | SHF_EXECINSTR, image_at),
                     [DESCRIPTOR] = moved_section(kernel->descriptor, SHF_ALLOC, image_at),
                     [SYMBOLS] = {.sh_type = SHT_SYMTAB,
                                  .sh_offset = offsetof(struct tables, no_symbol),
                                  .sh_size = 3 * sizeof(Elf64_Sym),
                                  .sh_link = NAMES,
                                  .sh_info = 1,
                                  .sh_entsize = sizeof(Elf64_Sym)},
                     [NAMES] = {.sh_type = SHT_STRTAB, .sh_offset = sizeof(struct tables), .sh_size = names_size}},
    };
    tables.function = symbol_for(&tables, CODE, STT_FUNC, 1);
    tables.descriptor = symbol_for(&tables, DESCRIPTOR, STT_OBJECT, descriptor_name_at);
    return tables;
}

bool bare_kernel_complete(struct input *image, const struct bare_kernel *kernel, const char *name,
                          const struct amdgpu_chip *chip, struct arena *arena, tks_error *error)
{
    /* The names are "", the kernel's, and that with ".kd". */
    size_t descriptor_name_at = 1 + strlen(name) + 1;
    size_t names_size = descriptor_name_at + strlen(name) + sizeof ".kd";
    struct tables tables = make_tables(kernel, chip ? chip->elf_machine : 0, descriptor_name_at, names_size);
    size_t image_at = sizeof tables + names_size, size = image_at + image->size;
    char *object = arena_alloc(arena, size);
    if (!object)
        return fail_memory(error);
    memcpy(object, &tables, sizeof tables);
    snprintf(object + sizeof tables, names_size, "%c%s%c%s.kd", '\0', name, '\0', name);
    struct input_reader reader;
    bool ok =
        input_open(&reader, *image, error) && input_read_exactly(&reader, object + image_at, image->size, 0, error);
    input_close(&reader);
    *image = input_of_memory(image->name, object, size);
    return ok;
}
