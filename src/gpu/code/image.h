/* A code object's bytes in memory. They are read and not mapped, so a file that shrinks cannot crash us. Most of a
 * large object is code that never ran, so its largest code section is read only where it is asked for. */
#ifndef GPU_CODE_IMAGE_H
#define GPU_CODE_IMAGE_H

#include "base/error.h"

struct amdgpu_image {
    const char *path;
    uint64_t offset; /* in that file */
    uint8_t *bytes;
    size_t size;
    bool was_compressed;
    bool *is_read; /* for each chunk; NULL if all are */
};

/* Opens the `size` bytes at `offset` of a file; size 0 is all that follows. A whole file may be compressed. Fails
 * unless they start as an ELF file does. `path` must outlive the image, which needs freeing in any case. */
bool amdgpu_image_open(struct amdgpu_image *image, const char *path, uint64_t offset, uint64_t size, tks_error *error);
/* Makes sure that these bytes of the image are read. */
bool amdgpu_image_read(const struct amdgpu_image *image, const uint8_t *bytes, size_t size, tks_error *error);
void amdgpu_image_free(struct amdgpu_image *image);

#endif
