#include "gpu/code/elf_file.h"

#include "base/bytes.h"
#include "base/text.h"

#include <elfutils/libdw.h>
#include <gelf.h>

enum { DESCRIPTOR_BYTES = 64, DESCRIPTOR_ENTRY_OFFSET = 16 };
enum { NOTE_METADATA = 32 };

const bool amdgpu_elf_is_readable = true;

typedef ARRAY(struct amdgpu_symbol) symbol_list;

static bool fail_damaged(const struct amdgpu_object *object, tks_error *error)
{
    return fail(error, TKS_ERROR_INPUT, "%s is a damaged or cut ELF file", object->image.input.name);
}

static bool read_headers(struct amdgpu_object *object, tks_error *error)
{
    elf_version(EV_CURRENT);
    object->elf = elf_memory((char *)object->image.bytes, object->image.size);
    GElf_Ehdr header;
    size_t segment_count;
    if (!object->elf || !gelf_getehdr(object->elf, &header) || elf_getphdrnum(object->elf, &segment_count) != 0)
        return fail_damaged(object, error);
    if (header.e_machine != AMDGPU_ELF_MACHINE)
        return fail(error, TKS_ERROR_INPUT, "%s is an ELF file, but not for an AMD GPU", object->image.input.name);
    object->elf_machine = header.e_flags & 0xff;
    object->chip = amdgpu_chip_by_machine(object->elf_machine);
    for (size_t i = 0; i < segment_count; i++) {
        GElf_Phdr segment;
        if (gelf_getphdr(object->elf, (int)i, &segment) && segment.p_type == PT_LOAD)
            object->memory_size = MAX(object->memory_size, segment.p_vaddr + segment.p_memsz);
    }
    return true;
}

/* NULL unless the section has its bytes in the file. */
static const uint8_t *section_bytes(const struct amdgpu_object *object, Elf_Scn *section, GElf_Shdr *header)
{
    if (!section || !gelf_getshdr(section, header) || header->sh_type != SHT_PROGBITS)
        return NULL;
    if (header->sh_offset > object->image.size || header->sh_size > object->image.size - header->sh_offset)
        return NULL;
    if (header->sh_addr > UINT64_MAX - header->sh_size)
        return NULL;
    return object->image.bytes + header->sh_offset;
}

/* A descriptor names its kernel even where hand-written assembly leaves the code without a function symbol. */
static bool add_descriptor(struct amdgpu_object *object, const GElf_Sym *symbol, const char *name, symbol_list *found,
                           tks_error *error)
{
    GElf_Shdr header;
    const uint8_t *bytes = section_bytes(object, elf_getscn(object->elf, symbol->st_shndx), &header);
    if (!bytes || header.sh_size < DESCRIPTOR_BYTES ||
        symbol->st_value - header.sh_addr > header.sh_size - DESCRIPTOR_BYTES)
        return true;
    const uint8_t *descriptor = bytes + (symbol->st_value - header.sh_addr);
    if (!amdgpu_image_read(&object->image, descriptor, DESCRIPTOR_BYTES, error))
        return false;
    struct amdgpu_symbol kernel = {
        .name = arena_text(&object->arena, name, strlen(name) - strlen(".kd")),
        .address = symbol->st_value + load64(descriptor + DESCRIPTOR_ENTRY_OFFSET),
        .descriptor = descriptor,
        .is_kernel = true,
    };
    return (kernel.name && ARRAY_PUSH(found, kernel)) || fail_memory(error);
}

static bool read_symbol_table(struct amdgpu_object *object, Elf_Scn *section, symbol_list *found, tks_error *error)
{
    GElf_Shdr header;
    if (!gelf_getshdr(section, &header) || (header.sh_type != SHT_SYMTAB && header.sh_type != SHT_DYNSYM))
        return true;
    Elf_Data *table = elf_getdata(section, NULL);
    GElf_Sym symbol;
    for (int i = 0; table && gelf_getsym(table, i, &symbol); i++) {
        const char *name = elf_strptr(object->elf, header.sh_link, symbol.st_name);
        if (!name || symbol.st_shndx == SHN_UNDEF)
            continue;
        struct amdgpu_symbol function = {.name = name, .address = symbol.st_value, .size = symbol.st_size};
        bool is_function = GELF_ST_TYPE(symbol.st_info) == STT_FUNC;
        if (is_function && !ARRAY_PUSH(found, function))
            return fail_memory(error);
        if (!is_function && text_ends_any_case(name, ".kd") && !add_descriptor(object, &symbol, name, found, error))
            return false;
    }
    return true;
}

