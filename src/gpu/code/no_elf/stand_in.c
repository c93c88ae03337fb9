/* Takes the place of elf/ in a build without elfutils, which gets its instructions from listings. */
#include "base/bytes.h"
#include "gpu/code/bare_kernel.h"
#include "gpu/code/disassemble.h"
#include "gpu/code/elf_file.h"

enum { MACHINE_AT = 18, FLAGS_AT = 48, HEADER_BYTES = 64 };

const bool amdgpu_elf_is_readable = false;

bool amdgpu_elf_read(struct amdgpu_object *object, tks_error *error)
{
    const struct amdgpu_image *image = &object->image;
    if (image->size < HEADER_BYTES)
        return fail(error, TKS_ERROR_INPUT, "%s is a damaged or cut ELF file", image->input.name);
    if (load16(image->bytes + MACHINE_AT) != AMDGPU_ELF_MACHINE)
        return fail(error, TKS_ERROR_INPUT, "%s is an ELF file, but not for an AMD GPU", image->input.name);
    object->elf_machine = image->bytes[FLAGS_AT];
    object->chip = amdgpu_chip_by_machine(object->elf_machine);
    object->is_opaque = true;
    return true;
}

void amdgpu_elf_close(struct amdgpu_object *object)
{
    (void)object;
}

bool amdgpu_elf_search_metadata(const struct amdgpu_object *object, amdgpu_note_search *search, void *context)
{
    (void)object, (void)search, (void)context;
    return false;
}

const struct amdgpu_function *amdgpu_disassemble(struct amdgpu_disassembler *disassembler,
                                                 const struct amdgpu_object *object, uint64_t object_id,
                                                 const struct amdgpu_symbol *symbol, struct amdgpu_program *program,
                                                 tks_error *error)
{
    (void)disassembler, (void)object, (void)object_id, (void)symbol, (void)program;
    fail(error, TKS_ERROR_INPUT, "this build has no disassembler. Use Tickscope on Linux");
    return NULL;
}

void amdgpu_disassembler_free(struct amdgpu_disassembler *disassembler)
{
    (void)disassembler;
}

bool bare_kernel_find(struct input image, struct bare_kernel *kernel, tks_error *error)
{
    (void)image, (void)error;
    *kernel = (struct bare_kernel){0};
    return true;
}

bool bare_kernel_complete(struct input *image, const struct bare_kernel *kernel, const char *name,
                          const struct amdgpu_chip *chip, struct arena *arena, tks_error *error)
{
    (void)kernel, (void)name, (void)chip, (void)arena;
    return fail(error, TKS_ERROR_INPUT, "%s is a code object, which this build cannot read", image->name);
}
