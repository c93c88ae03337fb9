/* The GPUs that can record a thread trace. */
#ifndef GPU_CODE_CHIP_H
#define GPU_CODE_CHIP_H

#include <stdint.h>

enum amdgpu_isa {
    AMDGPU_ISA_UNKNOWN,
    AMDGPU_GFX9,
    AMDGPU_GFX10,
    AMDGPU_GFX11,
    AMDGPU_GFX12,
    AMDGPU_GFX1250,
    AMDGPU_ISA_COUNT,
};

struct amdgpu_chip {
    const char *name;
    uint8_t elf_machine;    /* the low byte of e_flags */
    uint8_t isa;            /* AMDGPU_ISA_UNKNOWN for a generation whose traces we cannot decode */
    uint8_t first_llvm;     /* an older LLVM aborts when asked to disassemble for it */
    const char *decodes_as; /* a chip that has all its instructions and came to LLVM earlier, or NULL */
};

/* NULL for a chip that is not in the table. */
const struct amdgpu_chip *amdgpu_chip_by_machine(unsigned elf_machine);
const struct amdgpu_chip *amdgpu_chip_by_name(const char *name);

/* The processor to ask LLVM for. */
const char *amdgpu_chip_llvm_name(const struct amdgpu_chip *chip);

/* "gfx9", "RDNA2", "RDNA3", "RDNA4", "gfx1250" or "". */
const char *amdgpu_isa_name(enum amdgpu_isa isa);

#endif
