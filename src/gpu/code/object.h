/* An AMDGPU code object: an ELF file, seen as a list of functions. */
#ifndef GPU_CODE_OBJECT_H
#define GPU_CODE_OBJECT_H

#include "base/arena.h"
#include "gpu/code/chip.h"
#include "gpu/code/image.h"

/* With kernel-argument preloading, waves start this far into their kernel. */
enum { AMDGPU_PRELOAD_BYTES = 256 };
enum { AMDGPU_PAGE_BYTES = 4096 };
enum { AMDGPU_ELF_MACHINE = 224 };

/* A function, or the code between two functions. */
struct amdgpu_symbol {
    const char *name; /* "" between functions */
    uint64_t address, size;
    const uint8_t *bytes;      /* valid after amdgpu_image_read() */
    const uint8_t *descriptor; /* its 64 bytes, or NULL */
    bool is_kernel;            /* it has a descriptor, or it has a name and the object has no descriptors */
};

struct amdgpu_object {
    struct amdgpu_image image;
    uint64_t memory_size; /* what it takes when loaded */
    unsigned elf_machine;
    const struct amdgpu_chip *chip;      /* NULL if we do not know it */
    ARRAY(struct amdgpu_symbol) symbols; /* by address; they cover all code and do not overlap */
    size_t kernel_count;
    bool is_opaque; /* this build has no elfutils, so it knows only the chip */

    struct Elf *elf;
    struct Dwarf *dwarf; /* NULL without debug information */
    struct arena arena;
};

/* It keeps copies of the input's name and path. Memory and packed data must outlive the object. */
struct amdgpu_object *amdgpu_object_open(struct input input, tks_error *error);
void amdgpu_object_close(struct amdgpu_object *object);

/* NULL if there is no code at `address`. */
const struct amdgpu_symbol *amdgpu_object_symbol_at(const struct amdgpu_object *object, uint64_t address);

#endif
