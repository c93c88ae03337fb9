/* Chooses how the places of an ELF's instance are found. */
#include "npu/code/code.h"

bool aie_code_from_elf(struct aie_code *code, const struct aie_elf *elf, const struct aie_instance *instance,
                       enum aie_keep keep, tks_error *error)
{
    if (!aie_code_begin(code, elf->name, instance->label, error))
        return false;
    code->is_aie4 = aie_elf_is_aie4(elf);
    const struct aie_section *dump = aie_elf_find(elf, instance, ".dump");
    if (dump && (dump->size > 0 || elf->fetch))
        return aie_code_read_dump(code, elf, dump, keep, error);
    code->origin = AIE_FROM_WALK;
    code->has_dwarf = elf->has_dwarf;
    return elf->fetch || aie_code_walk(code, elf, instance, error);
}
