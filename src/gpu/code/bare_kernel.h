/* The image of a kernel that tinygrad has assembled itself. It has just enough of an ELF file for tinygrad's loader:
 * no symbols, no chip and no null section, and in old profiles not even the signature. */
#ifndef GPU_CODE_BARE_KERNEL_H
#define GPU_CODE_BARE_KERNEL_H

#include "base/arena.h"
#include "gpu/code/chip.h"
#include "os/input.h"

struct bare_section {
    uint64_t offset, size;
};

struct bare_kernel {
    bool is_found; /* false for an ordinary code object, or anything else */
    struct bare_section code, descriptor;
};

/* Fails only if the image cannot be read. */
bool bare_kernel_find(struct input image, struct bare_kernel *kernel, tks_error *error);

/* Replaces the image with a code object in `arena` that has the same bytes at the same addresses. `chip` may be NULL.
 */
bool bare_kernel_complete(struct input *image, const struct bare_kernel *kernel, const char *name,
                          const struct amdgpu_chip *chip, struct arena *arena, tks_error *error);

#endif
