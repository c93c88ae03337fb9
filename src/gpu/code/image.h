/* A code object's bytes in memory. They are read and not mapped, so a file that shrinks cannot crash us. Most of a
 * large object is code that never ran, so its largest code section is read only where it is asked for. */
#ifndef GPU_CODE_IMAGE_H
#define GPU_CODE_IMAGE_H

#include "os/input.h"

struct amdgpu_image {
    struct input input;
    uint8_t *bytes;
    size_t size;
    bool was_compressed;
    bool *is_read; /* for each chunk; NULL if all are */
};

/* The input may be compressed. Fails unless it starts as an ELF file does, and for a part that reaches past the end of
 * its file. The image needs freeing in any case. */
bool amdgpu_image_open(struct amdgpu_image *image, struct input input, tks_error *error);
/* Makes sure that these bytes of the image are read. */
bool amdgpu_image_read(const struct amdgpu_image *image, const uint8_t *bytes, size_t size, tks_error *error);
void amdgpu_image_free(struct amdgpu_image *image);

#endif
