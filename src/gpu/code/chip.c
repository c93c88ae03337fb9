#include "gpu/code/chip.h"

#include "base/array.h"

#include <strings.h>

static const struct amdgpu_chip chips[] = {
    {"gfx900", 0x2c, AMDGPU_GFX9, 13, NULL},
    {"gfx902", 0x2d, AMDGPU_GFX9, 13, NULL},
    {"gfx904", 0x2e, AMDGPU_GFX9, 13, NULL},
    {"gfx906", 0x2f, AMDGPU_GFX9, 13, NULL},
    {"gfx908", 0x30, AMDGPU_GFX9, 13, NULL},
    {"gfx909", 0x31, AMDGPU_GFX9, 13, NULL},
    {"gfx90a", 0x3f, AMDGPU_GFX9, 13, NULL},
    {"gfx90c", 0x32, AMDGPU_GFX9, 13, NULL},
    {"gfx942", 0x4c, AMDGPU_GFX9, 17, NULL},
    {"gfx942", 0x40, AMDGPU_GFX9, 17, NULL}, /* gfx940, an early name that LLVM has dropped */
    {"gfx942", 0x4b, AMDGPU_GFX9, 17, NULL}, /* gfx941, likewise */
    {"gfx950", 0x4f, AMDGPU_GFX9, 20, NULL},
    {"gfx9-generic", 0x51, AMDGPU_GFX9, 19, NULL},
    {"gfx9-4-generic", 0x5f, AMDGPU_GFX9, 20, NULL},
    {"gfx1010", 0x33, AMDGPU_GFX10, 13, NULL},
    {"gfx1011", 0x34, AMDGPU_GFX10, 13, NULL},
    {"gfx1012", 0x35, AMDGPU_GFX10, 13, NULL},
    {"gfx1013", 0x42, AMDGPU_GFX10, 13, NULL},
    {"gfx1030", 0x36, AMDGPU_GFX10, 13, NULL},
    {"gfx1031", 0x37, AMDGPU_GFX10, 13, NULL},
    {"gfx1032", 0x38, AMDGPU_GFX10, 13, NULL},
    {"gfx1033", 0x39, AMDGPU_GFX10, 13, NULL},
    {"gfx1034", 0x3e, AMDGPU_GFX10, 13, NULL},
    {"gfx1035", 0x3d, AMDGPU_GFX10, 13, NULL},
    {"gfx1036", 0x45, AMDGPU_GFX10, 15, NULL},
    {"gfx10-1-generic", 0x52, AMDGPU_GFX10, 19, NULL},
    {"gfx10-3-generic", 0x53, AMDGPU_GFX10, 19, NULL},
    {"gfx1100", 0x41, AMDGPU_GFX11, 16, NULL},
    {"gfx1101", 0x46, AMDGPU_GFX11, 16, NULL},
    {"gfx1102", 0x47, AMDGPU_GFX11, 16, NULL},
    {"gfx1103", 0x44, AMDGPU_GFX11, 16, NULL},
    {"gfx1150", 0x43, AMDGPU_GFX11, 18, NULL},
    {"gfx1151", 0x4a, AMDGPU_GFX11, 18, NULL},
    {"gfx1152", 0x55, AMDGPU_GFX11, 19, NULL},
    {"gfx1153", 0x58, AMDGPU_GFX11, 20, NULL},
    {"gfx1154", 0x57, AMDGPU_GFX11, 20, "gfx1153"},
    {"gfx11-generic", 0x54, AMDGPU_GFX11, 19, NULL},
    {"gfx1170", 0x5d, AMDGPU_GFX11, 23, NULL},
    {"gfx1171", 0x5e, AMDGPU_GFX11, 23, "gfx1170"},
    {"gfx1172", 0x5c, AMDGPU_GFX11, 23, "gfx1170"},
    {"gfx11-7-generic", 0x62, AMDGPU_GFX11, 23, "gfx1170"},
    {"gfx1200", 0x48, AMDGPU_GFX12, 19, NULL},
    {"gfx1201", 0x4e, AMDGPU_GFX12, 19, NULL},
    {"gfx12-generic", 0x59, AMDGPU_GFX12, 19, NULL},
    {"gfx1250", 0x49, AMDGPU_GFX1250, 22, NULL},
    {"gfx1251", 0x5a, AMDGPU_GFX1250, 22, NULL},
    {"gfx12-5-generic", 0x5b, AMDGPU_GFX1250, 22, "gfx1250"},
    {"gfx1310", 0x50, AMDGPU_ISA_UNKNOWN, 23, NULL},
    {"gfx13-generic", 0x63, AMDGPU_ISA_UNKNOWN, 23, "gfx1310"},
};

const struct amdgpu_chip *amdgpu_chip_by_machine(unsigned elf_machine)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        if (chips[i].elf_machine == elf_machine)
            return &chips[i];
    return NULL;
}

const struct amdgpu_chip *amdgpu_chip_by_name(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(chips); i++)
        if (strcasecmp(chips[i].name, name) == 0)
            return &chips[i];
    return NULL;
}

const char *amdgpu_chip_llvm_name(const struct amdgpu_chip *chip)
{
    return chip->decodes_as ? chip->decodes_as : chip->name;
}

const char *amdgpu_isa_name(enum amdgpu_isa isa)
{
    static const char *const names[] = {"", "gfx9", "RDNA2", "RDNA3", "RDNA4", "gfx1250"};
    return names[isa];
}
