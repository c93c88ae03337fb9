/* What only elfutils can read of a code object. The build takes it from elf/, or from no_elf/ where there is none. */
#ifndef GPU_CODE_ELF_FILE_H
#define GPU_CODE_ELF_FILE_H

#include "gpu/code/object.h"

/* False in a build without elfutils. */
extern const bool amdgpu_elf_is_readable;

/* Fills in an object whose image is open. It needs closing in any case. */
bool amdgpu_elf_read(struct amdgpu_object *object, tks_error *error);
void amdgpu_elf_close(struct amdgpu_object *object);

/* Shows `search` each metadata note, which is MessagePack, until it returns true. Returns whether it did. */
typedef bool amdgpu_note_search(void *context, const uint8_t *note, size_t size);
bool amdgpu_elf_search_metadata(const struct amdgpu_object *object, amdgpu_note_search *search, void *context);

#endif
