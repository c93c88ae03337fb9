/* Source lines and inlined calls from DWARF. */
#ifndef GPU_CODE_ELF_SOURCE_LINES_H
#define GPU_CODE_ELF_SOURCE_LINES_H

#include "gpu/code/object.h"
#include "gpu/code/program.h"

/* Sets `source` of the instructions of one function, where the object knows it. False when memory runs out. */
bool amdgpu_find_source_lines(const struct amdgpu_object *object, struct amdgpu_program *program,
                              amdgpu_instructions *instructions);

#endif