static int by_address_then_largest(const void *left, const void *right)
{
    const struct amdgpu_symbol *a = left, *b = right;
    if (a->address != b->address)
        return COMPARE(a->address, b->address);
    return a->size != b->size ? COMPARE(b->size, a->size) : strcmp(a->name, b->name);
}

/* Cuts one executable section into its functions and the gaps between them. */
static bool cover_section(struct amdgpu_object *object, Elf_Scn *section, const symbol_list *found)
{
    GElf_Shdr header;
    const uint8_t *bytes = section_bytes(object, section, &header);
    if (!bytes || !(header.sh_flags & SHF_EXECINSTR))
        return true;
    uint64_t at = header.sh_addr, end = at + header.sh_size;
    size_t next;
    PARTITION_POINT(next, found->count, i, found->items[i].address < at);
    while (at < end) {
        struct amdgpu_symbol piece = {.name = "", .address = at};
        if (next < found->count && found->items[next].address == at)
            piece = found->items[next];
        for (; next < found->count && found->items[next].address == at; next++) {
            piece.is_kernel |= found->items[next].is_kernel;
            piece.descriptor = piece.descriptor ? piece.descriptor : found->items[next].descriptor;
        }
        /* A symbol without a size, such as a descriptor's entry, does not split a function that has one. */
        while (next < found->count && found->items[next].size == 0 && found->items[next].address - at < piece.size)
            next++;
        uint64_t room = (next < found->count ? MIN(found->items[next].address, end) : end) - at;
        piece.size = piece.size ? MIN(piece.size, room) : room;
        piece.bytes = bytes + (at - header.sh_addr);
        if (!ARRAY_PUSH(&object->symbols, piece))
            return false;
        object->kernel_count += piece.is_kernel;
        at += piece.size;
    }
    return true;
}

static bool cover_sections(struct amdgpu_object *object, symbol_list *found, tks_error *error)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));)
        if (!read_symbol_table(object, section, found, error))
            return false;
    ARRAY_SORT(found, by_address_then_largest);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));)
        if (!cover_section(object, section, found))
            return fail_memory(error);
    return true;
}

static bool read_symbols(struct amdgpu_object *object, tks_error *error)
{
    symbol_list found = {0};
    bool ok = cover_sections(object, &found, error);
    free(found.items);
    if (!ok)
        return false;
    if (!elf_nextscn(object->elf, NULL))
        return fail_damaged(object, error);
    ARRAY_SORT(&object->symbols, by_address_then_largest);
    /* An object that is not linked, such as a Vulkan pipeline's, has no segments. What matters of it is its code. */
    if (object->memory_size == 0 && object->symbols.count > 0)
        object->memory_size = ARRAY_LAST(&object->symbols)->address + ARRAY_LAST(&object->symbols)->size;
    bool has_descriptors = object->kernel_count > 0;
    for (size_t i = 0; i < object->symbols.count && !has_descriptors; i++) {
        struct amdgpu_symbol *symbol = &object->symbols.items[i];
        symbol->is_kernel = symbol->name[0] != '\0';
        object->kernel_count += symbol->is_kernel;
    }
    return true;
}

bool amdgpu_elf_read(struct amdgpu_object *object, tks_error *error)
{
    if (!read_headers(object, error) || !read_symbols(object, error))
        return false;
    object->dwarf = dwarf_begin_elf(object->elf, DWARF_C_READ, NULL);
    return true;
}

bool amdgpu_elf_search_metadata(const struct amdgpu_object *object, amdgpu_note_search *search, void *context)
{
    for (Elf_Scn *section = NULL; (section = elf_nextscn(object->elf, section));) {
        GElf_Shdr header;
        Elf_Data *data =
            gelf_getshdr(section, &header) && header.sh_type == SHT_NOTE ? elf_getdata(section, NULL) : NULL;
        if (!data)
            continue;
        GElf_Nhdr note;
        size_t name_at, start;
        for (size_t at = 0; (at = gelf_getnote(data, at, &note, &name_at, &start)) > 0;) {
            const uint8_t *bytes = (const uint8_t *)data->d_buf + start;
            if (note.n_type == NOTE_METADATA && search(context, bytes, note.n_descsz))
                return true;
        }
    }
    return false;
}

void amdgpu_elf_close(struct amdgpu_object *object)
{
    dwarf_end(object->dwarf);
    elf_end(object->elf);
}
